"""Compare egsh's audit with cleanlab's multi-label finder, on the same left-out probabilities.

    pip install cleanlab
    python scripts/audit_cleanlab.py --egsh ./egsh corel5k nuswide-1800

A tenth of the training tags is spoilt, as by `audit corrupt=0.1`. egsh then fits on the spoilt tags, and cleanlab
is given its left-out probabilities. Each figure is a precision, in percent, among as many suspects as were spoilt.
cleanlab's finder flags a set of its own size, so egsh is also scored on that many.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from cleanlab.multilabel_classification.filter import find_multilabel_issues_per_class
from cleanlab.multilabel_classification.rank import get_label_quality_scores_per_class
from numpy.typing import NDArray

Tags = NDArray[np.bool_]
Scores = NDArray[np.float64]
Row = dict[str, str]
SHARE = 0.1


def read_csv(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def spoil(clean: Tags, seed: int) -> Tags:
    """Remove a share of the tags, and swap half of those for the word of another tag drawn at random."""
    random = np.random.default_rng(seed)
    images, words = clean.nonzero()
    draws, others = random.random(len(words)), random.choice(words, len(words))
    spoilt = clean.copy()
    spoilt[images[draws < SHARE], words[draws < SHARE]] = False
    swapped = (draws < SHARE / 2) & ~clean[images, others]
    spoilt[images[swapped], others[swapped]] = True
    return spoilt


class Experiment:
    """One dataset's training tags, and a folder for the files that pass to and from egsh."""

    def __init__(self, egsh: str, dataset: str, features: str, folder: Path) -> None:
        self.egsh, self.dataset, self.features, self.folder = egsh, dataset, features, folder
        self.run(f"load '{dataset}'; export labels '{folder}/clean.csv'")
        self.rows = read_csv(folder / "clean.csv")
        training = [row for row in self.rows if row["split"] == "train"]
        self.words = {row["tag"]: j for j, row in enumerate(row for row in self.rows if not row["image"])}
        self.images = {image: i for i, image in enumerate(dict.fromkeys(row["image"] for row in training))}
        self.clean: Tags = np.zeros((len(self.images), len(self.words)), bool)
        for row in training:
            if row["state"] == "present":
                self.clean[self.images[row["image"]], self.words[row["tag"]]] = True

    def run(self, commands: str) -> list[dict[str, str]]:
        """Return the rows of the last command."""
        done = subprocess.run([self.egsh, "--json", "-c", commands], stdout=subprocess.PIPE, text=True, check=True)
        return json.loads(done.stdout.splitlines()[-1])["rows"]

    def write_labels(self, tags: Tags, path: Path) -> None:
        words = list(self.words)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(self.rows[0])
            writer.writerows(row.values() for row in self.rows if row["split"] != "train")
            for image, i in self.images.items():
                writer.writerow([image, "", "", "", "train"])
                writer.writerows([image, words[j], "present", "file", "train"] for j in tags[i].nonzero()[0])

    def audit(self, spoilt: Tags) -> tuple[Scores, Scores]:
        """Return the left-out probabilities, and egsh's suspicion of each pair within its kind."""
        labels, guesses = self.folder / "spoilt.csv", self.folder / "p.csv"
        self.write_labels(spoilt, labels)
        suspects = self.run(
            f"load '{self.dataset}' tags='{labels}'; extract {self.features};"
            f"export tags train '{guesses}' n={len(self.words)}; audit n={spoilt.sum()}"
        )
        chances, suspicion = np.zeros(spoilt.shape), np.full(spoilt.shape, -np.inf)
        for row in read_csv(guesses):
            chances[self.images[row["image"]], self.words[row["word"]]] = float(row["p"])
        for rank, row in enumerate(suspects):
            suspicion[self.images[row["image"]], self.words[row["word"]]] = -rank
        return chances, suspicion


def precision(suspicion: Scores, faults: Tags, count: int) -> float:
    return 100 * float(faults[np.argsort(-suspicion, kind="stable")[:count]].mean())


def compare(experiment: Experiment, seed: int) -> dict[str, float]:
    spoilt = spoil(experiment.clean, seed)
    chances, ours = experiment.audit(spoilt)
    labels = [row.nonzero()[0].tolist() for row in spoilt]
    flagged = find_multilabel_issues_per_class(labels, chances, n_jobs=1)
    rivals = {
        name: -get_label_quality_scores_per_class(labels, chances, method=method, adjust_pred_probs=adjusted)
        for name, method, adjusted in [
            ("self-confidence", "self_confidence", False),
            ("adjusted margin", "normalized_margin", True),
        ]
    }
    faults, figures = spoilt != experiment.clean, {}
    for kind, side in [("wrong", spoilt), ("missing", ~spoilt)]:
        count, found = int(faults[side].sum()), int(flagged[side].sum())
        figures[f"{kind}: egsh"] = precision(ours[side], faults[side], count)
        for method, suspicion in rivals.items():
            figures[f"{kind}: cleanlab, {method}"] = precision(suspicion[side], faults[side], count)
        figures[f"{kind}: flagged by cleanlab (a count)"] = found
        figures[f"{kind}: cleanlab, of those flagged"] = 100 * float(faults[side & flagged].mean())
        figures[f"{kind}: egsh, of as many"] = precision(ours[side], faults[side], found)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--egsh", default="egsh")
    parser.add_argument("--features", default="dino")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    for dataset in options.datasets:
        with tempfile.TemporaryDirectory() as folder:
            experiment = Experiment(options.egsh, dataset, options.features, Path(folder))
            runs = [compare(experiment, seed) for seed in range(1, options.seeds + 1)]
        for name in runs[0]:
            print(f"{dataset:14} {name:42} {np.mean([run[name] for run in runs]):7.1f}", flush=True)


if __name__ == "__main__":
    main()
