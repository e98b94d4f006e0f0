"""Writes the fixtures: python write.py, with fastavro, cramjam, backports.zstd and Polars installed."""

import datetime
import decimal
import struct
import uuid

import fastavro
import polars as pl


def write(path, fields, rows, **options):
    schema = {"type": "record", "name": "row", "namespace": "test", "fields": [{"name": n, "type": t} for n, t in fields]}
    with open(path, "wb") as out:
        fastavro.writer(out, schema, rows, sync_marker=b"0123456789abcdef", **options)


for codec in ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]:
    rows = [{"id": i, "name": "row " * 6 if i % 2 else None} for i in range(6)]
    write(f"codec-{codec}.avro", [("id", "long"), ("name", ["null", "string"])], rows, codec=codec, sync_interval=50)
pl.DataFrame(rows).write_avro("codec-polars.avro", compression="snappy", name="row")


def logical(kind, stored, **more):
    return {"type": stored, "logicalType": kind, **more}


decimal.getcontext().prec = 100
link = {"type": "record", "name": "link", "fields": [{"name": "n", "type": "int"}, {"name": "next", "type": ["null", "link"]}]}
columns = [
    ("small", logical("decimal", "bytes", precision=9, scale=2), decimal.Decimal("-1.50")),
    ("wide", logical("decimal", "fixed", name="d", size=20, precision=30, scale=1), decimal.Decimal("-" + "9" * 29 + ".9")),
    ("long", logical("decimal", "bytes", precision=80, scale=1), decimal.Decimal("-" + "8" * 79 + ".5")),
    ("big", logical("big-decimal", "bytes"), b"\x02\x85\x04"),
    ("uuid", logical("uuid", "string"), uuid.UUID(int=1)),
    ("uuid16", logical("uuid", "fixed", name="u", size=16), bytes(range(16))),
    ("date", logical("date", "int"), datetime.date(1969, 12, 31)),
    ("time_ms", logical("time-millis", "int"), 3723004),
    ("time_us", logical("time-micros", "long"), 3723000004),
    *[(f"at_{unit}", logical(f"timestamp-{unit}", "long"), -1) for unit in ["millis", "micros", "nanos"]],
    *[(f"local_{unit}", logical(f"local-timestamp-{unit}", "long"), 1) for unit in ["millis", "micros", "nanos"]],
    ("span", logical("duration", "fixed", name="s", size=12), struct.pack("<III", 1, 2, 3500)),
    ("unknown", logical("colour", "int"), 7),
    ("suit", {"type": "enum", "name": "suit", "symbols": ["clubs", "hearts"]}, "hearts"),
    ("again", "test.suit", "clubs"),
    ("widened", ["int", "null", "long"], -5),
    ("either", ["null", "int", "string"], "1"),
    ("chain", link, {"n": 1, "next": {"n": 2, "next": None}}),
    ("counts", {"type": "map", "values": {"type": "array", "items": "float"}}, {"a": [0.5]}),
]
write("types.avro", [(n, t) for n, t, _ in columns], [{n: v for n, _, v in columns}])
