package delta

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rowdiff/rowdiff/connectors/lake"
	"github.com/rowdiff/rowdiff/stream/value"
)

// partition is a column whose values are in the log, under a key.
type partition struct {
	key   string
	field *lake.Field
}

// partitionText is a partition value as the log spells it.
type partitionText string

// UnmarshalJSON refuses a byte that is not UTF-8 and half a surrogate pair, all of which package json reads as U+FFFD.
func (t *partitionText) UnmarshalJSON(quoted []byte) error {
	if err := json.Unmarshal(quoted, (*string)(t)); err != nil {
		return err
	}
	if read := strings.Count(string(*t), "\uFFFD"); read > 0 {
		spelled := strings.ToLower(strings.ReplaceAll(strings.ToValidUTF8(string(quoted), "?"), `\\`, "?"))
		if read != strings.Count(spelled, "\uFFFD")+strings.Count(spelled, `\ufffd`) {
			return errors.New("a partition value is not valid Unicode")
		}
	}
	return nil
}

// constants reads the partition values of one file.
func (l *layout) constants(texts map[string]partitionText) (map[int32]value.Value, error) {
	values := make(map[int32]value.Value, len(l.partitions))
	var found int
	var lacking string
	for _, p := range l.partitions {
		text, ok := lookUp(texts, p.key)
		if ok {
			found++
		} else {
			lacking = p.field.Name
		}
		if values[p.field.ID], ok = parsePartition(text, &p.field.Type); !ok {
			return nil, fmt.Errorf("has a partition value for column %q that is not of type %s", p.field.Name, &p.field.Type)
		}
	}
	// A writer may leave out a NULL, but a value under some other key is not one.
	if found < len(l.partitions) && found < len(texts) {
		return nil, fmt.Errorf("has no partition value for column %q", lacking)
	}
	return values, nil
}

func lookUp(texts map[string]partitionText, key string) (string, bool) {
	if text, ok := texts[key]; ok {
		return string(text), true
	}
	for other, text := range texts {
		if strings.EqualFold(other, key) {
			return string(text), true
		}
	}
	return "", false
}

// parsePartition reads a value of a type's kind. Package lake checks that it fits the type.
func parsePartition(text string, t *value.Type) (v value.Value, ok bool) {
	b := []byte(text)
	if v.Kind = t.Kind; text == "" {
		return value.Value{}, true
	}
	switch t.Kind {
	case value.Text:
		v.Bytes, ok = b, true
	case value.Binary:
		v.Bytes, ok = unescapeBytes(text), true
	case value.Bool:
		truth, ok := value.ParseBool(b)
		return value.OfBool(truth), ok
	case value.Int:
		v.Int, ok = value.ParseInt(b)
	case value.Float:
		f, ok := value.ParseFloat(b, t.Bits)
		return value.OfFloat(f), ok
	case value.Decimal:
		const farthest = 100 // No decimal has so many digits on either side of its point.
		if x, ok := value.ParseExact(b); ok && x.Exp > -farthest && x.Exp < farthest {
			scale := max(0, -x.Exp)
			return value.OfUnscaled(x.Unscaled(scale), scale), true
		}
	case value.Date:
		seconds, _, seen := value.ParseISO(b)
		v.Int, ok = seconds/value.SecondsPerDay, seen == value.SawDate
	case value.Timestamp:
		var seen value.Evidence
		v.Int, v.Aux, seen = value.ParseISO(b)
		ok = seen != 0
	}
	return v, ok
}

// unescapeBytes reads a binary value. Spark writes the bytes themselves, and delta-rs
// writes each as the six characters \u00XX.
func unescapeBytes(text string) (decoded []byte) {
	for rest := text; rest != ""; rest = rest[6:] {
		if len(rest) < 6 || !strings.HasPrefix(rest, `\u00`) {
			return []byte(text)
		}
		b, err := strconv.ParseUint(rest[4:6], 16, 8)
		if err != nil {
			return []byte(text)
		}
		decoded = append(decoded, byte(b))
	}
	return decoded
}
