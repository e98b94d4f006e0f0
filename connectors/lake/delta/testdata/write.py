"""Writes the tables in this folder. It needs deltalake and pyarrow."""

import datetime as dt
import shutil
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

HERE = Path(__file__).parent


def fresh(name):
    shutil.rmtree(HERE / name, ignore_errors=True)
    return HERE / name


def history():
    """Versions 0 to 4, with a checkpoint at 2."""
    path = fresh("history")
    write_deltalake(path, pa.table({"id": [1, 2], "zone": ["a b", "c/%d"]}), partition_by=["zone"])
    write_deltalake(path, pa.table({"id": [3, 4], "zone": ["a b", None]}), mode="append")
    DeltaTable(path).delete("id = 1")
    DeltaTable(path).create_checkpoint()
    write_deltalake(path, pa.table({"id": [5], "zone": ["e"], "note": ["new"]}), mode="append", schema_mode="merge")
    DeltaTable(path).update({"note": "'set'"}, predicate="id = 3")


def types():
    """The same values in a data file and as partition values."""
    moment = dt.datetime(2024, 2, 29, 1, 2, 3, 456789)
    columns = {
        "b": (True, pa.bool_()),
        "i8": (-128, pa.int8()),
        "i16": (32767, pa.int16()),
        "i32": (-7, pa.int32()),
        "i64": (2**63 - 1, pa.int64()),
        "f32": (0.1, pa.float32()),
        "f64": (-2.5e-7, pa.float64()),
        "dec": (Decimal("12345678901234567890.120"), pa.decimal128(25, 3)),
        "s": ("é=+", pa.string()),
        "bin": (b"a\x01", pa.binary()),
        "d": (dt.date(1969, 12, 31), pa.date32()),
        "ts": (moment, pa.timestamp("us", "UTC")),
        "ntz": (moment, pa.timestamp("us")),
    }
    flat = {name: pa.array([v, None], t) for name, (v, t) in columns.items()}
    nested = {
        "list": pa.array([[1, None], None]),
        "struct": pa.array([{"at": moment}, None], pa.struct([("at", pa.timestamp("us", "UTC"))])),
        "map": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int32())),
    }
    table = pa.table(flat | nested)
    write_deltalake(fresh("types"), table)
    path = fresh("partitions")
    write_deltalake(path, table, partition_by=list(flat))
    # The folders' names are too long for some systems, and only the log's values count.
    log = path / "_delta_log" / f"{0:020}.json"
    text = log.read_text()
    for file in list(path.rglob("*.parquet")):
        end = text.index(file.name)
        text = text[: text.rindex('"', 0, end) + 1] + text[end:]
        file.rename(path / file.name)
    log.write_text(text)
    for folder in path.glob("*=*"):
        shutil.rmtree(folder)


def empty():
    path = fresh("empty")
    DeltaTable.create(path, pa.schema([("id", pa.int64())]), configuration={"delta.enableDeletionVectors": "true"})
    log = path / "_delta_log" / f"{0:020}.json"
    log.write_text(log.read_text().replace(str(HERE), ""))


history()
types()
empty()
