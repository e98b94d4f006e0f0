# A comparison that fills every section of the report.
source: {path: testdata/report/old.csv}
target: {path: testdata/report/new.csv}
primary_keys: [region, id]
threshold: 0.1
report_top_columns_limit: 2
rules:
  - {column_names: [amount], absolute_tolerance: 0.01}
  - {column_names: [day], datetime_format: "%d/%m/%Y"}
