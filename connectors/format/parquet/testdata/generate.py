"""Writes the fixtures in this folder. Needs pyarrow, polars and duckdb.

A table NAME is stored as NAME.parquet or as several NAME.VARIANT.parquet. NAME.tsv
holds its rows as pyarrow reads them, spelled as rowdiff's reports spell values.
"""

import datetime as dt
import json
import pathlib
import random
import uuid
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

HERE = pathlib.Path(__file__).parent
DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def shown(cell):
    kind, types = cell.type, pa.types
    if not cell.is_valid:
        return "NULL"
    if isinstance(kind, pa.UuidType):
        return f'"{cell.as_py()}"'
    if isinstance(kind, pa.BaseExtensionType) or types.is_dictionary(kind):
        return shown(cell.value)
    if types.is_map(kind):
        return "{" + ", ".join(f"{shown(e[0])}: {shown(e[1])}" for e in cell.values) + "}"
    if types.is_struct(kind):
        return "{" + ", ".join(f'"{name}": {shown(cell[name])}' for name in cell) + "}"
    if types.is_nested(kind):
        return "[" + ", ".join(map(shown, cell.values)) + "]"
    if types.is_duration(kind):
        return format(Decimal(cell.value).scaleb(-DIGITS[kind.unit]).normalize(), "f") + "s"
    if types.is_timestamp(kind):
        seconds, part = divmod(cell.value, 10 ** DIGITS[kind.unit])
        moment = dt.datetime(1970, 1, 1) + dt.timedelta(seconds=seconds)
        return f"{moment}.{part:0{DIGITS[kind.unit]}}" + ("+00:00" if kind.tz else "")
    value = cell.as_py()
    if isinstance(value, bytes):
        return "0x" + value.hex()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, (str, bool)):
        return json.dumps(value, ensure_ascii=False)
    return str(value).replace("nan", "NaN")


