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
	filled := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })
	return Value{Field: f, Values: filled}
}

// Settable passes the fields that a caller may write directly.
func Settable(f *Field) bool { return !f.Managed }

// Portable passes the fields that go with a record when it is exported or moved.
func Portable(f *Field) bool {
	switch f {
	case Author, Created, Updated, Quotes, Extra, Private, Source, Rule, StatusName, NeedsReview:
		return true
	default:
		return Settable(f)
	}
}

// Snapshot returns the portable fields as they read now, the empty ones too.
func (r *Record) Snapshot() Values {
	var values Values
	for _, f := range r.Kind.Fields {
		if Portable(f) {
			values = append(values, f.Given(r.portableValues(f)...))
		}
	}
	return values
}

// portableValues spells out what otherwise follows from the record's ops, since those do not go with it.
func (r *Record) portableValues(f *Field) []string {
	switch f {
	case Author:
		return []string{r.AuthorName()}
	case Created:
		return []string{r.CreatedAt().UTC().Format(time.RFC3339Nano)}
	case Updated:
		return []string{r.UpdatedAt().UTC().Format(time.RFC3339Nano)}
	case Source:
		return []string{r.Provenance()}
	case Quotes:
		var quotes []string
		for _, c := range r.Comments() {
			quotes = append(quotes, c.Quote())
		}
		return quotes
	default:
		return r.List(f)
	}
}

// Parse checks an object against the fields that pass the test.
func (k *Kind) Parse(path string, object schema.Object, test func(*Field) bool, issues *fault.Issues) Values {
	values := slices.Grow(Values(nil), len(object))
	for _, member := range object {
		at := schema.Join(path, member.Name)
		f := k.Field(member.Name)
		switch {
		case f == nil:
			issues.Add(at, "%s", k.Schema(test).Unknown(member.Name))
		case !test(f):
			issues.Add(at, "is kept by Belay and cannot be set")
		case values.has(f):
			issues.Add(at, "is given twice")
		default:
			values = append(values, k.parseValue(at, f, member.Value, issues))
		}
	}
	return values
}

func (values Values) has(f *Field) bool {
	return slices.ContainsFunc(values, func(v Value) bool { return v.Field == f })
}

// parseValue checks what was given for one field. Nil clears it.
func (k *Kind) parseValue(at string, f *Field, given any, issues *fault.Issues) Value {
	described := k.describe(f)
	value := Value{Field: f}
	if given != nil {
		value.Values = flatten(described.Check(at, given, issues))
	}

	if described.Required && len(value.Values) == 0 && !issues.Has(at) {
		issues.Add(at, "is empty")
	}
	return value
}

// flatten spells a checked value, or each item of a list, and leaves out the empty ones.
func flatten(checked any) []string {
	if checked == nil {
		return nil
	}

	if items, isList := checked.([]any); isList {
		var values []string
		for _, item := range items {
			values = append(values, flatten(item)...)
		}
		return values
	}

	value, isText := checked.(string)
	if !isText {
		value = fmt.Sprint(checked)
	}
	if value == "" {
		return nil
	}
	return []string{value}
}
