package csv

import (
	"context"
	"io"

	"github.com/rowdiff/rowdiff/connectors/untyped"
)

// text is the file as UTF-8.
type text struct {
	*untyped.Decoder
	io.Closer
}

func (t *table) openText(ctx context.Context, last bool) (text, error) {
	raw, err := t.input.Stream(ctx, last)
	if err != nil {
		return text{}, err
	}
	return text{untyped.NewDecoder(raw, t.options.Encoding), raw}, nil
}
