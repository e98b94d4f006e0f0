package postgres

import (
	"bytes"

	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// maxDimensions is the limit of Postgres.
const maxDimensions = 6

// array reads the text of arrays, such as {{1,NULL},{"a \"b\"",c}}, as lists. Text is the one
// format in which the server gives its own spelling of an element of any type.
type array struct {
	element   codec
	delimiter byte
	budget    stream.Budget
	// unquoted and cell hold one element at a time.
	unquoted, cell []byte
}

func (a *array) decode(dst, wire []byte) ([]byte, error) {
	read := a.list
	if bytes.HasPrefix(wire, []byte("[")) {
		read = a.bounded
	}
	dst, rest, err := read(dst, wire, 1)
	a.unquoted, a.cell = stream.Keep(a.unquoted), stream.Keep(a.cell)
	if err != nil {
		return dst, err
	}
	return formed(dst, len(rest) == 0)
}

// bounded reads an array that does not start at 1, such as [0:1]={5,6}, as [{"[0:1]": [5, 6]}].
// No other array holds a struct, so it equals only one with the same bounds.
func (a *array) bounded(dst, text []byte, dimension int) (out, rest []byte, err error) {
	bounds, text, _ := bytes.Cut(text, []byte("="))
	dst, outer := value.BeginNested(dst, value.List)
	dst, inner := value.BeginNested(dst, value.Struct)
	if dst, rest, err = a.list(value.AppendFieldName(dst, string(bounds)), text, dimension); err != nil {
		return dst, nil, err
	}
	return value.EndNested(value.EndNested(dst, inner), outer), rest, nil
}

func (a *array) list(dst, text []byte, dimension int) (out, rest []byte, err error) {
	if len(text) < 2 || text[0] != '{' || dimension > maxDimensions {
		return dst, nil, errMalformed
	}
	dst, mark := value.BeginNested(dst, value.List)
	if text[1] == '}' {
		return value.EndNested(dst, mark), text[2:], nil
	}
	for {
		if text = text[1:]; len(text) > 0 && text[0] == '{' {
			dst, text, err = a.list(dst, text, dimension+1)
		} else {
			dst, text, err = a.member(dst, text)
		}
		switch {
		case err != nil:
			return dst, nil, err
		case int64(len(dst)) > a.budget.Row(): // A list can be several times the size of its text.
			return dst, nil, a.budget.CheckRow("", int64(len(dst)))
		case len(text) > 0 && text[0] == '}':
			return value.EndNested(dst, mark), text[1:], nil
		case len(text) == 0 || text[0] != a.delimiter:
			return dst, nil, errMalformed
		}
	}
}

func (a *array) member(dst, text []byte) (out, rest []byte, err error) {
	var cell []byte
	var v value.Value
	end := 0
	if len(text) > 0 && text[0] == '"' {
		a.unquoted = a.unquoted[:0]
		for end = 1; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' && end+1 < len(text) {
				end++
			}
			a.unquoted = append(a.unquoted, text[end])
		}
		cell, end = a.unquoted, min(end+1, len(text))
	} else {
		for end < len(text) && text[end] != a.delimiter && text[end] != '}' {
			end++
		}
		if cell = text[:end]; string(cell) == "NULL" {
			return value.AppendNested(dst, &v), text[end:], nil
		}
	}
	if a.element.text != nil {
		if a.cell, err = a.element.text(a.cell[:0], cell); err != nil {
			return dst, nil, err
		}
		cell = a.cell
	}
	v.Load(&a.element.typ, cell)
	return value.AppendNested(dst, &v), text[end:], nil
}
