//go:build !full

package oracle

import (
	"errors"

	"github.com/rowdiff/rowdiff/connectors/database"
)

// Server is in the full build only.
func Server(*database.URI) (*database.Server, error) { return nil, errors.ErrUnsupported }
