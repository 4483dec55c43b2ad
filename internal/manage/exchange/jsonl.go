package exchange

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// unknownFields holds the names that lines have and their kinds do not, each with the last such kind.
type unknownFields map[string]*record.Kind

func readJSONL(ctx context.Context, r reader, path string) ([]*incoming, error) {
	unknown := unknownFields{}
	records, err := r.readLines(ctx, path, func(line []byte) *incoming { return parseLine(line, unknown) })
	if err != nil {
		return nil, err
	}

	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		suggestion := text.Suggest(name, unknown[name].Schema(isImportable).Names())
		r.console.Warn("the unknown field %s was kept under extra%s", schema.Quote(name), suggestion)
	}
	return records, nil
}

// isImportable passes the fields that a line gives as they are.
func isImportable(f *record.Field) bool {
	return (record.Portable(f) && !f.JSON) || f == record.Home || f == record.Ended
}

// parseLine reads one record in Belay's own JSONL, and notes the fields that its kind does not have.
func parseLine(line []byte, unknown unknownFields) *incoming {
	object, err := parseObject(line)
	if err != nil {
		return unreadable(err.Error())
	}
	b := newBuilder(object)

	b.kind, err = parseKind(b.take("kind"))
	if err != nil {
		return unreadable(err.Error())
	}
	if store.IsID(b.peekText("id")) { // another tool's id is an unknown field
		b.id = b.takeText("id")
	}
	if b.peek("private") == false {
		b.take("private")
	}
	b.takeComments("comments")
	takeCheck(b)

	extra, hasExtra := b.peek("extra").(schema.Object)
	if hasExtra {
		b.take("extra")
	}

	known := make(schema.Object, 0, len(b.rest))
	threadAt := -1 // in extra
	for _, member := range b.rest {
		f := b.kind.Field(member.Name)
		switch {
		case f == record.Conversation:
			threadAt = len(extra)
			extra = append(extra, member)
		case f == nil || !isImportable(f):
			extra = append(extra, member)
			unknown[member.Name] = b.kind
		default:
			known = append(known, loosened(f, member.Value))
		}
	}

	b.values = append(b.values, b.kind.Parse("", known, isImportable, &b.issues)...)
	b.rest = extra
	if threadAt >= 0 {
		takeThread(b, threadAt)
	}
	return b.finish()
}

// loosened returns a line's value in the type of its field, if it has a plain meaning there.
func loosened(f *record.Field, value any) schema.Member {
	isName := f == record.Ref || f == record.Conversation
	if number, ok := value.(json.Number); ok && isName {
		value = number.String()
	}
	return schema.Member{Name: f.Name, Value: f.Schema().Loosen(value)}
}

// takeThread takes the thread from its place in the rest. One that is no name, such as another tool's object, stays.
func takeThread(b *builder, at int) {
	var issues fault.Issues
	given := schema.Object{loosened(record.Conversation, b.rest[at].Value)}
	thread := b.kind.Parse("", given, isImportable, &issues)
	if len(issues) > 0 {
		return
	}

	data, _ := schema.Marshal(b.rest) // it was parsed from JSON
	b.extraWithThread = string(data)
	b.values = append(b.values, thread...)
	b.rest = slices.Delete(b.rest, at, at+1)
}

var kindType = sync.OnceValue(schema.For[record.OpenKind])

func parseKind(given any) (*record.Kind, error) {
	if given == nil || given == "" {
		return nil, errors.New("kind: is required")
	}

	var issues fault.Issues
	name, _ := kindType().Check("kind", given, &issues).(string)
	if name == "" {
		return nil, errors.New(cmp.Or(issues.String(), "kind: is required"))
	}
	return record.KindOf(name), nil
}

// takeCheck takes the check that a note proposes, as it is. It is validated when the note is promoted.
func takeCheck(b *builder) {
	check, has := b.rest.Get(record.Rule.Name)
	if !has || b.kind.Family != record.Notes {
		return
	}

	data, _ := schema.Marshal(check) // it was parsed from JSON
	b.take(record.Rule.Name)
	b.add(record.Rule, string(data))
}

// writeJSONL writes a line for each record that an export holds, and returns their number.
func writeJSONL(console *workspace.Console, tx *store.Tx, to io.Writer, withPrivate bool) (int, error) {
	w := bufio.NewWriter(to)
	count := 0
	err := eachExportable(console, tx, withPrivate, func(r *record.Record) error {
		line, err := formatLine(tx, r)
		if err != nil {
			return err
		}
		count++
		_, err = w.Write(append(line, '\n'))
		return err
	})
	if err != nil {
		return 0, err
	}
	return count, w.Flush()
}

// formatLine spells a record as parseLine reads it. It leaves out links to what an export does not hold.
func formatLine(tx *store.Tx, r *record.Record) ([]byte, error) {
	line := schema.Object{{Name: "id", Value: r.ID}, {Name: "kind", Value: r.Kind.Name}}

	values := append(r.Snapshot(), record.Home.Given(r.Get(record.Home)), record.Ended.Given(r.Get(record.Ended)))
	for _, v := range values {
		if v.Field.Link {
			targets, err := exportableItems(tx, v.Values)
			if err != nil {
				return nil, err
			}
			v.Values = nil
			for _, target := range targets {
				v.Values = append(v.Values, target.ID)
			}
		}

		if member, ok := memberOf(r, v); ok {
			line = append(line, member)
		}
	}
	return schema.Marshal(line)
}

// memberOf spells one of a record's values, unless it is empty or is damaged JSON.
func memberOf(r *record.Record, v record.Value) (schema.Member, bool) {
	if len(v.Values) == 0 {
		return schema.Member{}, false
	}
	f := v.Field
	if f == record.Quotes {
		return schema.Member{Name: record.Comments.Name, Value: r.Comments()}, true
	}
	if f.Many {
		return schema.Member{Name: f.Name, Value: v.Values}, true
	}

	value := v.Values[0]
	isText := f.Kind == schema.String && !f.JSON
	switch {
	case !isText && json.Valid([]byte(value)):
		return schema.Member{Name: f.Name, Value: json.RawMessage(value)}, true
	case f.JSON:
		return schema.Member{}, false
	default:
		return schema.Member{Name: f.Name, Value: value}, true
	}
}

// checkIsJSONLExport objects to replacing a file that does not begin as formatLine begins a line.
func checkIsJSONLExport(file io.Reader) error {
	head, _ := io.ReadAll(io.LimitReader(file, 1024)) // what cannot be read is no export
	rest, startsWithID := bytes.CutPrefix(head, []byte(`{"id":"`))
	id, _, _ := bytes.Cut(rest, []byte(`"`))

	if !startsWithID || !store.IsID(string(id)) {
		return errors.New("is no such export")
	}
	return nil
}
