package exchange

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// entry is another tool's record on its way to being a source. An importer
// takes the fields that it knows, and what is left becomes the record's extra.
type entry struct {
	*source
	rest   schema.Object
	issues fault.Issues
}

func newEntry(object schema.Object) *entry {
	for i, m := range object {
		object[i].Name = strings.ToLower(strings.TrimSpace(m.Name))
	}
	return &entry{source: &source{}, rest: object}
}

// parseEntry reads a JSON object, or else returns a source that says why it cannot.
func parseEntry(data []byte) (*entry, *source) {
	value, err := schema.Parse(data)
	if object, ok := value.(schema.Object); err == nil && ok {
		return newEntry(object), nil
	} else if err == nil {
		return nil, &source{fault: "it is not a JSON object"}
	}
	return nil, &source{fault: "it " + err.Error()}
}

// as starts a record of another tool, whose links may lead anywhere.
func (e *entry) as(kind, ref string) {
	e.kind, e.loose = record.KindOf(kind), true
	e.set(record.Ref, ref)
}

func (e *entry) take(name string) any {
	value, has := e.rest.Get(name)
	if has {
		e.rest = e.rest.Without(name)
	}
	return value
}

func textOf(value any) (s string, ok bool) {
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

// peek returns a field's text, and leaves it for extra.
func (e *entry) peek(name string) string {
	value, _ := e.rest.Get(name)
	s, _ := textOf(value)
	return strings.TrimSpace(s)
}

// text takes a field's text. A field of another shape stays.
func (e *entry) text(name string) string {
	value, _ := e.rest.Get(name)
	s, ok := textOf(value)
	if ok {
		e.take(name)
	}
	return s
}

// words returns a list that is given as an array, as JSON in a string, or with commas, and leaves it for extra.
func (e *entry) words(name string) (words []string) {
	value, _ := e.rest.Get(name)
	if s, ok := textOf(value); ok {
		if value, _ = schema.Parse([]byte(s)); !isList(value) {
			return slices.DeleteFunc(strings.Split(s, ","), isBlank)
		}
	}
	list, _ := value.([]any)
	for _, item := range list {
		for inner, ok := item.([]any); ok && len(inner) == 1; inner, ok = item.([]any) { // YAML reads a bare [[id]] so
			item = inner[0]
		}
		if s, _ := textOf(item); !isBlank(s) {
			words = append(words, s)
		}
	}
	return words
}

func isList(value any) bool {
	_, ok := value.([]any)
	return ok
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// objects returns the objects in a list, which it leaves for extra.
func (e *entry) objects(name string) (entries []*entry) {
	value, _ := e.rest.Get(name)
	list, _ := value.([]any)
	for _, item := range list {
		if object, ok := item.(schema.Object); ok {
			entries = append(entries, newEntry(slices.Clone(object)))
		}
	}
	return entries
}

func (e *entry) set(f *record.Field, values ...string) {
	for _, value := range values {
		clean, err := f.Format.Clean(value)
		if err != nil {
			e.issues.Add(f.Name, "%v", err)
		} else if !isBlank(clean) {
			e.add(f, clean)
		}
	}
}

// copy takes a field as it is.
func (e *entry) copy(f *record.Field, name string) {
	if !f.Many {
		e.set(f, e.text(name))
		return
	}
	words := e.words(name)
	usable := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		_, err := f.Format.Clean(word)
		return err != nil
	})
	if e.set(f, usable...); len(usable) == len(words) && len(e.objects(name)) == 0 {
		e.take(name)
	}
}

// headline sets the title and body from text that may be long.
func (e *entry) headline(s string, more ...string) {
	title, body := text.Headline(s, record.TitleLength)
	e.set(record.Title, title)
	e.body(append([]string{body}, more...)...)
}

func (e *entry) body(parts ...string) {
	e.set(record.Body, strings.Join(slices.DeleteFunc(parts, isBlank), "\n\n"))
}

// section takes a field as a part of the body.
func (e *entry) section(name, heading string) string {
	if s := e.text(name); !isBlank(s) {
		return "## " + heading + "\n\n" + s
	}
	return ""
}

// status translates a field by a table of Belay's statuses and the other tool's words for each. A word that
// differs stays in extra. An unknown one gives the fallback, since it must not pass for ready work or a live rule.
func (e *entry) status(name string, table map[string]string, fallback string) {
	word := schema.Spelled(e.peek(name))
	if word == "" {
		e.text(name)
		return
	}
	known := false
	for status, words := range table {
		if word == status || slices.Contains(strings.Fields(words), word) {
			fallback, known = status, true
		}
	}
	if e.set(record.Status, fallback); word == fallback {
		e.take(name)
	} else if !known {
		e.doubt(name, "reads as "+fallback)
	}
}

