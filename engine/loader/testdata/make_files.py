"""Writes the binary fixtures of cases/binary and import with the libraries that people write such files with."""

import json

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import save_file


def workbook(path: str, sheets: dict[str, list[list[object]]]) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def parquet(path: str, columns: dict[str, object], features: object = None) -> None:
    table = pa.table(columns)
    if features:
        table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    pq.write_table(table, path, row_group_size=2, store_schema=bool(features), write_statistics=False)


header: list[object] = ["image", "sky", "sea"]
workbook(
    "cases/binary/sheets.xlsx",
    {
        "About": [["My photos"]],
        "Train": [["Tags"], [], header, ["a.jpg", True, 1], ["b.jpg", False, 1]],
        "Test": [header, ["c.jpg", 1, 0]],
    },
)
workbook("cases/binary/gone.xlsx", {"Sheet": [header, ["a.jpg", 1, 0], [], [], ["gone.jpg", 0, 1]]})
names = ["a.jpg", "b.jpg", "c.jpg"]
parquet(
    "cases/binary/lists.parquet",
    {"file": names, "tags": [["sky", "sea"], ["sea"], ["sky"]], "is_valid": [False, False, True]},
)
parquet(
    "cases/binary/classes.parquet",
    {
        "image": [{"bytes": b"\xff", "path": name} for name in names],
        "objects": [{"category": [0, 1], "area": [0.5, 2.0]}, {"category": [1], "area": [1.0]}, None],
    },
    {"objects": {"category": {"feature": {"names": ["sky", "sea"], "_type": "ClassLabel"}}}},
)
np.savez_compressed("cases/binary/flags.npz", y=[[1, 0], [1, 1], [0, 1]], files=["c", "a", "b"], classes=["sky", "sea"])

ids, rows = ["7.jpg", "a.jpg", "b.jpg"], np.array([[5, 6], [1, 2], [3, 4]], dtype=np.float32)
parquet("import/lists.parquet", {"id": [0, 1, 2], "file": ids, "embedding": rows.tolist()})
parquet("import/half.parquet", {"file": ids, "v": pa.FixedSizeListArray.from_arrays(rows.astype("f2").ravel(), 2)})
parquet("import/wide.parquet", {"path": ids, "f0": rows[:, 0], "f1": rows[:, 1].astype(int), "label": [0, 2, 1]})
parquet("import/ragged.parquet", {"file": ids, "embedding": [[5.0, 6.0], [1.0], [3.0, 4.0]]})
save_file({"clip": rows.astype("f2")}, "import/matrix.safetensors", {"names": json.dumps(ids)})
save_file({name: row[None] for name, row in zip(ids, rows, strict=True)}, "import/each.safetensors")
workbook(
    "import/table.xlsx", {"Sheet": [["file", "x", "y"], *[[i, *r.tolist()] for i, r in zip(ids, rows, strict=True)]]}
)
