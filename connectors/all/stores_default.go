//go:build !full

package all

import "github.com/rowdiff/rowdiff/connectors/remote"

// connectClouds leaves the object stores out, since their SDKs take minutes to build.
func connectClouds(_, _, _ *remote.Store) {}
