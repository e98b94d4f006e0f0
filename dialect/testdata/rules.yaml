primary_keys: [id, region]
rules:
  - {column_names: [region], whitespace_mode: both, case_insensitive: true}
  - {column_names: [status], null_values: [N/A], value_map: {N: new, "it's": 'a\b'}}
  - {column_names: [price], regex_replace: {'[$,]': ''}, cast_to: Float64, absolute_tolerance: 0.005}
  - {column_names: [account], pad_zeros: 8}
  - {column_names: [placed], datetime_format: '%d/%m/%Y %H:%M:%S'}
  - {column_names: [total], relative_tolerance: 0.01, treat_null_as_equal: false}
  - {column_names: [name], max_levenshtein_distance: 1}
