"""Writes the fixtures beside this file with NumPy and SciPy."""

from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

HERE = Path(__file__).parent
# Wider than the tile that columns are turned in, and not a multiple of it.
GRID = (np.arange(3)[:, None] * 40 + np.arange(37)) % 7 * np.arange(1, 4)[:, None]
WORDS = ["sky", "blue sea", "日本"]


def main() -> None:
    types = ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]
    arrays = {name: GRID.astype(name) for name in types}
    arrays |= {f"negative_{name}": -GRID.astype(name) for name in types[4:]}
    np.savez_compressed(
        HERE / "arrays.npz",
        allow_pickle=True,
        **arrays,
        big=GRID.astype(">f8"),
        fortran=np.asfortranarray(GRID.astype("f2")),
        stacked=GRID[:, None, :],
        flags=GRID > 0,
        words=np.array(WORDS),
        words_bytes=np.array([word.encode() for word in WORDS]),
        ids=np.array([2**40 + 1, 7]),
        objects=np.array(WORDS, dtype=object),
        cube=np.zeros((2, 2, 2)),
    )
    np.save(HERE / "grid.npy", np.asfortranarray(GRID.astype("f4")))
    del arrays["f2"], arrays["negative_f2"]
    others = {
        "sparse": scipy.sparse.csc_matrix(GRID.astype("f8")),
        "flags": scipy.sparse.csc_matrix(GRID > 0),
        "words": np.array(WORDS, dtype=object),
        "words_padded": np.array(WORDS),
        "ids": np.array([2**40 + 1, 7]),
        "objects": {"a": 1},
        "cube": np.zeros((2, 2, 2)),
    }
    scipy.io.savemat(HERE / "arrays.mat", arrays | others, do_compression=True)
    scipy.io.savemat(HERE / "plain.mat", {"u1": arrays["u1"]} | others)


if __name__ == "__main__":
    main()
