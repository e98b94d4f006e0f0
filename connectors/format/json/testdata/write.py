"""Writes the fixtures: python write.py, with Polars and DuckDB installed."""

import json

import duckdb
import polars as pl

rows = [
    {"id": 1, "city": 'Łódź "😀"', "price": 1.5, "paid": True, "tags": ["a", "b"], "at": {"x": 1}},
    {"id": 9007199254740993, "city": "12", "price": None, "paid": False, "tags": [], "at": None},
]
frame = pl.DataFrame(rows)
frame.write_json("polars.json")
frame.write_ndjson("polars.ndjson")
duckdb.sql("COPY (FROM 'polars.ndjson') TO 'duckdb.json' (ARRAY true)")
with open("python.json", "w", encoding="utf-8") as out:
    json.dump(rows, out, indent=2)
with open("python-utf16.json", "w", encoding="utf-16", newline="\r\n") as out:
    json.dump(rows, out, indent="\t", ensure_ascii=False)
