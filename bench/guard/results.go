package main

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// readSeconds returns the time of one operation of each benchmark in go test's output.
func readSeconds(output []byte) (map[string]float64, error) {
	seconds := map[string]float64{}
	reader := benchfmt.NewReader(bytes.NewReader(output), "benchmark output")
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return nil, record
		case *benchfmt.Result:
			if value, ok := record.Value("sec/op"); ok {
				seconds[plainName(record.Name)] = value
			}
		}
	}
	return seconds, reader.Err()
}

// plainName drops the number of processors, which no pattern can select by.
func plainName(name benchfmt.Name) string {
	if _, parts := name.Parts(); len(parts) > 0 && parts[len(parts)-1][0] == '-' {
		name = name[:len(name)-len(parts[len(parts)-1])]
	}
	return name.String()
}

// only returns the pattern for one benchmark. go test matches each level of a name apart.
func only(name string) string {
	return "^Benchmark" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
