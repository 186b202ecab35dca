"""How long faiss takes to build an index and find every row's neighbours at recall 0.95.

    faiss_graph.py ROWS.npy K

It prints a line of JSON for each kind of index. Building is timed in full. Searching is timed on
a run of the rows and scaled up, at the quickest parameters that reach the recall on a sample.
"""
import json
import sys
import time

import faiss
import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]
RECALL, SAMPLE, TIMED, BLOCK = 0.95, 1000, 20000, 50000
PROBES = [1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 192, 256]


def ladders(kind: str) -> list[list[str]]:
    """Lists of parameters, each from the quickest to the most thorough."""
    if kind.startswith("HNSW"):
        return [[f"efSearch={effort}" for effort in PROBES if effort >= 16]]
    refinements = [f",k_factor_rf={factor}" for factor in (2, 4, 8)] if "RFlat" in kind else [""]
    return [[f"nprobe={probes}{refinement}" for probes in PROBES] for refinement in refinements]


def build(kind: str, rows: Rows, limit: float) -> tuple[faiss.Index | None, float]:
    """The index and its seconds, or no index once building alone has taken longer than the limit."""
    start = time.perf_counter()
    index = faiss.index_factory(rows.shape[1], kind)
    if not index.is_trained:
        lists = faiss.extract_index_ivf(index).nlist
        index.train(np.ascontiguousarray(rows[::max(1, len(rows) // (40 * lists))]))
    for left in range(0, len(rows), BLOCK):
        if time.perf_counter() - start > limit:
            return None, time.perf_counter() - start
        index.add(rows[left:left + BLOCK])
    return index, time.perf_counter() - start


def main() -> None:
    rows, k = np.load(sys.argv[1]), int(sys.argv[2]) + 1  # Each row also finds itself.
    sample = np.random.default_rng(1).choice(len(rows), SAMPLE, replace=False)
    truth = faiss.knn(rows[sample], rows, k)[1]
    codes, best = rows.shape[1] // 4, float("inf")
    for kind in [f"IVF1024,PQ{codes}x4fs,RFlat", f"IVF1024,PQ{codes}x4fsr,RFlat", f"IVF4096,PQ{codes}x4fs,RFlat",
                 "IVF4096,Flat", "HNSW16"]:
        index, building = build(kind, rows, best)
        if index is None:
            print(json.dumps({"index": kind, "seconds": building, "note": "stopped, still building"}), flush=True)
            continue
        trials = []
        for ladder in ladders(kind):
            for parameters in ladder:
                faiss.ParameterSpace().set_index_parameters(index, parameters)
                found = index.search(rows[sample], k)[1]
                recall = np.mean([(len(np.intersect1d(a, b)) - 1) / (k - 1) for a, b in zip(found, truth)])
                if recall >= RECALL:
                    start = time.perf_counter()
                    index.search(rows[:TIMED], k)
                    searching = (time.perf_counter() - start) * len(rows) / min(TIMED, len(rows))
                    trials.append((building + searching, f"recall {recall:.3f}, {parameters}"))
                    break
        seconds, note = min(trials, default=(building, "never reaches the recall"))
        best = min(best, seconds) if trials else best
        print(json.dumps({"index": kind, "seconds": seconds, "note": note}), flush=True)


if __name__ == "__main__":
    main()
