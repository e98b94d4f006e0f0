//go:build full

package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	format "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/stream/value"
)

// partitionValue converts what the library decodes from a manifest.
func partitionValue(decoded any) (value.Value, error) {
	switch v := decoded.(type) {
	case nil:
		return value.Value{}, nil
	case bool:
		return value.OfBool(v), nil
	case int32:
		return value.Value{Kind: value.Int, Int: int64(v)}, nil
	case int64:
		return value.Value{Kind: value.Int, Int: v}, nil
	case float32:
		return value.OfFloat(float64(v)), nil
	case float64:
		return value.OfFloat(v), nil
	case string:
		return value.Value{Kind: value.Text, Bytes: []byte(v)}, nil
	case []byte:
		return value.Value{Kind: value.Binary, Bytes: v}, nil
	case uuid.UUID:
		return value.Value{Kind: value.Binary, Bytes: v[:]}, nil
	case format.Date:
		return value.Value{Kind: value.Date, Int: int64(v)}, nil
	case format.Time:
		return value.OfTicks(value.Time, value.Micro, int64(v)), nil
	case format.Timestamp:
		return value.OfTicks(value.Timestamp, value.Micro, int64(v)), nil
	case format.TimestampNano:
		return value.OfTicks(value.Timestamp, value.Nano, int64(v)), nil
	case format.DecimalLiteral:
		return value.OfUnscaled(v.Val.BigInt(), v.Scale), nil
	}
	return value.Value{}, unsupported(fmt.Sprintf("has a partition value of type %T", decoded))
}

// parseLiteral reads a default, in Iceberg's JSON form of a single value, and reports
// whether it is exactly a value of the field's type.
func parseLiteral(f *lake.Field, raw json.RawMessage) (value.Value, bool) {
	text := string(raw)
	switch {
	case text == "", text == "null":
		return value.Value{}, true
	case f.Type.Kind.Nested():
		return parseNested(f, raw)
	case raw[0] == '"' && json.Unmarshal(raw, &text) != nil:
		return value.Value{}, false
	}
	v, ok := parseScalar(f, text)
	v.Kind, v.Unit, v.Flags = f.Type.Kind, f.Type.Unit, f.Type.Flags()
	return v, ok
}

func parseScalar(f *lake.Field, text string) (value.Value, bool) {
	switch t := &f.Type; t.Kind {
	case value.Bool:
		return value.OfBool(text == "true"), text == "true" || text == "false"
	case value.Int:
		n, err := strconv.ParseInt(text, 10, t.Bits)
		return value.Value{Int: n}, err == nil
	case value.Float:
		x, err := strconv.ParseFloat(text, t.Bits)
		return value.OfFloat(x), err == nil
	case value.Decimal:
		x, ok := value.ParseExact([]byte(text))
		digits, point := x.Digits(nil)
		if len(digits) == 0 {
			return value.Value{Aux: int32(t.Scale)}, ok
		}
		if !ok || point > t.Precision-t.Scale || len(digits)-point > t.Scale {
			return value.Value{}, false
		}
		return value.OfUnscaled(x.Unscaled(t.Scale), t.Scale), true
	case value.Text:
		if f.UUID {
			return value.Value{Bytes: []byte(strings.ToLower(text))}, len(text) == 36 && uuid.Validate(text) == nil
		}
		return value.Value{Bytes: []byte(text)}, true
	case value.Binary:
		content, err := hex.DecodeString(text)
		return value.Value{Bytes: content}, err == nil
	case value.Date:
		seconds, _, spelling := value.ParseISO([]byte(text))
		return value.Value{Int: seconds / value.SecondsPerDay}, spelling == value.SawDate
	case value.Time:
		seconds, nanos, rest, ok := value.ScanClock([]byte(text))
		return value.Value{Int: seconds, Aux: nanos}, ok && len(rest) == 0
	case value.Timestamp:
		seconds, nanos, spelling := value.ParseISO([]byte(text))
		return value.Value{Int: seconds, Aux: nanos}, spelling != 0
	}
	return value.Value{}, false
}

func parseNested(f *lake.Field, raw json.RawMessage) (value.Value, bool) {
	nested, ok := value.Value{Kind: f.Type.Kind}, true
	add := func(part *lake.Field, raw json.RawMessage) {
		v, parsed := part.Default, true
		if raw != nil {
			v, parsed = parseLiteral(part, raw)
		}
		if ok = ok && parsed; ok {
			nested.Bytes = value.AppendNested(nested.Bytes, &v)
		}
	}
	switch f.Type.Kind {
	case value.List:
		var elements []json.RawMessage
		ok = json.Unmarshal(raw, &elements) == nil
		for _, element := range elements {
			add(&f.Parts[0], element)
		}
	case value.Map:
		var entries struct{ Keys, Values []json.RawMessage }
		ok = json.Unmarshal(raw, &entries) == nil && len(entries.Keys) == len(entries.Values)
		for i := 0; ok && i < len(entries.Keys); i++ {
			add(&f.Parts[0], entries.Keys[i])
			add(&f.Parts[1], entries.Values[i])
		}
	default:
		var members map[int32]json.RawMessage
		ok = json.Unmarshal(raw, &members) == nil
		for i := range f.Parts {
			nested.Bytes = value.AppendFieldName(nested.Bytes, f.Parts[i].Name)
			add(&f.Parts[i], members[f.Parts[i].ID])
		}
	}
	return nested, ok
}
