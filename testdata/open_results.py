"""Open the result files in a folder with pyarrow and DuckDB, and check their values."""

import sys
from pathlib import Path

import duckdb
import pyarrow.csv
import pyarrow.ipc
import pyarrow.json
import pyarrow.parquet

folder = Path(sys.argv[1])
db = duckdb.connect(config={"autoinstall_known_extensions": False})

WANTED = {
    "removed": {"id": 2, "name": "é", "total": 2.25, "day": "2024-01-03", "paid": False},
    "added": {"id": 3, "name": "new", "total": -3.5, "day": "2024-02-29", "paid": True},
    "changed": {
        "id": 1, "name_source": 'a, "b"\nc', "name_target": "z", "name_is_match": False, "total_source": 1.5,
        "total_target": None, "long_target": 2, "day_source": "2024-01-02", "day_is_match": True, "paid_target": False,
    },
}

# pyarrow has no reader for a JSON array, and DuckDB reads Arrow through pyarrow.
PYARROW = {
    "parquet": pyarrow.parquet.read_table,
    "csv": lambda path: pyarrow.csv.read_csv(path, parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True)),
    "ndjson": pyarrow.json.read_json,
    "arrow": lambda path: pyarrow.ipc.open_file(path).read_all(),
}


def check(label, rows, wanted):
    (row,) = rows
    got = {name: str(row[name])[:10] if name in ("day", "day_source") else row[name] for name in wanted}
    assert got == wanted, (label, got)
    print(label)


for change, wanted in WANTED.items():
    for suffix in ("parquet", "csv", "json", "ndjson", "arrow"):
        path = folder / f"{change}_rows.{suffix}"
        if change == "changed" and suffix in ("parquet", "arrow"):
            assert PYARROW[suffix](path)["long_source"].to_pylist() == ["123456789012345678901234567890.5"]
        if suffix in PYARROW:
            check(f"pyarrow:{path.name}", PYARROW[suffix](path).to_pylist(), wanted)
        relation = db.from_arrow(PYARROW[suffix](path)) if suffix == "arrow" else db.sql(f"FROM '{path}'")
        check(f"duckdb:{path.name}", [dict(zip(relation.columns, row)) for row in relation.fetchall()], wanted)

emitted = pyarrow.ipc.open_stream(folder / "emitted").read_all().to_pylist()
assert sorted(row["_change"] for row in emitted) == ["added", "changed", "removed"]
check("pyarrow:emitted", [row for row in emitted if row["id"] == 3], {"name_source": None, "name_target": "new", "name_is_match": None})
