package record

import (
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Values is checked input for some of a record's fields.
type Values []Value

// Value is input for one field. No values clear it.
type Value struct {
	Field  *Field
	Values []string
}

// Given returns input for the field. It leaves out empty values.
func (f *Field) Given(values ...string) Value {
	return Value{Field: f, Values: slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })}
}

// Portable passes the fields that go with a record when it is exported or moved.
func Portable(f *Field) bool {
	return Settable(f) || slices.Contains([]*Field{Author, Created, Updated, Quotes, Extra, Private, Source, Rule, StatusName, NeedsReview}, f)
}

// Snapshot returns the portable fields as they read now, the empty ones too.
func (r *Record) Snapshot() (values Values) {
	for _, f := range r.Kind.Fields {
		switch {
		case f == Author:
			values = append(values, f.Given(r.AuthorName()))
		case f == Created:
			values = append(values, f.Given(r.CreatedAt().UTC().Format(time.RFC3339Nano)))
		case f == Updated:
			values = append(values, f.Given(r.UpdatedAt().UTC().Format(time.RFC3339Nano)))
		case f == Source:
			values = append(values, f.Given(r.Provenance()))
		case f == Quotes:
			var quotes []string
			for _, c := range r.Comments() {
				quotes = append(quotes, c.Quote())
			}
			values = append(values, f.Given(quotes...))
		case Portable(f):
			values = append(values, f.Given(r.List(f)...))
		}
	}
	return values
}

// Settable passes the fields that a caller may write directly.
func Settable(f *Field) bool { return !f.Managed }

// Parse checks an object against the fields that pass the test.
func (k *Kind) Parse(path string, object schema.Object, test func(*Field) bool, issues *fault.Issues) Values {
	var values Values
	for _, m := range object {
		at := schema.Join(path, m.Name)
		value := Value{Field: k.Field(m.Name)}
		switch {
		case value.Field == nil:
			issues.Add(at, "%s", k.Schema(test).Unknown(m.Name))
		case !test(value.Field):
			issues.Add(at, "is kept by Belay and cannot be set")
		case slices.ContainsFunc(values, func(v Value) bool { return v.Field == value.Field }):
			issues.Add(at, "is given twice")
		default:
			described := k.describe(value.Field)
			if m.Value != nil {
				value.Values = flatten(described.Check(at, m.Value, issues))
			}
			if described.Required && len(value.Values) == 0 && !issues.Has(at) {
				issues.Add(at, "is empty")
			}
			values = append(values, value)
		}
	}
	return values
}

func flatten(checked any) (values []string) {
	switch v := checked.(type) {
	case nil:
	case []any:
		for _, item := range v {
			values = append(values, flatten(item)...)
		}
	default:
		if s := fmt.Sprint(v); s != "" {
			values = append(values, s)
		}
	}
	return values
}
