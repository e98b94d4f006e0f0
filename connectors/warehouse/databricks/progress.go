//go:build full

package databricks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// progress is what the server has said of one result. The driver takes a page that failed for the
// end of the rows, so only this can tell that they were all read.
type progress struct {
	protocol int64
	// schema is an Arrow message.
	schema []byte
	rows   int64
	// complete says that the last page had none after it.
	complete bool
	// refusal is the server's reason for not sending a page.
	refusal error
	// repeating says that the last request failed, and that the server may still have acted on it.
	repeating bool
}

// errPageLost means that the server has moved on from a page that never arrived.
var errPageLost = errors.New("a page of rows was lost on the way, and the server would not send it again")

// reply is the parts of a Thrift reply, by the numbers of the fields that lead to them in TCLIService.
type reply struct {
	numbers map[string]int64 // The values of a list are summed.
	texts   map[string][]byte
}

func (p *progress) record(ctx context.Context, body []byte) error {
	limits := &thrift.TConfiguration{MaxMessageSize: int32(min(len(body), 1<<30)) + 1}
	in := thrift.NewTBinaryProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(body)}, limits)
	r := reply{numbers: map[string]int64{}, texts: map[string][]byte{}}
	method, _, _, err := in.ReadMessageBegin(ctx)
	if err == nil {
		err = r.read(ctx, in, "", thrift.STRUCT)
	}
	if err != nil {
		return fmt.Errorf("the server's reply is not from a Databricks SQL warehouse: %w", err)
	}
	// An empty page proves nothing, since that is what follows the last.
	if method == "FetchResults" && p.repeating && (r.numbers["/0"+batchRows] == 0 || r.numbers["/0"+start] != p.rows) {
		return errPageLost
	}
	p.repeating = false
	switch method {
	case "OpenSession":
		p.protocol = r.numbers["/0/2"]
	case "GetResultSetMetadata":
		p.schema = r.texts["/0/1283"]
	case "ExecuteStatement": // A quick statement brings its schema and its first page.
		p.schema = r.texts["/0/1281/2/1283"]
		return p.page(r, "/0/1281/3")
	case "FetchResults":
		return p.page(r, "/0")
	}
	return nil
}

// The parts of a page.
const status, message, hasMoreRows, start, batchRows, links = "/1/1", "/1/5", "/2", "/3/1", "/3/1281/2", "/3/1282#"

// fromNextRow turns the driver's request for the next page into one for the page that starts
// after the rows that have arrived. It returns any other request as it is.
func (p *progress) fromNextRow(request []byte) []byte {
	const (
		// These are the field orientation as FETCH_NEXT and as FETCH_ABSOLUTE, and the heads of maxRows and startRowOffset.
		next, absolute          = "\x08\x00\x02\x00\x00\x00\x00", "\x08\x00\x02\x00\x00\x00\x03"
		maxRows, startRowOffset = "\x0a\x00\x03", "\x0a\x05\x02"
	)
	at := bytes.LastIndex(request, []byte(next+maxRows))
	if at < 0 {
		return request
	}
	return slices.Concat(request[:at], binary.BigEndian.AppendUint64([]byte(absolute+startRowOffset), uint64(p.rows)), request[at+len(next):])
}

func (p *progress) page(r reply, at string) error {
	const successWithInfo = 1
	code, sent := r.numbers[at+status]
	more, told := r.numbers[at+hasMoreRows]
	rows := r.numbers[at+batchRows]
	switch {
	case !sent:
		return nil
	case code > successWithInfo:
		p.complete, p.refusal = false, errors.New(cmp.Or(string(r.texts[at+message]), "the server no longer has the result"))
		return nil
	case r.numbers[at+links] > 0:
		return errors.New("the server sent links to cloud storage in place of rows")
	case len(p.schema) > 0 && r.hasCells(at+"/3"):
		return errors.New("the server sent rows that are not in Arrow's format")
	case rows != 0 && r.numbers[at+start] != p.rows:
		return fmt.Errorf("the server sent a page that starts after %d rows, when %d had arrived", r.numbers[at+start], p.rows)
	}
	p.rows, p.complete = p.rows+rows, told && more == 0
	return nil
}

// hasCells reports whether a TRowSet has values in Hive's layouts, by row or by column.
func (r reply) hasCells(at string) bool {
	cells := r.numbers[at+"/2#"]
	for kind := 1; kind <= 8; kind++ {
		cells += r.numbers[fmt.Sprintf("%s/3/%d/1#", at, kind)]
	}
	return cells > 0
}

// read notes one value. The length of a list is noted under its own path with a #.
func (r reply) read(ctx context.Context, in thrift.TProtocol, path string, kind thrift.TType) (err error) {
	const deepest = 100
	if len(path) > deepest || len(r.numbers)+len(r.texts) > 1000 {
		return errors.New("it has too many parts")
	}
	switch kind { //nolint:exhaustive // The others are skipped.
	case thrift.STRUCT:
		for {
			_, member, number, err := in.ReadFieldBegin(ctx)
			if err != nil || member == thrift.STOP {
				return err
			}
			if err := r.read(ctx, in, fmt.Sprint(path, "/", number), member); err != nil {
				return err
			}
		}
	case thrift.LIST:
		element, length, err := in.ReadListBegin(ctx)
		if element == thrift.LIST { // Its path would not grow.
			return errors.New("it has a list of lists")
		}
		r.numbers[path+"#"] += int64(length)
		for i := 0; i < length && err == nil; i++ {
			err = r.read(ctx, in, path, element)
		}
		return err
	case thrift.BOOL:
		yes, err := in.ReadBool(ctx)
		if r.numbers[path] = 0; yes {
			r.numbers[path] = 1
		}
		return err
	case thrift.I32:
		n, err := in.ReadI32(ctx)
		r.numbers[path] += int64(n)
		return err
	case thrift.I64:
		n, err := in.ReadI64(ctx)
		r.numbers[path] += n
		return err
	case thrift.STRING:
		r.texts[path], err = in.ReadBinary(ctx)
		return err
	}
	return in.Skip(ctx, kind)
}
