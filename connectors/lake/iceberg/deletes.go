//go:build full

package iceberg

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	format "github.com/apache/iceberg-go"

	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/connectors/storage/file"
	"github.com/rowdiff/rowdiff/stream/value"
)

// deletes holds what a snapshot's delete files say. A delete file of positions or of values
// may cover any number of data files, and so is read once and kept. A deletion vector
// covers one, and is read with it.
type deletes struct {
	*scan
	// positions and vectors are by the address of the data file.
	positions map[string][]positions
	vectors   map[string]vector
	// equal is by partition. Deletes that are in none apply to all.
	equal map[string][]*equalSet
	held  int64
}

type positions struct {
	sequence int64
	rows     *roaring64.Bitmap
}

// vector is where a Puffin file has a deletion vector.
type vector struct {
	path                          string
	sequence, offset, size, count int64
}

// perDataFile is about what a bitmap or a vector takes, with its place in a map, beside its content.
const perDataFile = 320

func newDeletes(s *scan) *deletes {
	return &deletes{scan: s, positions: make(map[string][]positions), vectors: make(map[string]vector), equal: make(map[string][]*equalSet)}
}

func (d *deletes) hold(size int64) error {
	d.held += size
	d.env.Pool.Charge(size)
	return d.env.Budget.CheckReader(d.name, "the smallest usable part of its delete files", d.held)
}

func (d *deletes) release() {
	d.env.Pool.Charge(-d.held)
	d.held, d.positions, d.vectors, d.equal = 0, nil, nil, nil
}

func (d *deletes) add(ctx context.Context, e *entry) error {
	switch {
	case e.content == format.EntryContentEqDeletes:
		return d.addEqual(ctx, e)
	case !e.isVector():
		return d.addPositions(ctx, e)
	}
	address, offset, size := e.listed.ReferencedDataFile(), e.listed.ContentOffset(), e.listed.ContentSizeInBytes()
	if address == nil || offset == nil || size == nil {
		return errors.New("it is listed without the data file or the place of its deletion vector")
	}
	if _, taken := d.vectors[*address]; taken {
		return errors.New("it holds a second deletion vector for one data file")
	}
	d.vectors[*address] = vector{e.Path, e.sequence, *offset, *size, e.Rows}
	return d.hold(perDataFile + int64(len(*address)+len(e.Path)))
}

func (d *deletes) addPositions(ctx context.Context, e *entry) error {
	schema := &lake.Schema{ByID: true, Fields: []lake.Field{
		{Name: "file_path", ID: 2147483546, Stored: []string{"file_path"}, Type: value.Type{Kind: value.Text}},
		{Name: "pos", ID: 2147483545, Stored: []string{"pos"}, Type: value.Type{Kind: value.Int, Bits: 64}},
	}}
	var address string
	var rows *roaring64.Bitmap
	var added, counted int64
	settle := func() error {
		if rows == nil {
			return nil
		}
		before := counted
		counted = int64(rows.GetSizeInBytes()) * 3 / 2 // Its arrays grow ahead of need.
		return d.hold(counted - before)
	}
	err := d.store.ReadRows(ctx, schema, &e.File, func(row []value.Value) error {
		if row[0].Kind == value.Null || row[1].Kind == value.Null || row[1].Int < 0 {
			return errors.New("it has a row without a file or a position")
		}
		if rows == nil || string(row[0].Bytes) != address {
			if err := settle(); err != nil {
				return err
			}
			address = string(row[0].Bytes)
			earlier := d.positions[address]
			if n := len(earlier); n > 0 && earlier[n-1].sequence == e.sequence {
				rows = earlier[n-1].rows
				counted = int64(rows.GetSizeInBytes()) * 3 / 2
			} else {
				rows, counted = roaring64.New(), -perDataFile-int64(len(address))
				d.positions[address] = append(earlier, positions{e.sequence, rows})
			}
		}
		rows.Add(uint64(row[1].Int))
		if added++; added%(1<<14) == 0 {
			return settle()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return settle()
}

// of returns the deletes that apply to a data file. Positions apply from the file's own
// commit on, and values only from the next, since an upsert deletes the key that it adds.
func (d *deletes) of(ctx context.Context, e *entry) (*lake.Deletes, error) {
	gone := roaring64.New()
	if v, ok := d.vectors[e.address]; ok && v.sequence >= e.sequence {
		// A vector includes all earlier deletes of positions.
		var err error
		if gone, err = d.readVector(ctx, v); err != nil {
			return nil, damaged(d.store.Name(v.path), err)
		}
	} else {
		for _, p := range d.positions[e.address] {
			if p.sequence >= e.sequence {
				gone.Or(p.rows)
			}
		}
	}
	size := int64(gone.GetSizeInBytes())
	d.env.Pool.Charge(size)
	found := &lake.Deletes{Positions: gone, Release: func() { d.env.Pool.Charge(-size) }}
	found.Fields, found.Drop = d.equalFilter(e)
	return found, nil
}

// readVector reads a blob of a length, a vector and the vector's CRC.
func (d *deletes) readVector(ctx context.Context, v vector) (*roaring64.Bitmap, error) {
	in, err := d.openListed(ctx, v.path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	r, size, err := in.Random(ctx)
	if err != nil {
		return nil, err
	}
	if v.offset < 0 || v.size < 8 || v.size > size-v.offset {
		return nil, errors.New("it ends before its deletion vector does")
	}
	if err := d.env.Budget.CheckWhole(in.Name(), "a deletion vector", 2*v.size, 0); err != nil {
		return nil, err
	}
	blob := make([]byte, v.size)
	if _, err := io.ReadFull(io.NewSectionReader(r, v.offset, v.size), blob); err != nil {
		return nil, err
	}
	body, sum := blob[4:len(blob)-4], binary.BigEndian.Uint32(blob[len(blob)-4:])
	if int64(binary.BigEndian.Uint32(blob)) != int64(len(body)) || crc32.ChecksumIEEE(body) != sum {
		return nil, errors.New("a deletion vector in it is damaged")
	}
	return lake.ParseVector(body, v.count)
}

func (d *deletes) openListed(ctx context.Context, path string) (*file.Stored, error) {
	in, err := d.store.Open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, lake.Missing(d.store.Name(path))
	}
	return in, err
}
