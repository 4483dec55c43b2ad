package exchange

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

func readJSONL(c *action.Call, path string) ([]*source, error) {
	unknown := map[string]*record.Kind{}
	sources, err := readLines(c.Ctx, c.Workspace, path, func(line []byte) *source { return parseLine(line, unknown) })
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		c.Warn("the unknown field %s was kept under extra%s", schema.Quote(name), text.Suggest(name, unknown[name].Schema(importable).Names()))
	}
	return sources, err
}

// importable passes the fields that a line gives as they are.
func importable(f *record.Field) bool {
	return record.Portable(f) && !f.JSON || f == record.Home || f == record.Ended
}

// parseLine reads one record, and notes the fields that its kind does not have.
func parseLine(line []byte, unknown map[string]*record.Kind) *source {
	e, failed := parseEntry(line)
	if failed != nil {
		return failed
	}
	given := e.take("kind")
	name, _ := schema.Type{Kind: schema.String, Choices: record.OpenKind("").Choices()}.Check("kind", given, &e.issues).(string)
	if given == nil || given == "" {
		return &source{fault: "kind: is required"}
	} else if name == "" {
		return &source{fault: e.issues.String()}
	}
	e.kind = record.KindOf(name)
	if id := e.peek("id"); store.IsID(id) {
		e.id = e.text("id")
	}
	if private, _ := e.rest.Get("private"); private == false {
		e.take("private")
	}
	e.comments("comments")
	extra, _ := e.rest.Get("extra")
	kept, isObject := extra.(schema.Object)
	if isObject {
		e.take("extra")
	}
	if check, has := e.rest.Get(record.Rule.Name); has && e.kind.Family == record.Notes {
		data, _ := schema.Marshal(check) // it was parsed; promotion checks it
		e.take(record.Rule.Name)
		e.add(record.Rule, string(data))
	}
	var known schema.Object
	for _, m := range e.rest {
		if number, ok := m.Value.(json.Number); ok && m.Name == record.Ref.Name {
			m.Value = number.String()
		}
		if f := e.kind.Field(m.Name); f != nil && importable(f) {
			known = append(known, schema.Member{Name: m.Name, Value: f.Schema().Loosen(m.Value)})
		} else {
			kept, unknown[m.Name] = append(kept, m), e.kind
		}
	}
	e.rest, e.values = kept, append(e.values, e.kind.Parse("", known, importable, &e.issues)...)
	return e.done()
}

// lineOf spells a record as parseLine reads it. It leaves out links to what an export does not hold.
func lineOf(tx *store.Tx, r *record.Record) ([]byte, error) {
	line := schema.Object{{Name: "id", Value: r.ID}, {Name: "kind", Value: r.Kind.Name}}
	values := append(r.Snapshot(), record.Home.Given(r.Get(record.Home)), record.Ended.Given(r.Get(record.Ended)))
	for _, v := range values {
		if v.Field.Link {
			targets, err := exported(tx, v.Values)
			if v.Values = nil; err != nil {
				return nil, err
			}
			for _, item := range targets {
				v.Values = append(v.Values, item.ID)
			}
		}
		m := schema.Member{Name: v.Field.Name}
		switch {
		case len(v.Values) == 0, v.Field.JSON && !v.Field.Many && !json.Valid([]byte(v.Values[0])):
			continue
		case v.Field == record.Quotes:
			m = schema.Member{Name: record.Comments.Name, Value: r.Comments()}
		case v.Field.Many:
			m.Value = v.Values
		case v.Field.Kind != schema.String && json.Valid([]byte(v.Values[0])), v.Field.JSON:
			m.Value = json.RawMessage(v.Values[0])
		default:
			m.Value = v.Values[0]
		}
		line = append(line, m)
	}
	return schema.Marshal(line)
}

// exported returns the items of those ids that an export holds.
func exported(tx *store.Tx, ids []string) ([]record.Item, error) {
	items, err := tx.ItemsOf(ids)
	return slices.DeleteFunc(items, func(i record.Item) bool { return record.KindOf(i.Kind).Managed || i.Status == record.Gone }), err
}
