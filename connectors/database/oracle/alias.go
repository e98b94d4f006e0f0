//go:build full

package oracle

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/rowdiff/rowdiff/stream"
)

// lookUp returns the connect descriptor that tnsnames.ora has for an alias.
func lookUp(alias string) (string, error) {
	const fix = "set TNS_ADMIN to the folder of a tnsnames.ora that has the alias, or write the host, port and service"
	path := filepath.Join(cmp.Or(os.Getenv("TNS_ADMIN"), filepath.Join(os.Getenv("ORACLE_HOME"), "network", "admin")), "tnsnames.ora")
	text, err := os.ReadFile(path)
	if err != nil {
		return "", &stream.ConfigError{Cause: "cannot read " + path + ": " + stream.Bare(err).Error(), Fix: fix}
	}
	descriptor := findAlias(string(text), alias)
	if descriptor == "" {
		return "", &stream.ConfigError{Cause: "the alias is not in " + path, Fix: fix}
	}
	return descriptor, nil
}

// findAlias searches entries of the form "name, name = (descriptor)". It returns "" for none.
func findAlias(text, alias string) string {
	var names, descriptor strings.Builder
	depth := 0
	for line := range strings.Lines(text) {
		if line, _, _ = strings.Cut(line, "#"); depth == 0 && strings.HasPrefix(strings.ToUpper(line), "IFILE") {
			continue
		}
		for _, r := range strings.TrimSpace(line) {
			if r == '(' {
				depth++
			}
			if depth == 0 {
				names.WriteRune(r)
				continue
			}
			if descriptor.WriteRune(r); r == ')' {
				depth--
			}
			if depth > 0 {
				continue
			}
			for name := range strings.SplitSeq(strings.TrimRight(names.String(), "= \t"), ",") {
				if strings.EqualFold(strings.TrimSpace(name), alias) {
					return descriptor.String()
				}
			}
			names.Reset()
			descriptor.Reset()
		}
	}
	return ""
}
