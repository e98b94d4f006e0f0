package file

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/storage/remote"
)

// LocalPath returns the place on this machine that a source's path names, if it names one.
func LocalPath(path string) string {
	switch scheme := remote.Scheme(path); {
	case scheme == "file":
		path = strings.TrimPrefix(path[len("file://"):], "localhost")
		if decoded, err := url.PathUnescape(path); err == nil {
			return decoded
		}
	case scheme != "", path == "-":
		return ""
	}
	return path
}

// Used is something that a run reads or writes.
type Used struct {
	Path string
	// Open is set in place of Path for a stream.
	Open *os.File
	// Table says that Path may be a folder or a pattern, which stands for many files.
	Table bool
}

// Covers reports whether writing to a path would change what is used.
func (f Used) Covers(path string) bool {
	info, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && info.Mode()&fs.ModeCharDevice != 0:
		return false // A terminal or /dev/null loses nothing by being shared.
	case f.Open != nil:
		other, err := f.Open.Stat()
		return exists && err == nil && info.Mode().IsRegular() && os.SameFile(info, other)
	case f.Path == "":
		return false
	}
	if other, err := os.Stat(f.Path); err == nil && (other.Mode().IsRegular() || exists && os.SameFile(info, other)) {
		return exists && os.SameFile(info, other)
	}
	own, wanted := realPath(f.Path), realPath(path)
	const separator = string(filepath.Separator)
	return own == wanted || f.Table && (underPattern(strings.Split(own, separator), strings.Split(wanted, separator)) || exists && linksTo(f.Path, info))
}

// linksTo reports whether a folder or a pattern has a symbolic link that leads to a file.
func linksTo(table string, file fs.FileInfo) (found bool) {
	before, _, _ := strings.Cut(table, "**")
	roots, _ := filepath.Glob(strings.ReplaceAll(before, "[!", "[^")) // A bad pattern is only a name.
	for _, root := range append(roots, table) {
		// What cannot be listed cannot be read as a table either.
		root = realPath(root)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && (entry.Type()&fs.ModeSymlink != 0 || path == root) {
				linked, err := os.Stat(path)
				found = found || err == nil && os.SameFile(file, linked)
			}
			return nil
		})
	}
	return found
}

// underPattern reports whether the steps of a pattern match a path or a folder above it.
func underPattern(steps, names []string) bool {
	if len(steps) == 0 || len(names) == 0 {
		return len(steps) == 0
	}
	if steps[0] == "**" && underPattern(steps[1:], names) || strings.HasPrefix(steps[0], "**") && underPattern(steps, names[1:]) {
		return true
	}
	matches, _ := filepath.Match(strings.ReplaceAll(steps[0], "[!", "[^"), names[0]) // A bad pattern is only a name.
	return (matches || steps[0] == names[0]) && underPattern(steps[1:], names[1:])
}

// realPath returns an absolute path, with the links resolved in as much of it as exists.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		if here, err := os.Getwd(); err == nil {
			path = here + string(filepath.Separator) + path // Join would drop a ".." before the link ahead of it is followed.
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	folder, name := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if folder == "" || name == "" {
		return path
	}
	return filepath.Join(realPath(folder), name)
}
