package settings

import (
	"cmp"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/rowdiff/rowdiff/stream/value"
)

// Scalar is text, a number or a boolean, whichever its YAML is. A number keeps every digit.
type Scalar struct {
	kind value.Kind
	text string
}

// NewScalar returns a scalar of the kind Text, Number or Bool.
func NewScalar(kind value.Kind, text string) Scalar { return Scalar{kind, text} }

// Number returns the scalar for a float.
func Number(number float64) Scalar {
	return Scalar{value.Number, strconv.FormatFloat(number, 'f', -1, 64)}
}

// ValueOf returns a scalar as a value. The zero Scalar is empty text.
func ValueOf(s Scalar) value.Value {
	if s.kind == value.Bool {
		return value.OfBool(s.text == "true")
	}
	return value.Value{Kind: cmp.Or(s.kind, value.Text), Bytes: []byte(s.text)}
}

// MarshalJSON writes a string, a number or a boolean.
func (s Scalar) MarshalJSON() ([]byte, error) {
	v := ValueOf(s)
	return value.AppendJSON(nil, &v), nil
}

func (d *decoder) scalar(path string, node *yaml.Node) Scalar {
	var truth bool
	var number float64
	switch tag := node.ShortTag(); {
	case node.Kind != yaml.ScalarNode || tag == nullTag:
		d.Fail(path, "must be text, a number or a boolean", `write the word NULL or null in quotes, as in ["NULL"]`)
	case tag == "!!bool" && node.Decode(&truth) == nil:
		return Scalar{value.Bool, strconv.FormatBool(truth)}
	case tag != "!!int" && tag != "!!float":
	case value.ClassifyNumber([]byte(node.Value)) != 0:
		return Scalar{value.Number, node.Value}
	case node.Decode(&number) == nil:
		return Number(number)
	}
	return Scalar{value.Text, node.Value}
}
