//go:build !full

package iceberg

import (
	"context"
	"errors"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/lake"
)

// Open is in the full build only.
func Open(context.Context, *lake.Spec, *connectors.Env) (connectors.Table, error) {
	return nil, errors.ErrUnsupported
}
