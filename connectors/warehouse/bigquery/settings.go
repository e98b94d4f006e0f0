// Package bigquery connects to BigQuery, in the full build. It is internal to rowdiff.
package bigquery

// Settings are the fields of a source, which have been checked.
type Settings struct {
	Project, Dataset, Location, CredentialsPath string
	// MaximumBytesBilled is 0 for no limit.
	MaximumBytesBilled int64
	// VisibleOnly accepts a table that has a row policy or masked columns.
	VisibleOnly bool
}
