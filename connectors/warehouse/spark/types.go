//go:build full

package spark

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rowdiff/rowdiff/connectors/database"
	"github.com/rowdiff/rowdiff/stream/value"
)

// The members of DataType that have details. Those of the others are in plainName.
const (
	decimalType   = 10
	stringType    = 11
	charType      = 12
	varcharType   = 13
	yearMonthType = 18
	dayTimeType   = 19
	arrayType     = 20
	structType    = 21
	mapType       = 22
	customType    = 23
)

func plainName(member protowire.Number) string {
	return map[protowire.Number]string{
		1: "VOID", 2: "BINARY", 3: "BOOLEAN", 4: "TINYINT", 5: "SMALLINT", 6: "INT", 7: "BIGINT", 8: "FLOAT", 9: "DOUBLE", 14: "DATE",
		15: "TIMESTAMP", 16: "TIMESTAMP_NTZ", 17: "INTERVAL", 25: "VARIANT", 26: "GEOMETRY", 27: "GEOGRAPHY", 28: "TIME",
	}[member]
}

// describe gives the fields of an Arrow schema the names that Spark has for their types.
func describe(schema message, arrow []value.Field) ([]database.Column, error) {
	var n typeNamer
	members := n.parse(n.parse(schema).get(structType).content)
	var columns []database.Column
	for _, member := range members {
		if member.number == 1 {
			_, native := n.member(member.content, 0)
			columns = append(columns, database.Column{Native: native})
		}
	}
	if n.err != nil {
		return nil, n.err
	}
	if len(columns) != len(arrow) {
		return nil, errors.New("the server's rows do not have the columns that it announced")
	}
	for i := range columns {
		column := &columns[i]
		if column.Field = arrow[i]; column.Native == "VARIANT" { // Its bytes differ with the order of its keys.
			column.Type, column.Select = value.Type{Kind: value.Text}, "to_json("+quote(column.Name)+")"
		}
	}
	return columns, nil
}

// typeNamer spells types as Spark's SQL does, and keeps the first fault.
type typeNamer struct{ err error }

func (n *typeNamer) parse(m message) fields {
	all, err := m.parse()
	n.err = cmp.Or(n.err, err)
	return all
}

// member reads a StructField. A CHAR or a VARCHAR is a STRING there, with its own type in the metadata.
func (n *typeNamer) member(m message, depth int) (name, native string) {
	const fieldName, dataType, metadata = 1, 2, 4
	all := n.parse(m)
	native = n.name(all.get(dataType).content, depth)
	var notes struct {
		Declared string `json:"__CHAR_VARCHAR_TYPE_STRING"`
	}
	if rest, text := strings.CutPrefix(native, "STRING"); text && json.Unmarshal(all.get(metadata).content, &notes) == nil && notes.Declared != "" {
		declared, _, _ := strings.Cut(notes.Declared, " ")
		native = strings.ToUpper(declared) + rest
	}
	return all.text(fieldName), native
}

func (n *typeNamer) name(m message, depth int) string {
	kinds := n.parse(m)
	if len(kinds) == 0 || depth > 2*value.MaxDepth {
		return "UNKNOWN"
	}
	details := n.parse(kinds[0].content)
	inner := func(number protowire.Number) string { return n.name(details.get(number).content, depth+1) }
	switch kinds[0].number {
	case decimalType:
		return fmt.Sprintf("DECIMAL(%d,%d)", details.get(2).n, int64(details.get(1).n))
	case stringType:
		if collation := details.text(2); collation != "" && collation != "UTF8_BINARY" {
			return "STRING COLLATE " + collation
		}
		return "STRING"
	case charType:
		return fmt.Sprintf("CHAR(%d)", details.get(1).n)
	case varcharType:
		return fmt.Sprintf("VARCHAR(%d)", details.get(1).n)
	case yearMonthType:
		return interval(details, "YEAR", "MONTH")
	case dayTimeType:
		return interval(details, "DAY", "HOUR", "MINUTE", "SECOND")
	case arrayType:
		return "ARRAY<" + inner(1) + ">"
	case mapType:
		return "MAP<" + inner(1) + ", " + inner(2) + ">"
	case structType:
		var members []string
		for _, member := range details {
			if member.number == 1 {
				name, native := n.member(member.content, depth+1)
				members = append(members, name+": "+native)
			}
		}
		return "STRUCT<" + strings.Join(members, ", ") + ">"
	case customType:
		return "UDT<" + inner(5) + ">"
	}
	return cmp.Or(plainName(kinds[0].number), "UNKNOWN")
}

func interval(details fields, units ...string) string {
	last := uint64(len(units) - 1)
	from, to := units[min(details.get(1).n, last)], units[min(details.get(2).n, last)]
	if from == to {
		return "INTERVAL " + from
	}
	return "INTERVAL " + from + " TO " + to
}
