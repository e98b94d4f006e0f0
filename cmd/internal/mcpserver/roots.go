package mcpserver

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

// Roots are the folders that the server may use, with their symbolic links resolved.
type Roots []string

// NewRoots resolves some folders, or the working directory if there are none.
func NewRoots(folders []string) (roots Roots, err error) {
	if len(folders) == 0 {
		folders = []string{"."}
	}
	for _, folder := range folders {
		info, err := os.Stat(folder)
		if err != nil {
			return nil, fmt.Errorf("--root %s cannot be used: %w", folder, stream.Bare(err))
		}
		root, ok := resolve(folder)
		if !ok || !info.IsDir() {
			return nil, fmt.Errorf("--root %s is not a folder", folder)
		}
		roots = append(roots, root)
	}
	return roots, nil
}

// resolve returns where a path leads, or would once it was created. It fails for a link to
// nothing and for .. after a name that does not exist, since creating those could lead anywhere.
func resolve(path string) (resolved string, ok bool) {
	// filepath.Abs and Join would take "link/.." for the folder that the link is in.
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil || filepath.VolumeName(path) != "" || path != "" && os.IsPathSeparator(path[0]) {
			return "", false
		}
		path = here + string(filepath.Separator) + path
	}
	for missing := ""; ; {
		if existing, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(existing, missing), true
		}
		path = strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator))
		parent, name := filepath.Split(path)
		if _, err := os.Lstat(path); err == nil || name == ".." || name == "" {
			return "", false
		}
		path, missing = parent, filepath.Join(name, missing)
	}
}

// fault says why a path may not be used, or nothing if it may. It says the same of
// every path outside the roots, so as not to tell which of them exist.
func (r Roots) fault(path string) string {
	switch resolved, ok := resolve(path); {
	case path == "-":
		return "is standard input, which the server cannot read"
	case remote.Scheme(path) != "":
		return "is an address, which the server reads only as the http:// or https:// path of a file source"
	case !ok || !slices.ContainsFunc(r, func(root string) bool {
		below, err := filepath.Rel(root, resolved)
		return err == nil && filepath.IsLocal(below)
	}):
		return "is outside the server's roots"
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return "is a pipe or a device, which the server does not use"
	}
	return ""
}

const useRoots = "use a file under a --root folder"

// errRefused marks the server's own refusals, which quote no row.
var errRefused = errors.New("refused")

// permit refuses a path that the server may not use.
func (r Roots) permit(path string) error {
	fault := r.fault(path)
	if fault == "" {
		return nil
	}
	if remote.Scheme(path) != "" {
		path = "the path" // An address can hold a password.
	}
	return &rowdiff.ConnectorError{Place: path, Cause: fault, Fix: useRoots, Err: errRefused}
}

// outputFault is fault for output_path and for the result files already in it,
// since writing one follows its link.
func (r Roots) outputFault(folder string) string {
	// The folder is created as it is written, but its files' names are joined to it and cleaned.
	clean := filepath.Clean(folder)
	if fault := cmp.Or(r.fault(folder), r.fault(clean+string(filepath.Separator))); fault != "" {
		return fault
	}
	entries, err := os.ReadDir(clean)
	if errors.Is(err, os.ErrPermission) {
		return "cannot be listed, so the server cannot tell where its files lead"
	}
	for _, entry := range entries {
		if fault := r.fault(filepath.Join(clean, entry.Name())); fault != "" && strings.Contains(strings.ToLower(entry.Name()), "_rows") {
			return "holds a result file that " + fault
		}
	}
	return ""
}
