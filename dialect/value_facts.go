package dialect

// valueFacts are an engine's types, and its ways with numbers and stored text.
type valueFacts struct {
	// text, integer and float name the widest types. decimal takes a precision and a scale.
	text, integer, float, decimal string
	// narrow is the type of 32-bit floats, if there is one.
	narrow string
	// count is the type in which functions of text take a length.
	count string
	// digits is the most that a decimal holds, or 0 if one type holds every value.
	digits int
	// productPlaces is the most that a product of long decimals is sure to keep, or 0 for all.
	productPlaces int
	// alwaysRoundsProduct says that productPlaces also holds for a product of short decimals.
	alwaysRoundsProduct bool
	// wideDigits is the precision below which decimals are multiplied in 64 bits, and may overflow.
	wideDigits int
	// fixedPoint writes a decimal with a number of places. It is set where a cast to text drops the zeros at the end.
	fixedPoint string
	// bytesPrefix goes before the quotes of a literal of bytes.
	bytesPrefix string
	// stored makes plain text of a column, by the engine's name for its type, or under "" for any other.
	stored map[string]string
	// unordered are the types whose text has the keys of an object in any order. reordered is the
	// condition that two such texts differ at most in that order.
	unordered []string
	reordered string
	// finite is a condition on a float. isNaN is set where NaN does not equal itself.
	finite, isNaN string
	// strict says that a float which overflows or underflows is an error, and that a decimal may be NaN.
	strict bool
	// truncate and halfEven round a float and a decimal to whole ones.
	truncate, halfEven string
	// scientific writes a float with an exponent, given its places as a number and as that many nines.
	scientific string
	// java says that scientific rounds a tie up, and that a cast to text gives at least two digits.
	java bool
	// utf8 makes text of bytes, or NULL, and hex writes them as lowercase hexadecimal.
	utf8, hex string
	// entries makes a sorted list of a map, and sameNested compares two lists or structs.
	entries, sameNested string
	// nestedKey turns a list or a struct into something to join on. It is set where they cannot be joined on themselves.
	nestedKey string
	// typedArrays says that the only nested values are arrays, which compare only if their elements are of one type.
	typedArrays bool
	// nullListIsEmpty says that a local run reads a NULL list as an empty one.
	nullListIsEmpty bool
	// castsNested says that a nested column is cast to the type that its driver names, which has
	// plain text for every kind of text, and lists for arrays.
	castsNested bool
}

const halfEvenByHand = "CASE WHEN ABS($1 - TRUNC($1)) = 0.5 AND MOD(TRUNC($1), 2) = 0 THEN TRUNC($1) ELSE ROUND($1) END"

func postgresValues() valueFacts {
	const tail = "[89ab]."
	const valid = "^(0[1-9a-f]|[1-7].|(c[2-9a-f]|d.)" + tail + "|(e0[ab].|ed[89].|e[1-9abcef]" + tail + ")" + tail +
		"|(f0[9ab].|f48.|f[1-3]" + tail + ")" + tail + tail + ")*$"
	plain := `CAST($1 AS text) COLLATE "C"`
	return valueFacts{
		text: "text", integer: "bigint", count: "integer", float: "float8", narrow: "float4", decimal: "numeric", strict: true,
		hex: "encode($1, 'hex')",
		stored: map[string]string{
			"text": plain, "varchar": plain,
			// Unlike a cast, concat writes a value as the server sends it.
			"": `CASE WHEN num_nulls($1) = 0 THEN concat($1) END COLLATE "C"`,
			"interval": `('P' || (12 * EXTRACT(YEAR FROM $1) + EXTRACT(MONTH FROM $1)) || 'M' || EXTRACT(DAY FROM $1) || 'DT' || ` +
				`trim_scale(CAST(3600 * EXTRACT(HOUR FROM $1) + 60 * EXTRACT(MINUTE FROM $1) + EXTRACT(SECOND FROM $1) AS numeric)) || 'S') COLLATE "C"`,
		},
		finite: "ABS($1) < 'Infinity'", truncate: "TRUNC($1)", halfEven: halfEvenByHand, scientific: "to_char($1, '9.$3EEEE')",
		utf8:       "CASE WHEN encode($1, 'hex') ~ '" + valid + `' THEN convert_from($1, 'UTF8') END COLLATE "C"`,
		sameNested: "$1 = $2", typedArrays: true,
	}
}

