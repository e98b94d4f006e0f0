package stages

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/rowdiff/rowdiff/stages/plan"
	"github.com/rowdiff/rowdiff/stream"
)

// transformer applies a kernel to one column of each batch.
type transformer struct {
	index  int
	column *plan.Column
	step   *plan.Step
	pool   *stream.Pool
	limit  int          // on the bytes of a result
	lost   atomic.Int64 // values turned into NULL, or left unparsed
	stops  bool         // whether a value turned into NULL stops the run

	// The rest is for dictionaries, which one goroutine at a time maps.
	kernel  kernel
	builder *stream.Builder
	// mapped is the kernel's result for each entry of dictionary, and gone marks
	// the entries that it turned into NULL.
	dictionary, mapped arrow.ArrayData
	gone               []bool
	anyGone            bool
}

// apply returns what a kernel makes of a column with no dictionary, or nil if that would outgrow the limit.
func (t *transformer) apply(ctx context.Context, change kernel, in *stream.Vector) arrow.ArrayData {
	parts, width := stream.Parts{Rows: in.Rows, Valid: t.pool.AllValid(in.Rows)}, t.step.Out.Width()
	values := t.pool.Allocate(max(in.Rows*width, len(in.Values)*(1-min(width, 1))))
	values = values[:min(len(values), t.limit)]
	var offsets []int32
	if width == 0 {
		parts.Offsets = t.pool.Allocate(4 * (in.Rows + 1))
		offsets = stream.As[int32](parts.Offsets)
		offsets[0] = 0
	}
	var zeros [32]byte
	used, fits, usual := 0, true, width != 8 && !t.step.Out.OrText
	for row := range in.Rows {
		cell, ok := zeros[:width], false
		if !in.IsNull(row) {
			cell, ok = change(in.Cell(row))
		}
		if !ok {
			cell = zeros[:width]
			parts.SetNull(row)
		}
		if used+len(cell) > len(values) {
			if fits = used+len(cell) <= t.limit; !fits {
				break
			}
			if used+len(cell) > 4*stream.BatchBytes {
				_ = stream.AwaitTurn(ctx) // Only one batch at a time may grow huge. A run that has ended is noticed on sending.
			}
			values = t.pool.Reallocate(min(t.limit, 2*(used+len(cell))), values)
		}
		switch {
		case usual && len(cell) <= stream.Slack && cap(cell) >= stream.Slack:
			stream.MoveShort(values[used:], cell)
		case width == 8:
			*(*[8]byte)(values[used:]) = [8]byte(cell)
		case !usual && len(cell) == 9: // A mark and a value, just written as two stores. One load of both would stall.
			values[used], *(*[8]byte)(values[used+1:]) = cell[0], [8]byte(cell[1:])
		default:
			copy(values[used:], cell)
		}
		if used += len(cell); width == 0 {
			offsets[row+1] = int32(used)
		}
	}
	parts.Values = values[:used]
	out := t.pool.Column(&t.step.Out, parts)
	if !fits {
		out.Release()
		return nil
	}
	return out
}

func (t *transformer) append(cell []byte) bool {
	if t.builder.Bytes()+len(cell) > t.limit {
		t.builder.Discard()
		return false
	}
	t.builder.Append(cell)
	return true
}

// applyDictionary is apply for a column with a dictionary. It runs the kernel once for each entry of a dictionary, however many batches share it.
func (t *transformer) applyDictionary(in *stream.Vector) arrow.ArrayData {
	if in.Dictionary != t.dictionary && !t.mapDictionary(in.Dictionary) {
		return nil
	}
	if width := t.step.Out.Width(); width != 0 {
		entries := stream.View(&t.step.Out, t.mapped)
		for row, entry := range in.Indexes[:in.Rows] {
			if in.IsNull(row) || t.gone[entry] {
				t.builder.AppendNull()
			} else {
				t.builder.Append(entries.Cell(int(entry)))
			}
		}
		return t.builder.Finish()
	}
	parts := stream.Parts{Rows: in.Rows, Valid: t.pool.AllValid(in.Rows), Values: t.pool.Allocate(4 * in.Rows), Dictionary: t.mapped}
	copy(stream.As[int32](parts.Values), in.Indexes)
	for row := 0; row < in.Rows && (in.Valid != nil || t.anyGone); row++ {
		if in.IsNull(row) || t.gone[in.Indexes[row]] {
			parts.SetNull(row)
		}
	}
	return t.pool.Column(&t.step.Out, parts)
}

func (t *transformer) mapDictionary(dictionary arrow.ArrayData) bool {
	if t.forget(); t.kernel == nil {
		t.kernel = newKernel(t.column.Rule, t.step)
	}
	entries := stream.View(&t.step.In, dictionary)
	t.gone = t.gone[:0]
	var zeros [32]byte
	for entry := range entries.Rows {
		cell, ok := t.kernel(entries.Cell(entry))
		if !ok {
			cell = zeros[:t.step.Out.Width()]
		}
		if t.gone = append(t.gone, !ok); !t.append(cell) {
			return false
		}
	}
	t.dictionary, t.mapped, t.anyGone = dictionary, t.builder.Finish(), slices.Contains(t.gone, true)
	return true
}

func (t *transformer) forget() {
	if t.mapped != nil {
		t.mapped.Release()
	}
	t.dictionary, t.mapped = nil, nil
}
