// Package schema describes typed input. One description gives validation, command-line flags and JSON Schema.
//
// Input takes three steps. Parse or Read turns bytes into plain values, Type.Check validates those and gives them
// their usual spelling, and Type.Fill stores them in the struct from which For derived the type.
package schema

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Kind is a JSON type.
type Kind string

// The kinds.
const (
	String  Kind = "string"
	Integer Kind = "integer"
	Boolean Kind = "boolean"
	Array   Kind = "array"
	Map     Kind = "object"
	Any     Kind = ""
)

// Value is any JSON value, as its text.
type Value string

// MaxItems is the most items in a list that sets no limit of its own.
const MaxItems = 1000

// Type describes a value.
type Type struct {
	Kind     Kind
	Format   Format   // of a string
	Choices  []string // of a string, if it is one of a few
	Min, Max *int     // an integer's value; Max also bounds a list's length
	Default  string   // spelled as on the command line
	Elem     *Type    // of a list
	Stream   bool     // text of several lines, which a command line gives as a file
	Opaque   bool     // a list whose items a short schema does not spell out
	Fields   []Field  // of an object; without any, it takes every field
}

// Field is a named part of an object.
type Field struct {
	Name     string
	Doc      string
	Required bool
	Rare     bool // a short schema leaves it out
	Type

	index []int // its place in the Go struct, if it was derived from one
}

// Chooser is a string type that is one of a few values.
type Chooser interface {
	Choices() []string
}

// Field returns the field with the given name.
func (t Type) Field(name string) (Field, bool) {
	for _, f := range t.Fields {
		if f.Name == name {
			return f, true
		}
	}
	return Field{}, false
}

// Names lists the fields' names.
func (t Type) Names() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// isProse reports whether the type is free text, whose commas and spaces are its own.
func (t Type) isProse() bool {
	return t.Kind == String && t.Format == Text && t.Choices == nil
}

// For derives the type of a struct from its tags: `json` names a field, `doc` describes it, and `is` lists
// "required", "rare", "opaque", "stream", a Format, "min=N", "max=N" and "default=V". It panics on a tag that it
// cannot read.
func For[T any]() Type { return derive(reflect.TypeFor[T]()) }

// Of is For for a type that is known only at run time.
func Of(t reflect.Type) Type { return derive(t) }

func derive(t reflect.Type) Type {
	switch t {
	case reflect.TypeFor[time.Duration]():
		return Type{Kind: String, Format: Duration}
	case reflect.TypeFor[Value]():
		return Type{Kind: Any}
	case reflect.TypeFor[Object]():
		return Type{Kind: Map}
	}

	switch t.Kind() {
	case reflect.Pointer:
		return derive(t.Elem())
	case reflect.Slice:
		return Type{Kind: Array, Elem: new(derive(t.Elem()))}
	case reflect.Int:
		return Type{Kind: Integer}
	case reflect.Bool:
		return Type{Kind: Boolean}
	case reflect.String:
		if chooser, ok := reflect.Zero(t).Interface().(Chooser); ok {
			return Type{Kind: String, Choices: chooser.Choices()}
		}
		return Type{Kind: String}
	default:
		return deriveStruct(t)
	}
}

func deriveStruct(t reflect.Type) Type {
	visible := visibleFields(t)
	fields := make([]Field, 0, len(visible))
	for _, source := range visible {
		jsonTag := source.Tag.Get("json")
		if source.Anonymous || !source.IsExported() || jsonTag == "-" {
			continue
		}

		name, _, _ := strings.Cut(jsonTag, ",")
		field := Field{Name: name, Doc: source.Tag.Get("doc"), Type: derive(source.Type), index: source.Index}
		for rule := range strings.FieldsSeq(source.Tag.Get("is")) {
			if err := field.apply(rule); err != nil {
				panic(fmt.Sprintf("schema: %s.%s: %v", t, source.Name, err))
			}
		}
		fields = append(fields, field)
	}
	return Type{Kind: Map, Fields: fields}
}

// visibleFields spares a struct that embeds none the maps of reflect.VisibleFields. Every call derives the settings.
func visibleFields(t reflect.Type) []reflect.StructField {
	fields := make([]reflect.StructField, t.NumField())
	for i := range fields {
		fields[i] = t.Field(i)
		if fields[i].Anonymous {
			return reflect.VisibleFields(t)
		}
	}
	return fields
}

// apply takes one word of an `is` tag into the field.
func (f *Field) apply(rule string) error {
	var err error
	key, value, _ := strings.Cut(rule, "=")
	switch key {
	case "required":
		f.Required = true
	case "rare":
		f.Rare = true
	case "stream":
		f.Stream = true
	case "opaque":
		f.Opaque = true
	case "default":
		f.Default = value
	case "min":
		f.bounded().Min, err = parseBound(value)
	case "max":
		f.bounded().Max, err = parseBound(value)
	default:
		err = f.setFormat(Format(key))
	}
	return err
}

// bounded returns the type that min and max are about: the field's own, but the items of a list of numbers.
func (f *Field) bounded() *Type {
	if f.Kind == Array && f.Elem.Kind == Integer {
		return f.Elem
	}
	return &f.Type
}

func parseBound(value string) (*int, error) {
	bound, err := strconv.Atoi(value)
	if err != nil {
		return nil, err
	}
	return &bound, nil
}

// setFormat sets the format of a string, or of a list's items.
func (f *Field) setFormat(format Format) error {
	if format.Limit() == 0 {
		return fmt.Errorf("unknown rule %q", format)
	}

	if f.Kind == Array {
		f.Elem.Format = format
	} else {
		f.Format = format
	}
	return nil
}
