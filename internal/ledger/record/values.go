package record

import (
	"fmt"
	"slices"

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

// Settable passes the fields that a caller may write directly.
func Settable(f *Field) bool { return !f.Managed }

// Parse checks an object against the fields that pass the test.
func (k *Kind) Parse(path string, object schema.Object, test func(*Field) bool, issues *fault.Issues) Values {
	t := k.Schema(test)
	var values Values
	for _, m := range object {
		at := schema.Join(path, m.Name)
		described, ok := t.Field(m.Name)
		value := Value{Field: k.Field(m.Name)}
		switch {
		case !ok && value.Field != nil:
			issues.Add(at, "is kept by Belay and cannot be set")
		case !ok:
			issues.Add(at, "%s", t.Unknown(m.Name))
		case slices.ContainsFunc(values, func(v Value) bool { return v.Field == value.Field }):
			issues.Add(at, "is given twice")
		default:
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
