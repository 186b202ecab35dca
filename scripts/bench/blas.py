"""Prints OpenBLAS's best seconds, as JSON, for a square product and a Cholesky factorisation.

    python blas.py PRODUCT_SIZE CHOLESKY_SIZE
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.linalg


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(product: int, size: int) -> dict[str, float]:
    best = {}
    for name in ("float32", "float64"):
        random = np.random.default_rng(1)
        a, out = random.random((product, product)).astype(name), np.zeros((product, product), name)
        best[f"GEMM {name}"] = min(seconds(partial(np.matmul, a, a, out=out)) for _ in range(5))
        positive = (random.random((size, size)) + size * np.eye(size)).astype(name)
        factorise = partial(scipy.linalg.cho_factor, overwrite_a=True, check_finite=False)
        best[f"Cholesky {name}"] = min(seconds(partial(factorise, positive.copy().T)) for _ in range(5))
    return best


if __name__ == "__main__":
    print(json.dumps(main(int(sys.argv[1]), int(sys.argv[2]))))
