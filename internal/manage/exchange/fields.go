package exchange

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/schema"
)

// fields are the members of another tool's object that have not been taken yet. Their names are in lower case.
type fields struct{ rest schema.Object }

// newFields takes the object over.
func newFields(object schema.Object) fields {
	for i, member := range object {
		object[i].Name = strings.ToLower(strings.TrimSpace(member.Name))
	}
	return fields{rest: object}
}

func (f *fields) peek(name string) any {
	value, _ := f.rest.Get(name)
	return value
}

func (f *fields) take(name string) any {
	value, has := f.rest.Get(name)
	if has {
		f.rest = f.rest.Without(name)
	}
	return value
}

func (f *fields) rename(from, to string) {
	for i, member := range f.rest {
		if member.Name == from {
			f.rest[i].Name = to
		}
	}
}

// peekText returns a field's text without the spaces around it, or "" if it is a list or an object.
func (f *fields) peekText(name string) string {
	s, _ := textOf(f.peek(name))
	return strings.TrimSpace(s)
}

// peekWord returns a field's text as Belay spells a status or a kind: "In Progress" is in_progress.
func (f *fields) peekWord(name string) string { return schema.Spelled(f.peekText(name)) }

// takeText takes a field's text. A list or an object stays.
func (f *fields) takeText(name string) string {
	s, ok := textOf(f.peek(name))
	if ok {
		f.take(name)
	}
	return s
}

// takeSection takes a field's text as a section of a Markdown body.
func (f *fields) takeSection(name, heading string) string {
	s := f.takeText(name)
	if isBlank(s) {
		return ""
	}
	return "## " + heading + "\n\n" + s
}

// peekList returns the texts in a list. Tools write one as an array, as JSON in a string, or with commas.
func (f *fields) peekList(name string) []string {
	value := f.peek(name)
	s, isText := textOf(value)
	if !isText {
		items, _ := value.([]any)
		return textsOf(items)
	}

	parsed, _ := schema.Parse([]byte(s)) // usually it is no JSON
	if items, ok := parsed.([]any); ok {
		return textsOf(items)
	}
	return slices.DeleteFunc(strings.Split(s, ","), isBlank)
}

// peekObjects returns the objects in a list.
func (f *fields) peekObjects(name string) []fields {
	items, _ := f.peek(name).([]any)

	var objects []fields
	for _, item := range items {
		if object, ok := item.(schema.Object); ok {
			objects = append(objects, newFields(slices.Clone(object)))
		}
	}
	return objects
}

// textOf spells a value that is neither a list nor an object. A missing value is "".
func textOf(value any) (string, bool) {
	switch v := value.(type) {
	case nil:
		return "", true
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case schema.Typed:
		return v[0], true
	case bool:
		return strconv.FormatBool(v), true
	default:
		return "", false
	}
}

func textsOf(items []any) []string {
	var texts []string
	for _, item := range items {
		s, _ := textOf(innermost(item))
		if !isBlank(s) {
			texts = append(texts, s)
		}
	}
	return texts
}

// innermost unwraps lists of one item, since that is how YAML reads a wiki link like [[id]] without quotes.
func innermost(item any) any {
	if list, ok := item.([]any); ok && len(list) == 1 {
		return innermost(list[0])
	}
	return item
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
