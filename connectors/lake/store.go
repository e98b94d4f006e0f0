package lake

import (
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/storage/file"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

// Store is the disk or the one bucket that a table's URI is on. Path is what the URI
// names there, and Name, List and Open take paths of that kind.
type Store struct {
	*file.Volume
	env *connectors.Env
	// schemes are the spellings of the bucket's kind of address.
	schemes []string
}

// Connect returns the store of a spec, and reads nothing. The caller closes it, or gives it to NewTable.
func Connect(ctx context.Context, spec *Spec, env *connectors.Env) (*Store, error) {
	volume, err := file.Mount(ctx, &file.Spec{
		Place: spec.Place, Path: spec.URI, Stores: spec.Stores, Permit: spec.Permit,
		Options: &connectors.FileOptions{StorageOptions: spec.StorageOptions},
	}, env)
	if err != nil {
		return nil, err
	}
	s := &Store{Volume: volume, env: env}
	for _, store := range spec.Stores {
		if slices.Contains(store.Schemes, remote.Scheme(volume.Root)) {
			s.schemes = store.Schemes
		}
	}
	return s, nil
}

// Folder returns Path as a folder: empty, or ending in a slash.
func (s *Store) Folder() string {
	if s.Path == "" {
		return ""
	}
	return strings.TrimSuffix(s.Path, "/") + "/"
}

// Resolve returns the path of a file that a table's metadata names, by an absolute address
// or by one relative to a folder. It decodes no escapes. It refuses an address outside the
// store, so that metadata cannot direct requests or credentials anywhere else.
func (s *Store) Resolve(folder, address string) (string, error) {
	scheme := remote.Scheme(address)
	if len(address) > len("file:") && strings.EqualFold(address[:len("file:/")], "file:/") {
		scheme = "file"
	}
	found, ok := s.inBucket(folder, scheme, address)
	if s.Root == "" {
		found, ok = onDisk(folder, scheme, address)
	}
	if ok {
		return found, nil
	}
	// The address may hold a password or a signature.
	shown, _, _ := strings.Cut(address, "?")
	if at := strings.LastIndex(shown, "@"); at >= 0 && scheme != "" && strings.Contains(shown[len(scheme)+1:at], ":") {
		shown = scheme + "://" + shown[at+1:]
	}
	return "", &stream.ConnectorError{
		Place: s.Name(s.Path),
		Cause: fmt.Sprintf("names the file %q, which is not on the disk or in the bucket that the table is read from", shown),
		Fix:   "read the table where its files are, or copy it with all its files",
	}
}

func onDisk(folder, scheme, address string) (string, bool) {
	switch scheme {
	case "":
	case "file":
		address = address[len("file:"):]
		if rest, ok := strings.CutPrefix(address, "//localhost/"); ok {
			address = "/" + rest
		} else if strings.HasPrefix(address, "///") {
			address = address[2:]
		}
		if filepath.IsAbs(address[1:]) && filepath.VolumeName(address[1:]) != "" { // as in /C:/data
			address = address[1:]
		}
	default:
		return "", false
	}
	// Two slashes start the name of a host, and so can \??\ on Windows.
	if slashed := strings.ReplaceAll(address, `\`, "/"); strings.HasPrefix(slashed, "//") || strings.HasPrefix(slashed, "/??/") {
		return "", false
	}
	if strings.HasPrefix(address, "/") || filepath.IsAbs(address) {
		return filepath.ToSlash(address), true
	}
	return folder + address, true
}

func (s *Store) inBucket(folder, scheme, address string) (string, bool) {
	key := folder + address
	switch {
	case slices.Contains(s.schemes, scheme):
		var authority string
		authority, key, _ = strings.Cut(address[len(scheme+"://"):], "/")
		if _, own, _ := strings.Cut(strings.TrimSuffix(s.Root, "/"), "://"); !sameBucket(authority, own) {
			return "", false
		}
	case scheme != "", strings.HasPrefix(address, "//"):
		return "", false
	case strings.HasPrefix(address, "/"):
		key = address[1:]
	}
	// A server may take .. in a key for a way out of the bucket.
	if slices.Contains(strings.Split(key, "/"), "..") {
		key = path.Clean(key)
	}
	return key, !strings.HasPrefix(key+"/", "../")
}

// sameBucket allows for Azure, where a container may be followed by any of its account's hosts.
func sameBucket(a, b string) bool {
	split := func(authority string) (bucket, account string) {
		bucket, host, _ := strings.Cut(authority, "@")
		account, _, _ = strings.Cut(host, ".")
		return bucket, account
	}
	bucketA, accountA := split(a)
	bucketB, accountB := split(b)
	return bucketA == bucketB && (accountA == accountB || accountA == "" || accountB == "")
}

// ReadAll returns the content of a file that fits the reader's share of memory, with any
// gzip or zstd layer taken off.
func (s *Store) ReadAll(ctx context.Context, path string) ([]byte, error) {
	in, err := s.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if err := s.env.Budget.CheckReader(in.Name(), "it", in.Size); err != nil {
		return nil, err
	}
	r, err := in.Stream(ctx, true)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content, err := io.ReadAll(io.LimitReader(r, s.env.Budget.Reader()+1))
	if err != nil {
		return nil, err
	}
	return content, s.env.Budget.CheckReader(in.Name(), "it", int64(len(content)))
}