def expect(name, file=None, **options):
    table = pq.read_table(HERE / (file or f"{name}.parquet"), **options)
    rows = zip(*([shown(cell) for cell in column] for column in table.columns))
    (HERE / f"{name}.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


def write(table, name, **options):
    pq.write_table(table, HERE / f"{name}.parquet", **{"write_statistics": False, **options})


def types():
    def column(kind, first, last):
        return pa.array([first, None, last], kind)

    def decimals(kind):
        digits = "9" * (kind.precision - kind.scale) + "." + "9" * kind.scale
        return column(kind, Decimal(digits), Decimal("-" + digits))

    table = pa.table({
        "null": pa.nulls(3),
        "bool": column(pa.bool_(), True, False),
        **{f"i{n}": column(f"int{n}", -(2 ** (n - 1)), 2 ** (n - 1) - 1) for n in (8, 16, 32, 64)},
        **{f"u{n}": column(f"uint{n}", 0, 2**n - 1) for n in (8, 16, 32, 64)},
        "f16": column(pa.float32(), -1.5, float("inf")).cast(pa.float16()),
        "f32": column(pa.float32(), 0.25, float("nan")),
        "f64": column(pa.float64(), -0.0, 1.1),
        **{f"d{n}": decimals(pa.decimal128(n, 2)) for n in (5, 18, 20, 38)},
        "d76": decimals(pa.decimal256(76, 10)),
        "text": column(pa.string(), "", "naïve"),
        "unset": pa.nulls(3, pa.string()),
        "binary": column(pa.binary(), b"\x00\xff", b""),
        "fixed": column(pa.binary(3), b"abc", b"\x00\x00\x01"),
        "uuid": column(pa.uuid(), uuid.UUID(int=2**127 + 171).bytes, bytes(range(16))),
        "json": column(pa.json_(), '{"a": 1}', "[]"),
        "date": column(pa.date32(), dt.date(1, 1, 1), dt.date(9999, 12, 31)),
        "time_ms": column(pa.time32("ms"), dt.time(1, 2, 3), dt.time(23, 59, 59)),
        "time_ns": column(pa.time64("ns"), dt.time(0, 0, 0), dt.time(12, 0, 1)),
        "naive": column(pa.timestamp("ms"), -1, 1_700_000_000_123),
        "zoned": column(pa.timestamp("ns", "Europe/Paris"), 1, 1_700_000_000_123_456_789),
        "seconds": column(pa.duration("s"), -3, 86_400),
        "millis": column(pa.duration("ms"), 1, 1500),
    })
    write(table, "types.dictionary")
    write(table, "types.plain", use_dictionary=False, store_decimal_as_integer=True, data_page_version="2.0")
    expect("types", "types.dictionary.parquet")

    moments = [dt.datetime(1, 1, 1), None, dt.datetime(1969, 12, 31, 23, 59, 59, 999999), dt.datetime(9999, 12, 31)]
    write(pa.table({"at": moments}), "int96", use_deprecated_int96_timestamps=True)
    lines = (m.isoformat(" ", "microseconds") + "000" if m else "NULL" for m in moments)
    (HERE / "int96.tsv").write_text("".join(line + "\n" for line in lines))


def orders():
    rng, rows = random.Random(1), 150

    def column(kind, make):
        return pa.array([None if rng.random() < 0.2 else make() for _ in range(rows)], kind)

    table = pa.table({
        "id": pa.array(range(rows), pa.int64()),
        "count": column(pa.int32(), lambda: rng.choice([-(2**31), 2**31 - 1, rng.randrange(50)])),
        "weight": column(pa.float64(), lambda: rng.randrange(400) / 4),
        "price": column(pa.decimal128(9, 2), lambda: Decimal(rng.randrange(-999, 999)).scaleb(-2)),
        "gift": column(pa.bool_(), lambda: rng.random() < 0.3),
        "status": column(pa.string(), lambda: rng.choice(["new", "paid", ""])),
        "note": column(pa.string(), lambda: "door " * rng.randrange(8) + str(rng.randrange(99))),
    })
    small = {"data_page_size": 128, "write_batch_size": 37, "row_group_size": 100}
    for codec in ("snappy", "gzip", "brotli", "zstd", "lz4"):
        write(table, f"orders.{codec}", compression=codec)
    write(table, "orders.checksums", write_page_checksum=True, compression="none", dictionary_pagesize_limit=200, **small)
    write(table, "orders.v2", data_page_version="2.0", write_statistics=True, compression="zstd", **small)
    write(table, "orders.delta", use_dictionary=False, compression="none", column_encoding={
        "id": "DELTA_BINARY_PACKED", "count": "DELTA_BINARY_PACKED", "price": "DELTA_BYTE_ARRAY",
        "gift": "RLE", "status": "DELTA_LENGTH_BYTE_ARRAY", "note": "DELTA_BYTE_ARRAY",
    })
    write(table, "orders.split", use_dictionary=False, use_byte_stream_split=["id", "count", "weight", "price"])
    pl.from_arrow(table).write_parquet(HERE / "orders.polars.parquet", row_group_size=64)
    for version in ("v1", "v2"):
        duckdb.from_arrow(table).query("t", f"copy t to '{HERE}/orders.duckdb-{version}.parquet' (parquet_version {version})")
    expect("orders", "orders.snappy.parquet")
    write(table.slice(0, 0), "empty")
    expect("empty")


def nested():
    point = pa.struct({"x": pa.int32(), "tags": pa.list_(pa.string())})
    table = pa.table({
        "list": pa.array([[1, None, 3], [], None, [4]], pa.list_(pa.int64())),
        "lists": pa.array([[["a"], [], None, ["b", None]], None, [None], [[]]]),
        "struct": pa.array([{"x": 1, "tags": ["a", "b"]}, {"x": None, "tags": None}, None, {"x": 2, "tags": []}], point),
        "structs": pa.array([[{"x": 1, "tags": ["a", "b"]}, None, {"x": 2, "tags": []}], [], None, [{}]], pa.list_(point)),
        "map": pa.array([{"a": [True], "b": None}, {}, None, {"c": [False, None]}], pa.map_(pa.string(), pa.list_(pa.bool_()))),
    })
    table = pa.concat_tables([table] * 3).combine_chunks()
    write(table, "nested.v1", compression="none", store_schema=False)
    write(table, "nested.v2", data_page_version="2.0", data_page_size=1, write_batch_size=5, use_dictionary=False)
    duckdb.from_arrow(table).query("t", f"copy t to '{HERE}/nested.duckdb.parquet'")
    expect("nested", "nested.v1.parquet")


def natives():
    pl.DataFrame({
        "null": [None, None],
        "enum": pl.Series(["b", None], dtype=pl.Enum(["a", "b"])),
        "spans": [[dt.timedelta(seconds=1.5)], []],
        "event": pl.Series([{"at": 1}, None], dtype=pl.Struct({"at": pl.Datetime("us", "Asia/Tokyo")})),
        "pair": pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.UInt8, 2)),
    }).write_parquet(HERE / "polars.parquet")
    expect("polars")

    huge = [-(2**127), -2, 258, 2**127 - 1]
    columns = {"signed": huge, "unsigned": [n + 2**127 for n in huge]}
    pl.DataFrame(columns, {"signed": pl.Int128, "unsigned": pl.UInt128}).write_parquet(HERE / "int128.parquet")
    (HERE / "int128.tsv").write_text("".join(f"{n}\t{n + 2**127}\n" for n in huge))

    duckdb.sql(f"""copy (select
        '00112233-4455-6677-8899-aabbccddeeff'::uuid as id, 'b'::enum('a', 'b') as choice, '[1]'::json as doc,
        4294967295::uinteger as u32, -1.5::decimal(4, 1) as d4, -1.5::decimal(30, 1) as d30,
        timestamptz '2024-01-02 03:04:05+02' as zoned, time '01:02:03' as clock,
        interval '1 month 2 days 3 seconds' as span) to '{HERE}/duckdb.parquet'""")
    expect("duckdb")


for step in (types, orders, nested, natives):
    step()
