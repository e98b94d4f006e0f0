package file

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
)

// Format is one way in which a file can hold a table.
type Format struct {
	Name     string
	Suffixes []string
	// Magic lists first bytes that mark a file of the format.
	Magic []string
	// Sniff, if set, recognises a format that has no fixed first bytes by up to 64 of them.
	Sniff func(head []byte) bool
	Open  connectors.Opener
	// Options names the reader options that the format takes, besides those that all do.
	Options []string
}

// choose returns the format that is named, or else the one that the suffix or the first
// bytes point to, or else the first.
func choose(formats []Format, named, name string, head []byte) *Format {
	suffix := suffixOf(name)
	for _, fits := range []func(Format) bool{
		func(f Format) bool { return f.Name == named },
		func(f Format) bool { return slices.Contains(f.Suffixes, suffix) },
		func(f Format) bool {
			return slices.ContainsFunc(f.Magic, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
		},
		func(f Format) bool { return f.Sniff != nil && f.Sniff(head) },
	} {
		if at := slices.IndexFunc(formats, fits); at >= 0 {
			return &formats[at]
		}
	}
	return &formats[0]
}

// suffixOf returns the suffix before any query and any that names a compression.
func suffixOf(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), "?")
	return path.Ext(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst"))
}
