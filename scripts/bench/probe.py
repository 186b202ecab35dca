"""Time `tagger linear` beside scikit-learn's logistic regression, and check that they agree.

    python3 scripts/bench/probe.py ./egsh [IMAGES DIMS WORDS]

Both fit the same generated embeddings on every core. scikit-learn is timed at its usual tolerance, and compared at a
tight one, since the usual one stops short of the optimum.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

Matrix = NDArray[np.floating]
C = 10
COMPARED_WORDS = 8


def generate(images: int, dims: int, words: int) -> tuple[Matrix, Matrix]:
    """Return unit-length rows and their tags, whose counts fall as in a real vocabulary."""
    random = np.random.default_rng(1)
    shares = np.maximum(0.3 / np.arange(1, words + 1) ** 0.8, 20 / images)
    tags = (random.random((images, words)) < shares).astype(np.float32)
    spectrum = 1 / np.sqrt(np.arange(1, dims + 1))
    x = (tags @ random.normal(size=(words, dims)) + 2 * random.normal(size=(images, dims))) * spectrum
    return (x / np.linalg.norm(x, axis=1, keepdims=True)).astype(np.float32), tags


def probe(x: Matrix, tags: Matrix, queries: Matrix, tolerance: float, jobs: int) -> tuple[Matrix, float]:
    """Return scikit-learn's probabilities, and its seconds."""
    start = time.perf_counter()
    model = OneVsRestClassifier(LogisticRegression(C=C, tol=tolerance, max_iter=1000), n_jobs=jobs).fit(x, tags)
    return model.predict_proba(queries), time.perf_counter() - start


def ours(egsh: str, folder: Path) -> tuple[Matrix, float, float]:
    """Return egsh's scores, their seconds, and the further seconds of an eval, which refits on folds to learn p."""
    script = f"load data.npz x=X y=Y; tagger linear c={C} scaling=unit; export scores scores.npy; eval time=false"
    env = os.environ | {"EGSH_CACHE": str(folder / "cache")}
    run = subprocess.run([egsh, "--json", "-c", script], cwd=folder, env=env, check=True, stdout=subprocess.PIPE)
    seconds = [json.loads(line)["seconds"] for line in run.stdout.splitlines()]
    return np.load(folder / "scores.npy"), seconds[1] + seconds[2], seconds[3]


def main() -> None:
    images, dims, words = map(int, sys.argv[2:] or (5000, 768, 260))
    x, tags = generate(images, dims, words)
    train = images * 9 // 10
    with tempfile.TemporaryDirectory() as folder:
        split = np.array(["train"] * train + ["test"] * (images - train))
        names = np.array([f"w{word:05}" for word in range(words)])
        np.savez(Path(folder) / "data.npz", X=x, Y=tags, split=split, words=names)
        scores, seconds, calibration = ours(str(Path(sys.argv[1]).resolve()), Path(folder))
    rival = min(probe(x[:train], tags[:train], x[train:], 1e-4, jobs)[1] for jobs in (1, -1))
    compared = np.linspace(0, words - 1, min(words, COMPARED_WORDS)).astype(int)
    exact, _ = probe(x[:train].astype(np.float64), tags[:train, compared], x[train:], 1e-9, 1)
    gap = float(np.abs(scores[:, compared] - exact).max())
    print(f"scikit-learn {rival:.2f} s, egsh {seconds:.2f} s: {rival / seconds:.1f} times as fast")
    print(f"eval, which also learns p: {calibration:.2f} s more; greatest difference in a probability: {gap:.1e}")
    if gap > 1e-3:
        sys.exit("the probabilities disagree")


if __name__ == "__main__":
    main()
