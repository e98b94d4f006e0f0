"""Writes the fixtures in this folder. Needs pyarrow and Polars: python generate.py"""

import datetime as dt
import os
import struct
import uuid
from decimal import Decimal as D

import polars as pl
import pyarrow as pa

os.chdir(os.path.dirname(os.path.abspath(__file__)))
LONG = "longer than twelve bytes: é"


def write(name, batches, **options):
    new = pa.ipc.new_stream if name.endswith(".arrows") else pa.ipc.new_file
    with new(name, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            if batch.num_rows:
                writer.write_batch(batch)


def column(first, last, type):
    return pa.array([first, None, last], type)


def encoded(indexes, values):
    return pa.DictionaryArray.from_arrays(pa.array(indexes, pa.int8()), values)


members = [pa.array([1, None, 3]), pa.array(["a", "b", "c"])]
types = pa.record_batch({
    "null": pa.nulls(3),
    "bool": column(True, False, pa.bool_()),
    **{f"int{n}": column(-(2 ** (n - 1)), 2 ** (n - 1) - 1, f"int{n}") for n in (8, 16, 32, 64)},
    **{f"uint{n}": column(0, 2**n - 1, f"uint{n}") for n in (8, 16, 32, 64)},
    "float16": pa.Array.from_buffers(pa.float16(), 3, [pa.py_buffer(b"\5"), pa.py_buffer(struct.pack("<3e", -1.5, 0, 2**-24))]),
    "float32": column(0.1, float("inf"), pa.float32()),
    "float64": column(0.1, float("nan"), pa.float64()),
    "decimal32": column(D("-1.50"), D("9999999.99"), pa.decimal32(9, 2)),
    "decimal64": column(D("-1.50"), D("0.01"), pa.decimal64(18, 2)),
    "decimal128_narrow": column(D("-1.50"), D("9" * 16 + ".99"), pa.decimal128(18, 2)),
    "decimal128": column(D("-" + "9" * 38), D(1), pa.decimal128(38, 0)),
    "decimal256_narrow": column(D("-" + "9" * 20), D(1), pa.decimal256(20, 0)),
    "decimal256": column(D("-" + "9" * 70 + ".5"), D(1), pa.decimal256(76, 1)),
    "hundreds": column(D("1200"), D("-300"), pa.decimal128(5, -2)),
    "date32": column(dt.date(1, 1, 1), dt.date(9999, 12, 31), pa.date32()),
    "date64": column(dt.date(1969, 12, 31), dt.date(2024, 2, 29), pa.date64()),
    "time32": column(dt.time(1, 2, 3, 4000), dt.time(23, 59, 59), pa.time32("ms")),
    "time64": column(1, 3600 * 10**9, pa.time64("ns")),
    "timestamp": column(-1, 1704164645, pa.timestamp("s")),
    "zoned": column(-1, 1704164645123456789, pa.timestamp("ns", "Europe/Paris")),
    "duration": column(-1500, 60000, pa.duration("ms")),
    "interval": column((14, 3, 4500000000), (0, -1, -1), pa.month_day_nano_interval()),
    **{t: column("", LONG, t) for t in ("string", "large_string", "string_view")},
    **{t: column(b"\xff", b"\0" * 13, t) for t in ("binary", "large_binary", "binary_view")},
    "fixed_binary": column(b"ab", b"cd", pa.binary(2)),
    "uuid": column(uuid.UUID(int=1).bytes, uuid.UUID(int=2).bytes, pa.uuid()),
    **{t.__name__: column([1, None], [], t(pa.int16())) for t in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)},
    "fixed_list": column([1, 2], [None, 4], pa.list_(pa.int8(), 2)),
    "empty_fixed_list": column([], [], pa.list_(pa.int8(), 0)),
    "struct": pa.array([{"a": 1, "b": ["x"]}, None, {"a": None, "b": []}]),
    "map": column([("k", 1), ("l", None)], [], pa.map_(pa.string(), pa.int32())),
    "sparse": pa.UnionArray.from_sparse(pa.array([5, 5, 7], pa.int8()), members, ["n", "s"], [5, 7]),
    "dense": pa.UnionArray.from_dense(pa.array([1, 0, 0], pa.int8()), pa.array([0, 1, 2], pa.int32()), members, ["n", "s"]),
    "dictionary": encoded([1, None, 0], ["x", "y"]),
    "dictionary_with_null": encoded([0, 1, 0], ["x", None]),
    "dictionary_of_numbers": encoded([1, None, 0], [1.5, 2.5]),
    "list_of_dictionary": pa.ListArray.from_arrays([0, 2, 2, 3], encoded([1, 0, None], ["p", "q"])),
    "runs": pa.RunEndEncodedArray.from_arrays([2, 3], ["r", None]),
})
write("types.arrow", [types])
write("types-zstd.arrows", [types.slice(0, 1), types.slice(1)], compression="zstd")

# Small enough to cut and flip at every byte.
small = pa.record_batch({
    "id": [1, 2, 3, 4],
    "name": ["a", None, LONG, ""],
    "kind": encoded([0, 1, None, 0], ["x", "y"]),
    "tags": pa.array([[LONG], [], None, ["t", None]], pa.list_(pa.string_view())),
})
halves = [small.slice(0, 2), small.slice(2)]
write("small.arrow", halves)
write("small.arrows", halves)
write("small-lz4.arrow", halves, compression="lz4")
write("small-zstd.arrows", halves, compression="zstd")
write("small-legacy.arrow", halves, use_legacy_format=True, metadata_version=pa.ipc.MetadataVersion.V4)
write("small-legacy.arrows", halves, use_legacy_format=True, metadata_version=pa.ipc.MetadataVersion.V4)
write("empty.arrow", [small.slice(0, 0)])
write("empty.arrows", [small.slice(0, 0)])

growing = [pa.record_batch({"kind": encoded(i, v)}) for i, v in (([0, 1], ["a", "b"]), ([2, 0, 1], ["a", "b", "c"]))]
write("delta.arrow", growing, emit_dictionary_deltas=True)
write("replaced.arrows", growing + [pa.record_batch({"kind": encoded([0], ["z"])})], emit_dictionary_deltas=True)

frame = pl.DataFrame({
    "id": [1, None, 3],
    "text": ["a", None, LONG],
    "category": pl.Series(["x", None, "y"], dtype=pl.Categorical),
    "enum": pl.Series(["hi", None, "lo"], dtype=pl.Enum(["lo", "hi"])),
    "int128": pl.Series([-(2**127), None, 1], dtype=pl.Int128),
    "uint128": pl.Series([2**128 - 1, None, 1], dtype=pl.UInt128),
    "price": pl.Series([D("1.50"), None, D("-2.25")], dtype=pl.Decimal(10, 2)),
    "nested": [[{"a": LONG}], None, []],
    "null": [None] * 3,
})
frame.write_ipc("polars.arrow")
frame.write_ipc("polars-zstd.arrow", compression="zstd")
frame.write_ipc_stream("polars-lz4.arrows", compression="lz4")
frame.write_ipc_stream("polars-oldest.arrows", compat_level=pl.CompatLevel.oldest())
frame.lazy().sink_ipc("polars-sink.arrow")
frame.select("id").clear().write_ipc("rowless.arrow")
