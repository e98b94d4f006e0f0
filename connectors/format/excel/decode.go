package excel

import (
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// decode fills a struct from a part. names lists the root, and then the other elements and the attributes
// that are wanted. The rest is passed over, so that it takes no memory and cannot be refused.
func (a *archive) decode(ctx context.Context, part, names string, into any) error {
	wanted := strings.Fields(names)
	return a.read(ctx, part, wanted[0], func(s *scanner) {
		s.fail(xml.NewTokenDecoder(&selection{scanner: s, part: part, wanted: wanted}).Decode(into))
	})
}

// selection is an xml.TokenReader of the wanted elements. It puts them in the namespaces that
// excelize insists on, which Strict workbooks and some writers do not use.
type selection struct {
	*scanner
	part   string
	wanted []string
	// given holds the elements that have been passed on and have not ended.
	given []element
	size  int64
}

type element struct {
	name  xml.Name
	depth int
}

func (s *selection) Token() (xml.Token, error) {
	for len(s.given) > 0 {
		name, depth := s.given[len(s.given)-1].name, s.given[len(s.given)-1].depth
		if !s.child(depth) {
			s.given = s.given[:len(s.given)-1]
			return xml.EndElement{Name: name}, s.err
		}
		// A style may be wrapped in alternatives, and then the first stands for it. excelize would leave it out and misnumber the rest.
		if name.Local == "cellXfs" && (s.is("AlternateContent") && (!s.child(depth+1) || !s.child(depth+2)) || !s.is("xf")) {
			return nil, fmt.Errorf("%w in the list of styles", errMalformed)
		}
		if slices.Contains(s.wanted, string(s.name)) {
			break
		}
	}
	const elementBytes = 256
	start := xml.StartElement{Name: xml.Name{Space: excelize.NameSpaceSpreadSheet.Value, Local: string(s.name)}}
	for _, name := range s.wanted {
		if text := s.attribute(name); text != "" { // Only r:id is looked up by its namespace.
			start.Attr = append(start.Attr, xml.Attr{Name: xml.Name{Space: excelize.SourceRelationship.Value, Local: name}, Value: text})
			s.size += int64(len(text))
		}
	}
	if s.given, s.size = append(s.given, element{start.Name, s.depth()}), s.size+elementBytes; s.size > s.budget.Reader() {
		return nil, s.budget.CheckReader(s.place, fmt.Sprintf("its part %q", s.part), s.size)
	}
	return start, nil
}
