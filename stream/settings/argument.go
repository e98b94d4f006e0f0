package settings

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/rowdiff/rowdiff/stream"
)

// ParseArgument reads one key of a struct from a value as it is typed on a command line. The
// value is YAML, except that text needs no quotes. The key must be one that the struct has.
func ParseArgument[T any](key, text string) (*T, error) {
	fields := Fields(reflect.TypeFor[T]())
	field := &fields[slices.IndexFunc(fields, func(f Field) bool { return f.Key == key })]
	if text == "" && field.mode != "null" {
		return nil, NoValue(key)
	}
	node := argumentNode(field, text)
	if node == nil {
		return nil, &stream.ConfigError{Cause: "the value of " + key + " is not valid YAML", Fix: `write a list as [a, "b"] and a mapping as {a: "b"}`}
	}
	d, given := newDecoder(File{}), new(T)
	d.decode("", &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode(key), node}}, reflect.ValueOf(given).Elem())
	for _, problem := range d.Problems {
		problem.Place = "" // It is on no line of a file.
	}
	return given, d.Err()
}

// NoValue is the error for an argument that a shell has probably cut short.
func NoValue(key string) error {
	return &stream.ConfigError{Cause: key + " has no value", Fix: "put the whole option in single quotes, as in 'separator=;'"}
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// argumentNode returns nil for a value that is not YAML and cannot be plain text. Where a field
// takes text, what YAML would read as syntax or as nothing, such as | or # or NULL, is that text.
func argumentNode(field *Field, text string) *yaml.Node {
	var document yaml.Node
	var node *yaml.Node
	if yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) > 0 {
		node = document.Content[0]
	}
	isText := field.Type == reflect.TypeFor[string]() || field.Type == reflect.TypeFor[*string]()
	switch {
	case !isText && (!field.takesOne() || strings.ContainsAny(text[:1], "[{")):
		if node != nil {
			nullsAsWords(node.Content)
		}
		return node
	case node != nil && node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return node
	case node != nil && field.mode == "null" && strings.EqualFold(text, "null"):
		return node
	case field.mode == "escapes":
		if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil {
			text = unescaped
		}
	}
	return textNode(text)
}

func nullsAsWords(nodes []*yaml.Node) {
	for _, node := range nodes {
		if node.ShortTag() == nullTag && node.Value != "" {
			node.Tag = "!!str"
		}
	}
}
