package record

import "github.com/belay-dev/belay/internal/platform/schema"

// Field is a part of a record. Its Type describes one value.
type Field struct {
	Name string
	Doc  string
	schema.Type

	Many       bool // a set of values
	Repeats    bool // a set that keeps equal values apart
	Structural bool // never free text, so it stands in an op's header
	Managed    bool // written only by the actions that own it
	Internal   bool // not shown among the record's fields
	JSON       bool // its values are JSON documents
	Required   bool

	Link    bool   // its values are ids of records
	Target  Family // which a link points to; any if empty
	Acyclic bool
}

// TitleLength bounds a title that Belay makes from longer text.
const TitleLength = 200

// The types of the fields.
var (
	word      = schema.Type{Kind: schema.String, Format: schema.Word}
	line      = schema.Type{Kind: schema.String, Format: schema.Line}
	prose     = schema.Type{Kind: schema.String}
	pattern   = schema.Type{Kind: schema.String, Format: schema.Pattern}
	timestamp = schema.Type{Kind: schema.String, Format: schema.Time}
	duration  = schema.Type{Kind: schema.String, Format: schema.Duration}
	number    = schema.Type{Kind: schema.Integer, Min: new(0)}
	boolean   = schema.Type{Kind: schema.Boolean}
	priority  = schema.Type{Kind: schema.Integer, Min: new(0), Max: new(4), Default: "2"}
)

// link completes a field whose values are ids of records.
func link(f Field) *Field {
	f.Type = word
	f.Link = true
	f.Structural = true
	return &f
}

// Schema describes the field as input.
func (f *Field) Schema() schema.Field {
	t := f.Type
	if f.Many {
		t = schema.Type{Kind: schema.Array, Elem: &f.Type}
	}
	return schema.Field{Name: f.Name, Doc: f.Doc, Type: t, Required: f.Required}
}
