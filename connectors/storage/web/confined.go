package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/stream"
)

// IsAddress reports whether a path is one that Store reads.
func IsAddress(path string) bool { return slices.Contains(Store(nil).Schemes, remote.Scheme(path)) }

// AllowHost is the advice for a host that is refused.
func AllowHost(host string) string {
	return "if it is trusted, start the MCP server with --allow-host " + host
}

// Confined returns a Store that follows a redirect only to a host that permit accepts.
// The caller checks the host of the address itself.
func Confined(permit func(host, port string) bool) remote.Store {
	store := Store(nil)
	open := store.Open
	store.Open = func(ctx context.Context, address string, options map[string]string) (*remote.Location, error) {
		location, err := open(ctx, address, options)
		if err != nil {
			return nil, err
		}
		s := location.Bucket.(*urlBucket)
		s.client.CheckRedirect = func(req *http.Request, via []*http.Request) error {
			if host := req.URL.Hostname(); !permit(host, cmp.Or(req.URL.Port(), map[string]string{"http": "80", "https": "443"}[req.URL.Scheme])) {
				return &remote.Refusal{Cause: "the server redirects to a host that is not allowed", Fix: AllowHost(stream.Plain(host))}
			}
			return s.redirect(req, via)
		}
		return location, nil
	}
	return store
}
