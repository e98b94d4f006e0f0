// Package remote reads files that are on a server, whatever its protocol. It is
// internal to rowdiff.
//
// A [Bucket] makes single requests. This package adds what makes them safe to compare:
// a broken download goes on where it stopped, every byte comes from one version of the
// file, a silent server is given up on, and no error holds a secret.
package remote

import (
	"context"
	"io"
	"strings"
)

// Store is one kind of server.
type Store struct {
	// Schemes are those of its addresses, in lower case.
	Schemes []string
	// Open reads an address and its storage_options, and asks for no file. A fault in
	// either is a *stream.ConfigError. It is nil if the build leaves the store out.
	Open Opener
}

// Opener is the Open of a Store.
type Opener func(ctx context.Context, address string, options map[string]string) (*Location, error)

// InstallFull is the advice for an address whose store the build leaves out.
const InstallFull = "install the full build, from a clone, with: go install -tags full ./cmd/rowdiff"

// Scheme returns the scheme of an address in lower case, or "" for a local path.
func Scheme(path string) string {
	scheme, _, found := strings.Cut(path, "://")
	scheme = strings.ToLower(scheme)
	// One letter is a drive.
	if !found || len(scheme) < 2 || strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-") != "" {
		return ""
	}
	return scheme
}

// Location is what an address points to. The caller closes its bucket.
type Location struct {
	Bucket Bucket
	// Key is the file, folder or pattern within the bucket.
	Key string
	// Root, followed by a key, is how messages name a file. It holds no secret.
	Root   string
	Policy Policy
}

// Bucket makes one request for each call, from any goroutine. Its errors may hold secrets.
// One that is not a [*Refusal] is taken for a fault of the network.
type Bucket interface {
	Get(ctx context.Context, key string, span Span) (*Reply, error)
	io.Closer
}

// Lister is a Bucket that has folders.
type Lister interface {
	// List returns a page of what is directly under a prefix, which is empty or ends in a
	// slash, and the token of the next page. The token before the first and after the last is nil.
	List(ctx context.Context, prefix string, token []byte) (entries []Entry, next []byte, err error)
}

// Entry is a file or a folder in a folder.
type Entry struct {
	Name   string
	Folder bool
	Size   int64
}

// Span is the part of a file to ask for.
type Span struct {
	// Length is negative for all that follows Offset.
	Offset, Length int64
	// Tag, if set, is the version that is wanted. A bucket need not check it.
	Tag string
}

// Reply is a download that has begun.
type Reply struct {
	// Body returns io.EOF only where the server meant it to end.
	Body io.ReadCloser
	// Whole says that the body is the whole file, since the server has no ranges.
	Whole bool
	Version
}

// Version tells one content of a file from another.
type Version struct {
	// Size is that of the whole file, or negative if the server does not say.
	Size int64
	// Tag changes whenever the content does. It is empty if the server has no such thing.
	Tag string
}
