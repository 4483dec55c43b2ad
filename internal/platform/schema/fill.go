package schema

import (
	"reflect"
	"time"
)

// Fill stores a checked value in target, which points to the Go type that t was derived from.
func (t Type) Fill(target, checked any) { t.fill(reflect.ValueOf(target).Elem(), checked) }

func (t Type) fill(target reflect.Value, checked any) {
	if checked == nil {
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}

	switch v := checked.(type) {
	case []any:
		t.fillList(target, v)
	case Object:
		t.fillObject(target, v)
	default:
		t.fillScalar(target, v)
	}
}

func (t Type) fillList(target reflect.Value, list []any) {
	target.Set(reflect.MakeSlice(target.Type(), len(list), len(list)))
	for i, item := range list {
		t.Elem.fill(target.Index(i), item)
	}
}

func (t Type) fillObject(target reflect.Value, object Object) {
	if t.Fields == nil {
		target.Set(reflect.ValueOf(object))
		return
	}

	for _, f := range t.Fields {
		value, given := object.Get(f.Name)
		if given && f.index != nil {
			f.fill(target.FieldByIndex(f.index), value)
		}
	}
}

func (t Type) fillScalar(target reflect.Value, value any) {
	if s, ok := value.(string); ok && t.Format == Duration {
		value, _ = time.ParseDuration(s) // it is clean, or empty for zero
	}
	target.Set(reflect.ValueOf(value).Convert(target.Type()))
}

// Given lists the fields that are set in a struct of the Go type that t was derived from.
func (t Type) Given(value any) []string {
	var names []string
	for _, f := range t.Fields {
		if !reflect.ValueOf(value).FieldByIndex(f.index).IsZero() {
			names = append(names, f.Name)
		}
	}
	return names
}

// IsEmptyList reports whether a field of such a struct is a list without items.
func (t Type) IsEmptyList(value any, name string) bool {
	f, ok := t.Field(name)
	return ok && f.Kind == Array && reflect.ValueOf(value).FieldByIndex(f.index).Len() == 0
}
