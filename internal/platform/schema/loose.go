package schema

import "strings"

// Loosen reads a value from a file as the person who wrote it meant it, where only one meaning is possible: a name in
// another case, a number in quotes, one item for a list. Check reports the rest. Lists and objects are changed in
// place.
func (t Type) Loosen(value any) any {
	switch v := value.(type) {
	case string:
		return t.loosenString(v)
	case []any:
		return t.loosenList(v)
	case Object:
		return t.loosenObject(v)
	default:
		return value
	}
}

func (t Type) loosenString(s string) any {
	if t.Kind == Integer || t.Kind == Boolean {
		return Typed{strings.TrimSpace(s)}
	}

	// A command is a list of prose, and "go test" is no command of one word.
	isListOfNames := t.Kind == Array && t.Elem.Kind == String && !t.Elem.isProse()
	if isListOfNames {
		return Typed{s}
	}
	return s
}

func (t Type) loosenList(list []any) any {
	if t.Kind != Array {
		return list
	}

	for i, item := range list {
		list[i] = t.Elem.Loosen(item)
	}
	return list
}

func (t Type) loosenObject(object Object) any {
	if t.Kind == Array && t.Elem.Kind == Map {
		return []any{t.Elem.Loosen(object)}
	}

	for i, m := range object {
		if field, known := t.Field(Spelled(m.Name)); known {
			object[i] = Member{Name: field.Name, Value: field.Loosen(m.Value)}
		}
	}
	return object
}

// Spelled gives a name or a choice its usual spelling: in lower case, with underscores between its words.
func Spelled(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == ' ' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(word)))
}
