package file

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

// Volume is the disk or the bucket that a path is on, for the formats that choose
// their own files. Its paths have forward slashes.
type Volume struct {
	// Path is the file or folder that the spec names, which may not exist.
	Path string
	// Root is the address of the bucket, ending in a slash, or empty for the disk.
	Root string

	volume volume
	env    *connectors.Env
}

// Mount returns the volume of a spec's path, and reads nothing. The caller closes it.
func Mount(ctx context.Context, spec *Spec, env *connectors.Env) (*Volume, error) {
	path, location, err := connect(ctx, spec)
	if err != nil {
		return nil, err
	}
	if location == nil {
		return &Volume{Path: filepath.ToSlash(path), volume: disk{spec.permit}, env: env}, nil
	}
	v := &Volume{Path: path, Root: location.Root, volume: bucket{location, env}, env: env}
	if _, hasFolders := location.Bucket.(remote.Lister); !hasFolders {
		v.Close()
		return nil, &stream.ConfigError{
			Place: spec.Place, Fix: "name the table in its object store, or download its folder",
			Cause: fmt.Sprintf("a table of many files cannot be read over %s://, which cannot list a folder", remote.Scheme(spec.Path)),
		}
	}
	return v, nil
}

// Name is how messages name a path.
func (v *Volume) Name(path string) string { return v.volume.name(path) }

// List returns what is in a folder, whose path is empty or ends in a slash. A folder
// that does not exist is an fs.ErrNotExist on the disk, and is empty in a bucket.
func (v *Volume) List(ctx context.Context, folder string) ([]remote.Entry, error) {
	return v.volume.list(ctx, folder)
}

// Open opens a file, which must not be empty. If there is none, the error is an fs.ErrNotExist.
func (v *Volume) Open(ctx context.Context, path string) (*Stored, error) {
	s, err := v.volume.open(ctx, path)
	if err != nil {
		return nil, err
	}
	in, _, err := newInput(ctx, s, v.env)
	if err != nil {
		return nil, err
	}
	return &Stored{in, s.Size()}, nil
}

// Close ends the connections to a bucket.
func (v *Volume) Close() { v.volume.close() }

// Stored is an open file of a volume. It is a connectors.Input, and the caller closes it.
type Stored struct {
	*input
	// Size is that of the file as it is stored.
	Size int64
}

// TableError refuses to read as plain files a path that names a Delta or Iceberg table.
type TableError struct {
	// Kind is "delta" or "iceberg".
	Kind string
	*stream.ConnectorError
}

func (e *TableError) Unwrap() error { return e.ConnectorError }
