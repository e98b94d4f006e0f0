//go:build !full

package databricks

import (
	"errors"

	"github.com/rowdiff/rowdiff/connectors/database"
)

// Server is in the full build only.
func Server(Settings) (*database.Server, error) { return nil, errors.ErrUnsupported }