func duckdbValues() valueFacts {
	const seconds = "CAST(3600000000 * hour($1) + 60000000 * minute($1) + microsecond($1) AS DECIMAL(26,0)) * 0.000001"
	return valueFacts{
		text: "VARCHAR", integer: "BIGINT", count: "INTEGER", float: "DOUBLE", narrow: "FLOAT", decimal: "DECIMAL($1,$2)", digits: 38,
		hex: "lower(hex($1))",
		stored: map[string]string{
			"":         `CAST($1 AS VARCHAR) COLLATE "binary"`,
			"VARIANT":  `CASE WHEN $1 IS NOT NULL THEN CAST(CAST(CAST($1 AS VARIANT) AS JSON) AS VARCHAR) END COLLATE "binary"`,
			"INTERVAL": "'P' || (12 * year($1) + month($1)) || 'M' || day($1) || 'DT' || RTRIM(RTRIM(CAST(" + seconds + " AS VARCHAR), '0'), '.') || 'S'",
		},
		finite: "isfinite($1)", truncate: "TRUNC($1)", halfEven: halfEvenByHand, utf8: "TRY(decode($1))", scientific: "printf('%.$2e', $1)",
		entries: "list_sort(map_entries($1))", sameNested: "$1 IS NOT DISTINCT FROM $2", castsNested: true, wideDigits: 19,
	}
}

func sparkValues() valueFacts {
	const months = "concat('P', CAST(CAST($1 AS INTERVAL MONTH) AS INT), 'M0DT0S')"
	return valueFacts{
		text: "STRING", integer: "BIGINT", count: "INTEGER", float: "DOUBLE", narrow: "FLOAT", decimal: "DECIMAL($1,$2)", digits: 38, productPlaces: 6,
		hex: "lower(hex($1))",
		stored: map[string]string{
			// Going through bytes drops a collation in every version of Spark.
			"": "CAST(CAST(CAST($1 AS STRING) AS BINARY) AS STRING)", "VARIANT": "to_json($1)",
			"INTERVAL YEAR TO MONTH": months, "INTERVAL YEAR": months, "INTERVAL MONTH": months,
		},
		finite: "ABS($1) < DOUBLE('inf')", truncate: "$1", halfEven: "bround($1)", scientific: "format_string('%.$2e', $1)", java: true,
		utf8:    "CASE WHEN is_valid_utf8(CAST($1 AS STRING)) THEN CAST($1 AS STRING) END",
		entries: "sort_array(map_entries($1))", sameNested: "$1 = $2",
	}
}

func snowflakeValues() valueFacts {
	return valueFacts{
		text: "VARCHAR", integer: "BIGINT", count: "INTEGER", float: "FLOAT", decimal: "NUMBER($1,$2)", digits: 38, productPlaces: 12, alwaysRoundsProduct: true,
		hex:    "HEX_ENCODE($1, 0)",
		stored: map[string]string{"VARCHAR": "COLLATE($1, '')", "VARIANT": "TO_JSON($1)", "OBJECT": "TO_JSON($1)", "ARRAY": "TO_JSON($1)"},
		// The lengths tell apart what VARIANT's equality may not, such as 1 and 1e0.
		unordered: []string{"VARIANT", "OBJECT", "ARRAY"}, reordered: "LENGTH($1) = LENGTH($2) AND TRY_PARSE_JSON($1) = TRY_PARSE_JSON($2)",
		finite: "ABS($1) < CAST('inf' AS FLOAT)", truncate: "TRUNC($1)", halfEven: "ROUND($1, 0, 'HALF_TO_EVEN')",
		scientific: "TO_CHAR($1, '9.$3EEEEE')", utf8: "TRY_HEX_DECODE_STRING(HEX_ENCODE($1))",
	}
}

func bigqueryValues() valueFacts {
	return valueFacts{
		text: "STRING", integer: "INT64", count: "INT64", float: "FLOAT64", decimal: "BIGNUMERIC",
		hex:    "TO_HEX($1)",
		stored: map[string]string{"STRING": "COLLATE($1, '')", "JSON": "IF($1 IS NULL, NULL, TO_JSON_STRING($1))", "GEOGRAPHY": "ST_ASTEXT($1)"},
		finite: "NOT (IS_INF($1) OR IS_NAN($1))", isNaN: "IS_NAN($1)", truncate: "TRUNC($1)", halfEven: "ROUND($1, 0, 'ROUND_HALF_EVEN')",
		scientific: "FORMAT('%.$2e', $1)", utf8: "SAFE_CAST($1 AS STRING)", sameNested: "TO_JSON_STRING($1) = TO_JSON_STRING($2)",
		fixedPoint: "FORMAT('%.$2f', $1)", bytesPrefix: "b", nestedKey: "TO_JSON_STRING($1)", nullListIsEmpty: true,
	}
}
