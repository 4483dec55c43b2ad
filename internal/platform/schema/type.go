// Package schema describes typed input. One description gives validation,
// command-line flags and JSON Schema.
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
	index []int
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

// For derives the type of a struct from its tags: `json` names a field, `doc`
// describes it, and `is` lists "required", "rare", "opaque", "stream", a Format, "min=N", "max=N" and
// "default=V". It panics on a tag that it cannot read.
func For[T any]() Type { return derive(reflect.TypeFor[T]()) }

func derive(t reflect.Type) Type {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return Type{Kind: String, Format: Duration}
	case t == reflect.TypeFor[Value]():
		return Type{Kind: Any}
	case t == reflect.TypeFor[Object]():
		return Type{Kind: Map}
	case t.Kind() == reflect.Pointer:
		return derive(t.Elem())
	case t.Kind() == reflect.Slice:
		return Type{Kind: Array, Elem: new(derive(t.Elem()))}
	case t.Kind() == reflect.Int:
		return Type{Kind: Integer}
	case t.Kind() == reflect.Bool:
		return Type{Kind: Boolean}
	case t.Kind() == reflect.String:
		if chooser, ok := reflect.Zero(t).Interface().(Chooser); ok {
			return Type{Kind: String, Choices: chooser.Choices()}
		}
		return Type{Kind: String}
	}
	visible := reflect.VisibleFields(t)
	object := Type{Kind: Map, Fields: make([]Field, 0, len(visible))}
	for _, sf := range visible {
		if sf.Anonymous || !sf.IsExported() || sf.Tag.Get("json") == "-" {
			continue
		}
		name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		f := Field{Name: name, Doc: sf.Tag.Get("doc"), Type: derive(sf.Type), index: sf.Index}
		for _, rule := range strings.Fields(sf.Tag.Get("is")) {
			if err := f.apply(rule); err != nil {
				panic(fmt.Sprintf("schema: %s.%s: %v", t, sf.Name, err))
			}
		}
		object.Fields = append(object.Fields, f)
	}
	return object
}

func (f *Field) apply(rule string) error {
	key, value, _ := strings.Cut(rule, "=")
	n, err := strconv.Atoi(value)
	switch key {
	case "min":
		f.Min = &n
		return err
	case "max":
		f.Max = &n
		return err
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
	default:
		format := Format(key)
		if format.limit() == 0 {
			return fmt.Errorf("unknown rule %q", rule)
		}
		if f.Kind == Array {
			f.Elem.Format = format
		} else {
			f.Format = format
		}
	}
	return nil
}
