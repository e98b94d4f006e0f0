// Package spark connects to a Spark Connect cluster, in the full build. It is internal to rowdiff.
package spark

// Settings are the fields of one or two sources, which have been checked.
type Settings struct {
	// Remote is an sc:// address.
	Remote string
	Views  []View
}

// View is some files that the cluster reads, under a name that lasts for the session.
type View struct {
	// Format is one of Formats, or empty if the path's suffix is to decide.
	Name, Path, Format string
}

// Formats lists those that a view may have.
func Formats() []string { return []string{"parquet", "csv", "json", "ndjson", "avro", "orc", "delta"} }
