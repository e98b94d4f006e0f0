package report

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The binary form of OTLP is written here by field number. That keeps the generated
// types, and the gRPC that comes with them, out of the command; a test holds the two equal.

// wireField returns a field that holds a message, given as its fields.
func wireField(number protowire.Number, fields ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(fields...))
}

func wireText(number protowire.Number, text string) []byte { return wireField(number, []byte(text)) }

func wireFixed(number protowire.Number, bits uint64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(nil, number, protowire.Fixed64Type), bits)
}

func wireEach[T interface{ wire() []byte }](number protowire.Number, messages []T) (fields []byte) {
	for _, message := range messages {
		fields = append(fields, wireField(number, message.wire())...)
	}
	return fields
}

func (r *otlpRequest) wire() []byte {
	all := &r.ResourceMetrics[0]
	scope := &all.ScopeMetrics[0]
	return wireField(1,
		wireField(1, wireEach(1, all.Resource.Attributes)),
		wireField(2, wireField(1, wireText(1, scope.Scope.Name), wireText(2, scope.Scope.Version)), wireEach(2, scope.Metrics)))
}

func (m otlpMetric) wire() []byte {
	return slices.Concat(wireText(1, m.Name), wireText(2, m.Description), wireText(3, m.Unit), wireField(5, wireEach(1, m.Gauge.DataPoints)))
}

func (p otlpPoint) wire() []byte {
	fields := slices.Concat(wireEach(7, p.Attributes), wireFixed(3, uint64(p.Time)))
	if p.Int != nil {
		return append(fields, wireFixed(6, uint64(*p.Int))...)
	}
	return append(fields, wireFixed(4, math.Float64bits(*p.Double))...)
}

func (a otlpAttribute) wire() []byte {
	return slices.Concat(wireText(1, a.Key), wireField(2, a.Value.wire()))
}

func (v otlpValue) wire() []byte {
	if v.Array != nil {
		return wireField(5, wireEach(1, v.Array.Values))
	}
	return wireText(1, *v.String)
}

// wireRejected reads partial_success.rejected_data_points, each the first field of its message.
func wireRejected(response []byte) int64 {
	partial, _ := protowire.ConsumeBytes(wireFirst(response))
	rejected, _ := protowire.ConsumeVarint(wireFirst(partial))
	return int64(rejected)
}

// wireFirst returns the value of field 1, or nothing if a message lacks it or is damaged.
func wireFirst(message []byte) []byte {
	for len(message) > 0 {
		number, _, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		if number == 1 {
			return message[protowire.SizeTag(number):size]
		}
		message = message[size:]
	}
	return nil
}
