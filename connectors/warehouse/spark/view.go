//go:build full

package spark

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream"
)

func (v View) format() (string, error) {
	format := v.Format
	if format == "" {
		name, _, _ := strings.Cut(strings.ToLower(v.Path), "?")
		name = strings.TrimRight(name, "/")
		if slices.Contains([]string{".gz", ".bz2", ".zst"}, path.Ext(name)) {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		if format = strings.TrimPrefix(path.Ext(name), "."); format == "jsonl" {
			format = "ndjson"
		}
	}
	if !slices.Contains(Formats(), format) {
		return "", &stream.ConfigError{
			Place: database.Redact(v.Path), Cause: "has no suffix that tells Spark its format",
			Fix: "set format to one of " + strings.Join(Formats(), ", "),
		}
	}
	return format, nil
}

// secrets returns the parts of the path that Redact masks, as written, decoded and quoted.
func (v View) secrets() (secrets []string) {
	rest := v.Path
	shown := strings.Split(database.Redact(v.Path), "***")
	for i, before := range shown[:len(shown)-1] {
		rest = strings.TrimPrefix(rest, before)
		end := strings.Index(rest, shown[i+1])
		if end < 0 || shown[i+1] == "" {
			end = len(rest)
		}
		decoded, _ := url.PathUnescape(rest[:end]) // If it cannot be decoded, no message has it so.
		secrets, rest = append(secrets, rest[:end], decoded, escaped(rest[:end])), rest[end:]
	}
	return secrets
}

func escaped(text string) string { return strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) }

func (v View) create(name, source, options string) string {
	return fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s USING %s OPTIONS (path '%s'%s)", quote(name), source, escaped(v.Path), options)
}

// Spark reads "" as NULL too, unless NULL is given a spelling that no field has.
const csvOptions = `, header 'true', enforceSchema 'false', inferSchema 'false', multiLine 'true', escape '"'` +
	`, nullValue '\u0000NULL\uFFFF', unescapedQuoteHandling 'RAISE_ERROR', mode 'FAILFAST'`

// statements make the view, in which no digit and no row is lost. The last of them yields some
// text only for CSV that has a line end inside quotes.
func (v View) statements() []string {
	name, format, create, raw := v.Name, v.Format, v.create, v.Name+"_text"
	// check has a WHEN for each thing to look for in a file. Spark would read any bytes that are not UTF-8 as U+FFFD.
	check := func(cases ...string) string {
		return fmt.Sprintf(`SELECT max(found) FROM (SELECT CASE WHEN bool_or(NOT is_valid_utf8(value)) THEN raise_error('a file is not UTF-8') %s ELSE '' END AS found`+
			` FROM (SELECT value, input_file_name() AS file FROM %s) GROUP BY file)`, strings.Join(cases, " "), quote(raw))
	}
	switch format {
	case "csv":
		const quotes = `length(value) - length(replace(value, '"'))`
		return []string{
			create(name, format, csvOptions),
			// Spark lets an open quote swallow the rows after it, and skips the NULLs of a lone column.
			create(raw, "text", ""),
			check(`WHEN sum(`+quotes+`) % 2 = 1 THEN raise_error('a file has an odd number of quotes')`,
				`WHEN bool_or(trim(value) = '') AND 1 = (SELECT max(size(json_object_keys(to_json(struct(r.*), map('ignoreNullFields', 'false')))))`+
					` FROM (SELECT 1) LEFT JOIN (SELECT * FROM `+quote(name)+` LIMIT 1) AS r) THEN raise_error('a file has one column and an empty line')`,
				`WHEN bool_or((`+quotes+`) % 2 = 1) THEN 'a line end inside quotes'`),
		}
	case "json", "ndjson":
		whole, fault := format == "json", "a line does not hold exactly one JSON value"
		if whole {
			fault = "a file does not hold exactly one JSON value; if it has a record on each line, set format to ndjson"
		}
		return []string{
			create(raw, "text", fmt.Sprintf(", wholetext '%t'", whole)),
			check(
				// Spark ignores whatever follows the first value of a file or a line. In brackets, that is a syntax error.
				`WHEN bool_or(coalesce(json_array_length('[' || trim(LEADING '\uFEFF' FROM value) || ']'), 2) > 1) THEN raise_error('`+fault+`')`,
				// It reads half a surrogate pair as a question mark. One is left once escaped backslashes and whole pairs are gone.
				`WHEN bool_or(regexp_replace(value, r'(?i)\\\\|\\ud[89ab]..\\ud[c-f]..', '') RLIKE r'(?i)\\ud[89a-f]') THEN raise_error('a file has half a surrogate pair')`),
			create(name, "json", fmt.Sprintf(", multiLine '%t', primitivesAsString 'true', mode 'FAILFAST'", whole)),
		}
	case "parquet", "orc":
		// Otherwise one file of a folder decides which columns there are.
		return []string{create(name, format, ", mergeSchema 'true'")}
	}
	return []string{create(name, format, "")}
}

// load makes a view. Spark turns a line end inside quotes into LF, unless it is told which line end the
// rows have. It is told only where that matters, since the files of a folder may not all have the same.
func (s *session) load(ctx context.Context, v View) error {
	if found, err := s.exec(ctx, v.statements()...); err != nil || found == "" {
		return err
	}
	lines := v.Name + "_lines"
	headerEnd, err := s.exec(ctx, v.create(lines, "text", `, lineSep '\n'`),
		`SELECT regexp_extract(concat_ws('\n', collect_list(value)) || '\n', r'^(?:[^"\r\n]++|"[^"]*+")*+(\r\n|\r|\n)', 1)`+
			` FROM (SELECT value FROM `+quote(lines)+` LIMIT 1000)`)
	if err == nil {
		_, err = s.exec(ctx, v.create(v.Name, "csv", csvOptions+", lineSep '"+headerEnd+"'"))
	}
	return err
}
