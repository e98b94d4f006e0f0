package database

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rowdiff/rowdiff/connectors"
	"github.com/rowdiff/rowdiff/stream"
	"github.com/rowdiff/rowdiff/stream/value"
)

// Catalog finds the policies that a server applies without a word, and that could hide a difference.
//
// A statement is not parsed. It is taken to read every table whose name it holds, so it may be
// refused for a table that it does not read.
type Catalog struct {
	// Policies are statements that yield a schema, a table, and its masked columns or else nothing.
	Policies []string
	// Views are statements that yield a schema, a view or a synonym, and SQL that names what it reads.
	Views []string
	// Closed reports whether an error says that the server has no such catalog, or does not show it to the user.
	Closed func(error) bool
}

// Entry is a row of a catalog.
type Entry struct{ Schema, Name, Detail string }

// Check refuses a statement that reads a table with a row policy, or a masked column.
func (c *Catalog) Check(ctx context.Context, session Session, statement string) error {
	policy, err := c.Find(ctx, session, statement)
	switch {
	case policy == nil:
		return err
	case policy.Detail != "":
		return &stream.ConnectorError{
			Cause: fmt.Sprintf("the column %s of %s.%s is masked, which could hide a difference", policy.Detail, policy.Schema, policy.Name),
			Fix:   "connect as a user who sees it unmasked, leave it out, or add row_security=on to the URI to compare the masked values",
		}
	}
	return &stream.ConnectorError{
		Cause: fmt.Sprintf("%s.%s has a security policy, which could hide a difference", policy.Schema, policy.Name),
		Fix:   "connect as a user who is exempt from it, or add row_security=on to the URI to compare only what this user sees",
	}
}

// Find returns a policy that the statement meets, directly or through views, or nil.
func (c *Catalog) Find(ctx context.Context, session Session, statement string) (*Entry, error) {
	policies, err := c.Entries(ctx, session, c.Policies...)
	if len(policies) == 0 {
		return nil, err
	}
	views, err := c.Entries(ctx, session, c.Views...)
	if err != nil {
		return nil, err
	}
	type reader struct{ all, tables []string }
	whole := words(statement)
	// What comes before the first FROM names columns.
	for queue := []reader{{whole, whole[slices.Index(whole, "from")+1:]}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for _, policy := range policies {
			if policy.namedIn(at.tables) && (policy.Detail == "" || slices.ContainsFunc(words(policy.Detail+" *"), func(word string) bool { return slices.Contains(at.all, word) })) {
				return &policy, nil
			}
		}
		views = slices.DeleteFunc(views, func(view Entry) bool {
			if !view.namedIn(at.tables) {
				return false
			}
			definition := words(view.Detail)
			queue = append(queue, reader{definition, definition})
			return true
		})
	}
	return nil, nil
}

// Entries runs statements that yield up to three columns of text. One whose catalog is closed yields nothing.
func (c *Catalog) Entries(ctx context.Context, session Session, statements ...string) (entries []Entry, _ error) {
	for _, statement := range statements {
		rows, err := Texts(ctx, session, statement)
		if err != nil && !c.Closed(err) {
			return nil, &stream.ConnectorError{
				Cause: "cannot check the catalog for security policies and masks: " + err.Error(),
				Fix:   "see the server's log, or add row_security=on to the URI to compare what this user sees",
			}
		}
		for _, row := range rows {
			row = append(row, "", "")
			entries = append(entries, Entry{row[0], row[1], row[2]})
		}
	}
	return entries, nil
}

// Texts returns a small result as text, with nothing for NULL.
func Texts(ctx context.Context, session Session, statement string) (rows [][]string, _ error) {
	result, err := session.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	columns := all(result.Columns())
	err = result.Read(columns, connectors.EachRow(columns, func(row []value.Value) error {
		texts := make([]string, len(row))
		for i := range row {
			if row[i].Kind != value.Null {
				texts[i] = string(value.AppendText(nil, &row[i]))
			}
		}
		rows = append(rows, texts)
		return nil
	}))
	return rows, err
}

// Mentions reports whether a statement holds a name.
func Mentions(statement, name string) bool { return Entry{Name: name}.namedIn(words(statement)) }

// A dot before a space may end a sentence in a comment, so it is no word.
var word = regexp.MustCompile(`[\pL\pN_$#]+|\*|\.\s?`)

// words cuts SQL into words, dots and stars, in lower case. Quotes are dropped, so that every dialect reads alike.
func words(sql string) []string {
	return slices.DeleteFunc(word.FindAllString(strings.ToLower(sql), -1), func(w string) bool { return len(w) > 1 && w[0] == '.' })
}

// namedIn reports whether some words hold the entry's name, other than after another schema's.
func (e Entry) namedIn(text []string) bool {
	name, schema := words(e.Name), words(e.Schema)
	for i := 0; i+len(name) <= len(text); i++ {
		after := text[i+len(name):]
		if !slices.Equal(text[i:i+len(name)], name) || len(after) > 0 && after[0] == "by" { // ORDER BY names no table.
			continue
		}
		if i < 2 || len(schema) == 0 || text[i-1] != "." || text[i-2] == "." || text[i-2] == schema[len(schema)-1] {
			return true
		}
	}
	return false
}
