package delta

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/stream"
)

// vector says where the deleted rows of a data file are listed.
type vector struct {
	Storage string `json:"storageType"`
	// Text is the bitmap itself, the id of its file or the address of its file, by Storage.
	Text        string `json:"pathOrInlineDv"`
	Offset      int64  `json:"offset"`
	Size        int32  `json:"sizeInBytes"`
	Cardinality int64  `json:"cardinality"`
}

func (r *reader) loadVector(ctx context.Context, v *vector, dataPath string) (*lake.Deletes, error) {
	const copies = 4 // the bytes, and the bitmap as it is checked and as it is kept
	cost := copies * int64(v.Size)
	if err := r.env.Budget.CheckWhole(r.store.Name(dataPath), "its deletion vector", cost, 0); err != nil {
		return nil, err
	}
	deletes := &lake.Deletes{Release: func() { r.env.Pool.Charge(-cost) }}
	data, err := r.vectorBytes(ctx, v)
	if err == nil {
		deletes.Positions, err = lake.ParseVector(data, v.Cardinality)
	}
	switch {
	case err == nil:
		r.env.Pool.Charge(cost)
		return deletes, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.As(err, new(*stream.ConnectorError)), errors.As(err, new(*stream.ConfigError)):
		return nil, err
	}
	return nil, &stream.ConnectorError{
		Place: r.store.Name(dataPath), Cause: "has a deletion vector that cannot be read: " + err.Error(), Err: err,
		Fix: "restore the table's files, or read another version of it",
	}
}

func (r *reader) vectorBytes(ctx context.Context, v *vector) ([]byte, error) {
	const idLength = 20
	var path string
	var err error
	switch {
	case v.Size < 0 || v.Offset < 0:
		return nil, errors.New("its size or offset is negative")
	case v.Storage == "i":
		data, ok := decodeZ85(v.Text)
		if padding := len(data) - int(v.Size); !ok || padding < 0 || padding > 3 {
			return nil, errors.New("it is not Z85 text of the listed size")
		}
		return data[:v.Size], nil
	case v.Storage == "p":
		path, err = r.resolve(r.root, v.Text)
	case v.Storage == "u":
		cut := max(0, len(v.Text)-idLength)
		id, ok := decodeZ85(v.Text[cut:])
		if !ok || len(id) != 16 {
			return nil, errors.New("the id of its file is not Z85 text")
		}
		name := fmt.Sprintf("deletion_vector_%x-%x-%x-%x-%x.bin", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		if cut > 0 {
			name = v.Text[:cut] + "/" + name
		}
		path, err = r.store.Resolve(r.root, name)
	default:
		return nil, fmt.Errorf("it has the unknown storage type %q", v.Storage)
	}
	if err != nil {
		return nil, err
	}
	return r.storedVector(ctx, path, v)
}

// storedVector reads from a file of vectors. That is a version byte, and then each with its size before it and its checksum after.
func (r *reader) storedVector(ctx context.Context, path string, v *vector) ([]byte, error) {
	in, err := r.store.Open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, lake.Missing(r.store.Name(path))
	} else if err != nil {
		return nil, err
	}
	defer in.Close()
	content, size, err := in.Random(ctx)
	if err != nil {
		return nil, err
	}
	// With no offset, the vector is the first.
	offset, framed := max(1, v.Offset), 4+int64(v.Size)+4
	if offset > size-framed {
		return nil, fmt.Errorf("%s is cut short", in.Name())
	}
	frame := make([]byte, 1+framed)
	if _, err := io.ReadFull(io.MultiReader(io.NewSectionReader(content, 0, 1), io.NewSectionReader(content, offset, framed)), frame); err != nil {
		return nil, err
	}
	data := frame[5 : len(frame)-4]
	switch {
	case frame[0] != 1:
		return nil, fmt.Errorf("%s has the unknown format version %d", in.Name(), frame[0])
	case binary.BigEndian.Uint32(frame[1:]) != uint32(v.Size):
		return nil, fmt.Errorf("its size in %s is not the one listed", in.Name())
	case binary.BigEndian.Uint32(frame[len(frame)-4:]) != crc32.ChecksumIEEE(data):
		return nil, fmt.Errorf("its checksum in %s is wrong", in.Name())
	}
	return data, nil
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 reads ZeroMQ's base 85, which has five digits for every four bytes.
func decodeZ85(text string) ([]byte, bool) {
	data := make([]byte, 0, len(text)/5*4)
	for ; len(text) >= 5; text = text[5:] {
		var word uint64
		for i := range 5 {
			digit := strings.IndexByte(z85Digits, text[i])
			if word = word*85 + uint64(digit); digit < 0 || word > math.MaxUint32 {
				return nil, false
			}
		}
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	return data, text == ""
}
