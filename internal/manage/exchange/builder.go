package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

const notAnObject = "it is not a JSON object"

// builder makes an incoming record of another tool's object. An importer takes the fields that it knows. Those that it
// only peeks at, and all others, become the record's extra.
type builder struct {
	*incoming
	fields
	issues fault.Issues
}

func newBuilder(object schema.Object) *builder {
	return &builder{incoming: &incoming{}, fields: newFields(object)}
}

// parseObject reads one JSON object. Its error is worded as the reason for skipping a record.
func parseObject(data []byte) (schema.Object, error) {
	value, err := schema.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("it %w", err)
	}

	object, ok := value.(schema.Object)
	if !ok {
		return nil, errors.New(notAnObject)
	}
	return object, nil
}

// badFrontMatter stands for a Markdown file whose front matter could not be parsed.
func badFrontMatter(err error) *incoming {
	rec := unreadable(err.Error())

	// The YAML parser gives the line only in its message. Without one, the record is reported at its first line.
	_, after, _ := strings.Cut(err.Error(), "line ")
	number, _, _ := strings.Cut(after, ":")
	rec.Line, _ = strconv.Atoi(number)
	return rec
}

// startForeign begins a record of another tool.
func (b *builder) startForeign(kind, ref string) {
	b.kind = record.KindOf(kind)
	b.isForeign = true
	b.set(record.Ref, ref)
}

// set checks values, and gives those that are not blank to a field.
func (b *builder) set(f *record.Field, values ...string) {
	for _, value := range values {
		clean, err := f.Format.Clean(value)
		if err != nil {
			b.issues.Add(f.Name, "%v", err)
			continue
		}
		if !isBlank(clean) {
			b.add(f, clean)
		}
	}
}

// takeInto moves a field's text to one of Belay's fields.
func (b *builder) takeInto(f *record.Field, name string) { b.set(f, b.takeText(name)) }

// takeListInto moves a list to one of Belay's fields. If some items do not fit there, the whole list also stays.
func (b *builder) takeListInto(f *record.Field, name string) {
	allFit := len(b.peekObjects(name)) == 0
	for _, item := range b.peekList(name) {
		if _, err := f.Format.Clean(item); err != nil {
			allFit = false
			continue
		}
		b.set(f, item)
	}

	if allFit {
		b.take(name)
	}
}

// setTitleAndBody makes a title of the start of a text that may be long. More sections may follow it in the body.
func (b *builder) setTitleAndBody(s string, sections ...string) {
	title, body := text.Headline(s, record.TitleLength)
	b.set(record.Title, title)
	b.setBody(append([]string{body}, sections...)...)
}

func (b *builder) setBody(paragraphs ...string) {
	b.set(record.Body, strings.Join(slices.DeleteFunc(paragraphs, isBlank), "\n\n"))
}

// takeStatus translates a status. A word that differs from Belay's stays in extra. An unknown one gives the fallback,
// since it must not pass for ready work or for a rule in force.
func (b *builder) takeStatus(name string, table statusTable, fallback string) {
	word := b.peekWord(name)
	if word == "" {
		b.takeText(name)
		return
	}

	status, isKnown := table.translate(word)
	if !isKnown {
		status = fallback
	}
	b.set(record.Status, status)

	if word == status {
		b.take(name)
	} else if !isKnown {
		b.noteUnknown(name, b.peekText(name), status)
	}
}

// takePriority reads a number from 0 to 4, P0 to P4, or a word for one. A word stays in extra.
func (b *builder) takePriority(name string) {
	word := strings.TrimPrefix(b.peekWord(name), "p")
	word = strings.TrimSuffix(word, ".0")
	if word == "" {
		return
	}

	priority, isKnown := priorityOf(word)
	if !isKnown {
		b.noteUnknown(name, b.peekText(name), "priority 2")
		return
	}
	b.set(record.Priority, priority)
	if word == priority {
		b.take(name)
	}
}

func (b *builder) noteUnknown(name, value, readsAs string) {
	b.unknownValues = append(b.unknownValues, name+" "+schema.Quote(value)+", which reads as "+readsAs)
}

// link names other records, each plainly or as [[name]]. A link for which the record has no room becomes "related".
func (b *builder) link(f *record.Field, names ...string) {
	for _, name := range names {
		name = linkName(name)
		if name == "" || len(name) > schema.MaxWord {
			continue
		}

		own := b.kind.Field(f.Name)
		isFull := !f.Many && b.has(f)
		if own == nil || isFull {
			b.add(record.Related, name)
		} else {
			b.add(own, name)
		}
	}
}

// linkName returns the name in a wiki link like [[name|title]].
func linkName(link string) string {
	name, _, _ := strings.Cut(strings.Trim(link, "[] \t"), "|")
	return strings.TrimSpace(name)
}

// supersedes retires other notes, unless this one was never in force. Its status must be set.
func (b *builder) supersedes(names ...string) {
	status := b.valueOf(record.Status)
	isUndecided := status == record.Pending || status == record.Proposed
	wasRejected := cmp.Or(b.peekWord("status"), b.peekWord("outcome")) == "rejected"

	if isUndecided || wasRejected {
		b.link(record.Related, names...)
		return
	}
	b.link(record.Supersedes, names...)
}

// supersededBy gives the link to the newer notes, since Belay keeps it at that end.
func (b *builder) supersededBy(names ...string) {
	for _, name := range names {
		b.state(linkName(name), record.Supersedes, b.valueOf(record.Ref))
	}
}

// takeComments takes one comment or a list. Each is a text, or an object with an author, a time and a text.
func (b *builder) takeComments(name string) {
	value := b.take(name)
	items, isList := value.([]any)
	if !isList && value != nil {
		items = []any{value}
	}

	for _, item := range items {
		if s, ok := textOf(item); ok {
			b.set(record.Comments, s)
			continue
		}

		object, _ := item.(schema.Object) // anything else has no body
		comment, err := commentOf(newFields(object))
		if err != nil {
			b.issues.Add(name, "%v", err)
			continue
		}
		b.add(record.Quotes, comment.Quote())
	}
}

func commentOf(f fields) (record.Comment, error) {
	at, err := schema.Time.Clean(cmp.Or(f.peekText("at"), f.peekText("created_at")))
	if err != nil {
		return record.Comment{}, err
	}
	body := cmp.Or(f.takeText("body"), f.takeText("text"))
	if body == "" {
		return record.Comment{}, errors.New("holds one without a body")
	}

	comment := record.Comment{Author: f.peekText("author"), Body: body}
	comment.At, _ = time.Parse(time.RFC3339Nano, at) // it may have none
	return comment, nil
}

// finish returns the record, which is skipped if any issue was found.
func (b *builder) finish() *incoming {
	if !b.has(record.Title) && !b.issues.Has(record.Title.Name) {
		b.issues.Add(record.Title.Name, "is required")
	}
	b.keepRestAsExtra()

	b.ref = strings.Clone(b.valueOf(record.Ref)) // which would otherwise keep its whole line in memory
	b.skipReason = b.issues.String()
	return b.incoming
}

func (b *builder) keepRestAsExtra() {
	if len(b.rest) == 0 {
		return
	}

	data, err := schema.Marshal(b.rest)
	if err != nil || len(data) > schema.MaxText {
		b.issues.Add(record.Extra.Name, "the unknown fields are larger than the limit of %s", text.Size(schema.MaxText))
		return
	}
	b.add(record.Extra, string(data))
}
