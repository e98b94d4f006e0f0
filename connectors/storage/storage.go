// Package storage lists the kinds of server that files may be on. It is internal to rowdiff.
package storage

import (
	"context"
	"slices"

	"github.com/rowdiff/rowdiff/connectors/storage/cloud"
	"github.com/rowdiff/rowdiff/connectors/storage/remote"
	"github.com/rowdiff/rowdiff/connectors/storage/web"
	"github.com/rowdiff/rowdiff/stream"
)

// Stores returns them all, those that this build leaves out too. If permitHost is
// set, they connect to no host that it refuses.
func Stores(permitHost func(host, port string) bool) []remote.Store {
	s3, gcs, azure := cloud.Openers()
	sites := web.Store(nil)
	if permitHost != nil {
		sites, s3, gcs, azure = web.Confined(permitHost), refuse, refuse, refuse
	}
	return []remote.Store{
		sites,
		{Schemes: []string{"s3", "s3a", "s3n"}, Open: s3},
		{Schemes: []string{"gs", "gcs"}, Open: gcs},
		{Schemes: []string{"az", "azure", "abfs", "abfss", "adl", "wasb", "wasbs"}, Open: azure},
	}
}

func refuse(context.Context, string, map[string]string) (*remote.Location, error) {
	return nil, &stream.ConfigError{Cause: "an object store cannot be restricted to the allowed hosts", Fix: "use a signed https:// address, or download the files"}
}

// Reads reports whether any build can read the files at a path, and whether this one can. It connects to nothing.
func Reads(path string) (anyBuild, thisBuild bool) {
	scheme := remote.Scheme(path)
	for _, store := range Stores(nil) {
		if slices.Contains(store.Schemes, scheme) {
			return true, store.Open != nil
		}
	}
	local := scheme == "" || scheme == "file"
	return local, local
}
