package csv

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/charset"
)

// text is the file as UTF-8.
type text struct {
	*charset.Decoder
	io.Closer
}

func (t *table) openText(ctx context.Context, last bool) (text, error) {
	raw, err := t.input.Stream(ctx, last)
	if err != nil {
		return text{}, err
	}
	return text{charset.NewDecoder(raw, t.options.Encoding), raw}, nil
}

// unreadable is the error for a failure to read the text.
func unreadable(name string, err error) error {
	if bad, ok := errors.AsType[*charset.Undecodable](err); ok {
		return notInEncoding(place(name, bad.Line), bad.Encoding)
	}
	return connectors.Unreadable(name, "csv", err)
}

func notInEncoding(place, encoding string) error {
	return &stream.ConnectorError{
		Place: place,
		Cause: fmt.Sprintf("the file is read as %s, but this line is not", encoding),
		Fix:   "set the option encoding to what it was saved in, as in encoding: windows-1252, or --option encoding=windows-1252",
	}
}
