package excel

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
)

// xls is a workbook of Excel 97 to 2003: one BIFF8 stream in an OLE container. The
// stream starts with what all sheets share, and each sheet's records follow.
type xls struct {
	name    string
	env     *connectors.Env
	data    []byte
	charged int64

	list []sheet
	// starts holds where each sheet begins in data.
	starts    []uint64
	strings   *sharedStrings
	styles    styles
	epoch1904 bool
}

func openXLS(name string, file io.ReaderAt, size int64, env *connectors.Env) (workbook, error) {
	// The stream is held beside the file at first, and later beside a list of its cells.
	// The shared strings take their part of the budget on top of that.
	if err := env.Budget.CheckReader(name, "an .xls workbook, which is held whole,", size*5/2); err != nil {
		return nil, err
	}
	x := &xls{name: name, env: env, strings: newSharedStrings(env), charged: 2 * size}
	env.Pool.Charge(x.charged)
	whole := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(file, 0, size), whole)
	if err == nil {
		x.data, err = workbookStream(name, whole)
	}
	if err == nil {
		err = x.readGlobals()
	}
	if err != nil {
		x.close()
		return nil, err
	}
	return x, nil
}

func (x *xls) sheets() []sheet { return x.list }

func (x *xls) tables(context.Context, int) ([]namedTable, error) {
	return nil, &stream.ConfigError{
		Place: x.name, Cause: "the option table_name does not apply to an .xls workbook", Fix: "set sheet_name instead, or " + saveAsXLSX,
	}
}

func (x *xls) close() {
	x.strings.free()
	x.env.Pool.Charge(-x.charged)
	x.data, x.charged = nil, 0
}

var errContainer = errors.New("its OLE container is damaged or cut short")

func workbookStream(name string, whole []byte) (data []byte, err error) {
	defer func() {
		if recover() != nil { // The library indexes by numbers from the file.
			data, err = nil, errContainer
		}
	}()
	container, err := mscfb.New(bytes.NewReader(whole))
	if err != nil {
		return nil, errContainer
	}
	refusal := error(&stream.ConnectorError{Place: name, Cause: "is an Office file with no workbook in it", Fix: "check that it is the right file"})
	for _, entry := range container.File {
		if len(entry.Path) > 0 { // It belongs to an embedded object.
			continue
		}
		switch strings.ToLower(entry.Name) {
		case "workbook":
			if entry.Size > int64(len(whole)) {
				return nil, errContainer
			}
			data = make([]byte, entry.Size)
			if _, err := io.ReadFull(entry, data); err != nil {
				return nil, errContainer
			}
		case "book":
			refusal = tooOld(name)
		case "encryptedpackage", "drmcontent":
			return nil, encrypted(name)
		}
	}
	if data == nil {
		return nil, refusal
	}
	return data, nil
}

func (x *xls) readGlobals() error {
	const biff8 = 0x0600
	r := &records{rest: x.data}
	if r.next() && r.kind != recordBOF {
		return errors.New("its workbook does not start as one")
	}
	if r.int(2) != biff8 && r.err == nil {
		return tooOld(x.name)
	}
	for r.next() && r.kind != recordEOF {
		switch r.kind {
		case recordFilePass:
			return encrypted(x.name)
		case recordDate1904:
			x.epoch1904 = r.int(2) == 1
		case recordFormat:
			id := r.int(2)
			r.fail(x.styles.define(id, string(r.appendString(nil, 2))))
		case recordXF:
			r.skip(2)
			x.styles.formats = append(x.styles.formats, r.int(2))
		case recordBoundSheet:
			x.starts = append(x.starts, r.field(4))
			hidden, cells := r.int(1)&3 != 0, r.int(1) == 0
			x.list = append(x.list, sheet{name: string(r.appendString(nil, 1)), hidden: hidden, cells: cells})
		case recordSST:
			x.readStrings(r)
		}
	}
	x.styles.resolve()
	return r.err
}

func (x *xls) readStrings(r *records) {
	var text []byte
	r.skip(4) // how often they are used
	for left := r.field(4); left > 0 && r.more(); left-- {
		text = r.appendString(text[:0], 2)
		r.fail(x.strings.add(text))
	}
}
