"""Read egsh's files with NumPy and SciPy, and check its metrics against scikit-learn's.

It runs in the folder that TestPythonReadsOurFiles has exported to.
"""

import csv
import io
import json
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from scipy.io import loadmat  # type: ignore[import-untyped, unused-ignore]
from sklearn import metrics  # type: ignore[import-untyped, unused-ignore]

Matrix = NDArray[np.float32]
AWKWARD = {"=1+1", "a|b", "50%_off", "<b>&é"}


def read_json(name: str) -> Any:
    return json.loads(Path(name).read_text(encoding="utf-8"))


def check_formats_agree(stem: str, main: str) -> None:
    npz, mat = np.load(f"{stem}.npz"), loadmat(f"{stem}.mat")
    assert_array_equal(np.load(f"{stem}.npy"), npz[main])
    assert len(npz["ids"]) == len(npz[main]) > 0
    for name in npz.files:
        if npz[name].dtype.kind == "U":
            assert [cell.item() for cell in mat[name].ravel()] == list(npz[name])
        else:
            assert_array_equal(mat[name], npz[name])


def measure(scores: Matrix, truth: Matrix, n: int) -> dict[str, float]:
    chosen = np.zeros_like(truth)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :n]
    np.put_along_axis(chosen, best, 1, axis=1)
    words, tagged = np.flatnonzero(truth.any(axis=0)), truth.any(axis=1)
    score = metrics.precision_recall_fscore_support
    p, r, macro, _ = score(
        truth, chosen, labels=words, average="macro", zero_division=0
    )
    ip, ir, _, _ = score(truth, chosen, average="samples", zero_division=0)
    shares = {
        "P": p,
        "R": r,
        "F1": 2 * p * r / (p + r),
        "macroF1": macro,
        "iP": ip,
        "iR": ir,
        "iF1": 2 * ip * ir / (ip + ir),
        "mAP": metrics.average_precision_score(truth[:, words], scores[:, words]),
        "iAP": metrics.label_ranking_average_precision_score(
            truth[tagged], scores[tagged]
        ),
    }
    recalled = float((chosen * truth).any(axis=0).sum())
    return {name: 100 * float(x) for name, x in shares.items()} | {"N+": recalled}


def check_metrics() -> None:
    rows = read_json("results.json")
    assert len(rows) > 1
    with open("results.csv", encoding="utf-8", newline="") as file:
        assert [float(row["mAP"]) for row in csv.DictReader(file)] == [
            r["mAP"] for r in rows
        ]
    for row in rows:
        saved = np.load(f"{row['name']}.npz")
        scores, truth = saved["scores"], saved["truth"]
        fold = saved["fold"].ravel() if "fold" in saved else np.zeros(len(scores))
        parts = [
            measure(scores[fold == k], truth[fold == k], row["n"]) for k in set(fold)
        ]
        for name in parts[0]:
            theirs = np.mean([part[name] for part in parts])
            assert_allclose(
                row[name], theirs, rtol=1e-6, err_msg=f"{name} of {row['name']}"
            )


def check_neighbours() -> None:
    space = np.load("projection.npz")
    train = space["split"] == "train"
    distances = 1 - space["values"][train] @ space["values"][~train][0]
    rows = read_json("neighbours.json")
    nearest = np.argsort(distances)[: len(rows)]
    assert list(space["ids"][train][nearest]) == [row["neighbour"] for row in rows]
    assert_allclose(distances[nearest], [row["distance"] for row in rows], atol=1e-4)


def check_graph() -> None:
    root, (summary,) = ET.parse("graph.graphml").getroot(), read_json("graph.json")
    labels = {
        n.get("id"): n.findtext("{*}data[@key='label']")
        for n in root.iterfind(".//{*}node")
    }
    weights = {
        frozenset((labels[e.get("source")], labels[e.get("target")])): float(
            e.findtext("*", "")
        )
        for e in root.iterfind(".//{*}edge")
    }
    assert (len(labels), len(weights)) == (summary["nodes"], summary["links"])
    assert weights[frozenset(("=1+1", "<b>&é"))] == 0.25


def check_session() -> None:
    with zipfile.ZipFile("work.egz") as saved:
        assert saved.testzip() is None
        index = json.loads(saved.read("session.json"))
        part = index["results"][0]["parts"][0]
        scores = np.load(io.BytesIO(saved.read(part["scores"])))
        hsv = np.load(
            io.BytesIO(saved.read(index["features"][0]["arrays"]["values/hsv"]))
        )
    assert_array_equal(scores, np.load("r1.npz")["scores"])
    assert AWKWARD <= set(part["words"])
    features = np.load("features.npz")
    assert list(features["views"]) == ["hsv", "lbp"]
    assert_array_equal(hsv, features["values"][:, : int(features["widths"][0, 0])])


if __name__ == "__main__":
    check_formats_agree("features", "values")
    check_formats_agree("projection", "values")
    check_formats_agree("scores", "scores")
    assert AWKWARD <= set(np.load("scores.npz")["words"])
    check_metrics()
    check_neighbours()
    check_graph()
    check_session()
