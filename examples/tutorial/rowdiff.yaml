source:
  path: legacy.csv
target:
  path: warehouse.parquet
primary_keys: [parcel_id]
