package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"go.uber.org/goleak"

	"github.com/rowdiff/rowdiff/spill"
	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	int32Type  = value.Type{Kind: value.Int, Bits: 32}
	int64Type  = value.Type{Kind: value.Int, Bits: 64}
	floatType  = value.Type{Kind: value.Float, Bits: 64}
	numberType = value.Type{Kind: value.Number}
	textType   = value.Type{Kind: value.Text}
)

func integer(n int64) value.Value { return value.Value{Kind: value.Int, Int: n} }
func text(s string) value.Value   { return value.Value{Kind: value.Text, Bytes: []byte(s)} }

// planOf pairs by the first keys of some columns, each given as its source and target type.
func planOf(keys int, columns ...[2]value.Type) *plan.Plan {
	p := &plan.Plan{PairBy: plan.ByKey, Keys: keys}
	for i, types := range columns {
		p.Columns = append(p.Columns, plan.Column{
			Name: fmt.Sprintf("c%d", i), Sides: [2]plan.Side{{Type: types[0]}, {Type: types[1]}}, Match: plan.Match{NullsMatch: true},
		})
	}
	return p
}

func both(t value.Type) [2]value.Type { return [2]value.Type{t, t} }

// newPool fails the test if a buffer leaks.
func newPool(t *testing.T) *stream.Pool {
	t.Helper()
	pool := stream.NewPool(64 * stream.MiB)
	t.Cleanup(func() {
		if pool.InUse() != 0 {
			t.Errorf("%d bytes were not returned to the pool", pool.InUse())
		}
	})
	return pool
}

func batchOf(pool *stream.Pool, p *plan.Plan, side stream.Side, rows [][]value.Value) *stream.Batch {
	b := &stream.Batch{Rows: len(rows)}
	for i := range p.Columns {
		builder := stream.NewBuilder(pool, &p.Columns[i].Sides[side].Type)
		for _, row := range rows {
			builder.AppendValue(&row[i])
		}
		b.Columns = append(b.Columns, builder.Finish())
	}
	return b
}

// keyedOf returns a batch of source rows with its keys, which lasts as long as the test.
func keyedOf(t *testing.T, p *plan.Plan, rows [][]value.Value) (*keyStage, *keyed) {
	t.Helper()
	pool := newPool(t)
	stage := newKeyStage(&join{Options: &Options{Plan: p, Pool: pool}, keys: newKeyCodec(p)}, stream.Source, new(keyOrder))
	k, err := stage.Work(batchOf(pool, p, stream.Source, rows))
	if err != nil {
		t.Fatal(err)
	}
	stage.End(k)
	t.Cleanup(k.Release)
	return stage, k
}

// trial is one join of two tables of integer keys.
type trial struct {
	ids        [2][]int64
	batchRows  int
	forceSpill bool
	inTurn     bool
	looseRows  int64

	meters stream.Meters
}

func (tr *trial) run(t *testing.T) (*Tally, error) {
	t.Helper()
	folder, err := spill.NewFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	pool, p := newPool(t), planOf(1, both(int64Type))
	store := spill.NewStore(folder, pool)
	var in [2]chan *stream.Batch
	for _, side := range stream.Sides() {
		in[side] = make(chan *stream.Batch, len(tr.ids[side]))
		for ids := range slices.Chunk(tr.ids[side], tr.batchRows) {
			values, rows := make([]value.Value, len(ids)), make([][]value.Value, len(ids))
			for i, id := range ids {
				values[i], rows[i] = integer(id), values[i:i+1]
			}
			in[side] <- batchOf(pool, p, side, rows)
		}
		close(in[side])
		defer stream.Drain(in[side])
	}
	tally, err := Run(context.Background(), &Options{
		Plan: p, Pool: pool, Budget: stream.Budget{Limit: stream.MinLimit}, Store: store, Meters: &tr.meters, Threads: 2, ForceSpill: tr.forceSpill,
		InTurn: tr.inTurn, LooseRows: tr.looseRows,
	}, in)
	return tally, cmp.Or(errors.Join(store.Close(), folder.Close()), err)
}

func (tr *trial) meter(name string) *stream.Meter {
	all := tr.meters.All()
	return all[slices.IndexFunc(all, func(m *stream.Meter) bool { return m.Name == name })]
}
