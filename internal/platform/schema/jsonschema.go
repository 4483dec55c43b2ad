package schema

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Document returns t as a JSON Schema that stands alone.
func (t Type) Document(title, description string) *jsonschema.Schema {
	s := t.JSON()
	s.Schema = "https://json-schema.org/draft/2020-12/schema"
	s.Title = title
	s.Description = description
	s.PatternProperties = map[string]*jsonschema.Schema{`^\` + SchemaKey + "$": {Type: string(String)}}
	return s
}

// JSON returns t in the plain subset of JSON Schema that every harness accepts: one type for each value, and no
// references or unions.
func (t Type) JSON() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: string(t.Kind)}
	for _, choice := range t.Choices {
		s.Enum = append(s.Enum, choice)
	}
	if t.Default != "" {
		s.Default, _ = json.Marshal(t.read(Typed{t.Default})) // a parsed value always encodes
	}

	switch t.Kind {
	case Integer:
		s.Minimum = asFloat(t.Min)
		s.Maximum = asFloat(t.Max)
	case Array:
		s.Items = t.Elem.JSON()
		s.MaxItems = t.Max
	}

	if t.Fields != nil {
		t.addProperties(s)
	}
	return s
}

func (t Type) addProperties(s *jsonschema.Schema) {
	s.Properties = map[string]*jsonschema.Schema{}
	s.PropertyOrder = t.Names()
	s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // which is written as false

	for _, f := range t.Fields {
		property := f.JSON()
		property.Description = f.Doc
		s.Properties[f.Name] = property
		if f.Required {
			s.Required = append(s.Required, f.Name)
		}
	}
}

func asFloat(n *int) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

// Short returns t with only what a model needs to call a tool. The rest would cost context in every session, and
// validation gives better advice than a client's own validator would.
func (t Type) Short() *jsonschema.Schema {
	t.Fields = slices.DeleteFunc(slices.Clone(t.Fields), func(f Field) bool { return f.Rare })

	s := t.JSON()
	s.AdditionalProperties = nil
	s.MaxItems = nil
	s.Minimum = nil
	s.Maximum = nil

	switch {
	case t.Opaque:
		s.Items = &jsonschema.Schema{Type: string(t.Elem.Kind)}
	case t.Kind == Array:
		s.Items = t.Elem.Short()
	}

	for _, f := range t.Fields {
		property := f.Short()
		property.Description = f.Doc
		s.Properties[f.Name] = property
	}
	return s
}
