//go:build full

// Package early keeps the Snowflake driver from making ~/.cache/snowflake in every run. It
// is internal to rowdiff.
//
// On Linux the driver makes that folder, for sign-in tokens that rowdiff never stores, while
// its variables are initialized. Only an init function can come before that. Go starts the
// first package, by import path, whose imports are ready, so this one must import next to nothing.
package early

import (
	"os"
	"runtime"
)

const (
	variable = "SF_TEMPORARY_CREDENTIAL_CACHE_DIR"
	// nowhere is a folder that exists, and in which nothing can be made.
	nowhere = "/proc/self"
)

func init() {
	if _, set := os.LookupEnv(variable); !set && runtime.GOOS == "linux" {
		_ = os.Setenv(variable, nowhere) // The name and the value are valid.
	}
}
