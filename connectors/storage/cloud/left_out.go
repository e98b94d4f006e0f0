//go:build !full

package cloud

import "github.com/rowdiff/rowdiff/connectors/storage/remote"

// Openers returns none, since the SDKs of the object stores take minutes to build.
func Openers() (s3, gcs, azure remote.Opener) { return nil, nil, nil }