func (e *entry) doubt(name, outcome string) {
	e.doubts = append(e.doubts, name+" "+schema.Quote(e.peek(name))+", which "+outcome)
}

// priority takes a number from 0 to 4, P0 to P4, or a word for one.
func (e *entry) priority(name string) {
	word := strings.TrimSuffix(strings.TrimPrefix(schema.Spelled(e.peek(name)), "p"), ".0")
	for n, words := range []string{"0 critical urgent", "1 high", "2 medium normal", "3 low", "4 backlog trivial"} {
		if slices.Contains(strings.Fields(words), word) {
			if e.set(record.Priority, strconv.Itoa(n)); len(word) == 1 {
				e.take(name)
			}
			return
		}
	}
	if word != "" {
		e.doubt(name, "reads as priority 2")
	}
}

// link names other records, each plainly or as [[name]].
func (e *entry) link(f *record.Field, names ...string) {
	for _, name := range names {
		if name = unbracket(name); name == "" || len(name) > schema.MaxWord {
			continue
		}
		if e.kind.Field(f.Name) == nil || !f.Many && len(e.valuesOf(f)) > 0 {
			e.add(record.Related, name)
		} else {
			e.add(e.kind.Field(f.Name), name)
		}
	}
}

func unbracket(name string) string {
	name, _, _ = strings.Cut(strings.Trim(name, "[] \t"), "|")
	return strings.TrimSpace(name)
}

// supersedes retires other notes, unless this one was never in force. Its status must be set.
func (e *entry) supersedes(names ...string) {
	status := strings.Join(e.valuesOf(record.Status), "")
	if status == record.Pending || status == record.Proposed || schema.Spelled(cmp.Or(e.peek("status"), e.peek("outcome"))) == "rejected" {
		e.link(record.Related, names...)
	} else {
		e.link(record.Supersedes, names...)
	}
}

// supersededBy states the link from the other end, where Belay keeps it.
func (e *entry) supersededBy(names ...string) {
	for _, name := range names {
		e.others = append(e.others, edge{unbracket(name), record.Supersedes, strings.Join(e.valuesOf(record.Ref), "")})
	}
}

// comments takes a list of texts, or of objects with an author, a time and a text.
func (e *entry) comments(name string) {
	value := e.take(name)
	list, ok := value.([]any)
	if !ok && value != nil {
		list = []any{value}
	}
	for _, item := range list {
		object, isObject := item.(schema.Object)
		if s, ok := textOf(item); ok {
			e.set(record.Comments, s)
			continue
		}
		c := newEntry(object)
		comment := record.Comment{Author: c.peek("author"), Body: cmp.Or(c.text("body"), c.text("text"))}
		at, err := schema.Time.Clean(cmp.Or(c.peek("at"), c.peek("created_at")))
		comment.At, _ = time.Parse(time.RFC3339Nano, at) // it may have none
		if err != nil {
			e.issues.Add(name, "%v", err)
		} else if !isObject || comment.Body == "" {
			e.issues.Add(name, "holds one without a body")
		}
		e.add(record.Quotes, comment.Quote())
	}
}

// done returns the source, with a fault if it cannot be imported.
func (e *entry) done() *source {
	if len(e.valuesOf(record.Title)) == 0 && !e.issues.Has(record.Title.Name) {
		e.issues.Add(record.Title.Name, "is required")
	}
	if data, err := schema.Marshal(e.rest); err != nil || len(data) > schema.MaxText {
		e.issues.Add(record.Extra.Name, "the unknown fields are larger than the limit of %s", text.Size(schema.MaxText))
	} else if len(e.rest) > 0 {
		e.add(record.Extra, string(data))
	}
	e.ref = strings.Join(e.valuesOf(record.Ref), "")
	e.fault, e.readable = e.issues.String(), len(e.issues) == 0
	return e.source
}

// parseMarkdown splits a file into its front matter, which it may lack, and the rest.
func parseMarkdown(data []byte) (e *entry, rest string, failed *source) {
	front, rest, err := schema.SplitFrontMatter(data)
	if err != nil {
		failed = &source{fault: err.Error()}
		if _, after, found := strings.Cut(err.Error(), "line "); found {
			failed.Line, _ = strconv.Atoi(strings.SplitN(after, ":", 2)[0]) // or else it is the first
		}
		return nil, "", failed
	}
	return newEntry(front), rest, nil
}
