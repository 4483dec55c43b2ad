package schema

import (
	"bytes"
	"encoding/json"
)

// Object is a JSON object that has not been checked yet. Its values are strings, json.Numbers, bools, nil, []any and
// Objects. Unlike a map it keeps the order of its members, and those given twice.
type Object []Member

// Member is a name and its value.
type Member struct {
	Name  string
	Value any
}

// Get returns a member's value.
func (o Object) Get(name string) (any, bool) {
	for _, m := range o {
		if m.Name == name {
			return m.Value, true
		}
	}
	return nil, false
}

// Without returns a copy of o that lacks the named member.
func (o Object) Without(name string) Object {
	rest := make(Object, 0, len(o))
	for _, m := range o {
		if m.Name != name {
			rest = append(rest, m)
		}
	}
	return rest
}

// With returns a copy of o with the named member set.
func (o Object) With(name string, value any) Object {
	return append(o.Without(name), Member{Name: name, Value: value})
}

// MarshalJSON writes the members in order.
func (o Object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, m := range o {
		name, err := Marshal(m.Name)
		if err != nil {
			return nil, err
		}
		value, err := Marshal(m.Value)
		if err != nil {
			return nil, err
		}

		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, name...)
		out = append(out, ':')
		out = append(out, value...)
	}
	return append(out, '}'), nil
}

// Marshal is json.Marshal without the escapes meant for HTML.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}

// TextOf returns a parsed value that is text, or "".
func TextOf(value any) string {
	switch v := value.(type) {
	case string:
		return v
	case Typed:
		return v[0]
	default:
		return ""
	}
}
