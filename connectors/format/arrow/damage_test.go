package arrow

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// tightEnv leaves a reader about half a MiB.
func tightEnv(tb testing.TB) *connectors.Env {
	tb.Helper()
	env := connectortest.Env(tb)
	if env.Budget.Limit = 50 * stream.MiB; stream.FullBuild {
		env.Budget.Limit += 8 * stream.MiB // Its code takes that much more.
	}
	return env
}

// count reads an input that may be damaged, and returns its rows or -1 if it was refused.
func count(t *testing.T, in connectors.Input, env *connectors.Env) int {
	t.Helper()
	rows, enough := 0, errors.New("enough")
	table, err := Open(t.Context(), in, nil, env)
	if err == nil {
		req := connectortest.Request(table)
		err = table.Read(t.Context(), req, func(b *stream.Batch) error {
			defer b.Release()
			for i, column := range b.Columns {
				v := stream.View(&req.Columns[i].Type, column)
				for row := range b.Rows {
					v.Load(new(value.Value), row)
				}
			}
			if rows += b.Rows; rows > 1<<16 { // Rows of NULLs take no bytes, so there can be any number.
				return enough
			}
			return nil
		})
	}
	switch {
	case env.Pool.InUse() != 0:
		t.Fatalf("%d bytes leaked after %v", env.Pool.InUse(), err)
	case isConnectorError(err):
		return -1
	case err != nil && !errors.Is(err, enough):
		t.Fatalf("%v is no ConnectorError", err)
	}
	return rows
}

func TestCutAtEveryOffset(t *testing.T) {
	env := tightEnv(t)
	for _, name := range []string{"small.arrow", "small.arrows", "small-zstd.arrows", "small-legacy.arrows", "replaced.arrows"} {
		data := fixture(t, name)
		for end := range data {
			if rows := count(t, &pipe{Bytes: data[:end]}, env); rows >= 0 {
				t.Errorf("%s cut to %d bytes passed for %d rows", name, end, rows)
			}
		}
	}
}

// A flip may change a value unnoticed, but never the number of rows.
func TestFlippedBytes(t *testing.T) {
	for name, stride := range map[string]int{
		"small.arrow": 1, "small.arrows": 1, "replaced.arrows": 1,
		"small-lz4.arrow": 7, "small-zstd.arrows": 3, "polars.arrow": 11, "types.arrow": 97,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env, data := tightEnv(t), fixture(t, name)
			want := count(t, connectortest.Bytes(data), env)
			for at := 0; at < len(data); at += stride {
				for _, mask := range []byte{0xFF, 1 << (at / 4 % 8)} {
					data[at] ^= mask
					if rows := count(t, connectortest.Bytes(data), env); rows >= 0 && rows != want {
						t.Errorf("byte %d ^ %#x: %d rows, want %d or an error", at, mask, rows, want)
					}
					data[at] ^= mask
				}
			}
		})
	}
}

// Every length and count is changed by every amount that could drop or swallow a message.
func TestNoLengthHidesAMessage(t *testing.T) {
	env := tightEnv(t)
	data := fixture(t, "replaced.arrows")
	var starts, lengths []int
	for at := 0; at < len(data)-8; {
		length := int(binary.LittleEndian.Uint32(data[at+4:]))
		m, err := parseMessage(data[at+8:][:length])
		if err != nil {
			t.Fatal(err)
		}
		starts, lengths = append(starts, at), append(lengths, at+4)
		if field := m.header.root().field(3); field != 0 {
			lengths = append(lengths, at+8+field)
		}
		at += 8 + length + m.body.size
	}
	starts = append(starts, len(data)-8)
	for _, at := range lengths {
		for i, from := range starts {
			for _, to := range starts[i+1:] {
				grown := slices.Clone(data)
				binary.LittleEndian.PutUint32(grown[at:], binary.LittleEndian.Uint32(data[at:])+uint32(to-from))
				if rows := count(t, connectortest.Bytes(grown), env); rows >= 0 {
					t.Errorf("the length at %d, grown by %d, passed for %d rows", at, to-from, rows)
				}
			}
		}
	}
}

func TestFooterListsEveryMessage(t *testing.T) {
	for _, name := range []string{"small.arrow", "polars.arrow", "delta.arrow"} {
		data := fixture(t, name)
		end := len(data) - tailSize
		footer := (&flatbuffer{data: data[end-int(binary.LittleEndian.Uint32(data[end:])) : end]}).root()
		for _, field := range []int{3, 2} {
			for length := &footer.data[footer.child(field).at]; *length > 0; {
				*length--
				if rows := count(t, connectortest.Bytes(data), tightEnv(t)); rows >= 0 {
					t.Errorf("%s with %d blocks in field %d passed for %d rows", name, *length, field, rows)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	file, messages := fixture(t, "small.arrow"), fixture(t, "small.arrows")
	for want, data := range map[string][]byte{
		"is empty":                   nil,
		"Feather version 1":          []byte("FEA1"),
		"does not begin as an Arrow": []byte("id,name\n1,a\n"),
		"no end marker":              messages[:len(messages)-8],
		"cut short":                  file[:len(file)-1],
		"more data after the end":    slices.Concat(messages, messages),
		"neither a record batch":     slices.Concat(messages[:len(messages)-8], messages),
		"footer does not agree":      slices.Concat(file, file),
	} {
		if _, err := readAll(t.Context(), connectortest.Bytes(data), tightEnv(t)); !isConnectorError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{
		"small.arrows", "small-lz4.arrow", "small-zstd.arrows", "small-legacy.arrows",
		"replaced.arrows", "delta.arrow", "polars.arrow", "polars-lz4.arrows", "types.arrow", "types-zstd.arrows",
	} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		count(t, connectortest.Bytes(data), tightEnv(t))
	})
}
