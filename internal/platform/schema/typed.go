package schema

import (
	"slices"
	"strings"
)

// Typed is a value as it was typed on a command line, once for each time its
// flag was given. It stands for whatever JSON its place in the input calls for.
type Typed []string

// read interprets typed words. What does not fit the type stays text, for
// Check to report along with the other faults.
func (t Type) read(words Typed) any {
	switch {
	case t.Kind == Array:
		list := []any{}
		for _, word := range words {
			list = append(list, t.Elem.readItems(word)...)
		}
		return list
	case t.Kind == Map:
		return readObject(words)
	case len(words) > 1:
		return words
	case t.Kind == Boolean && slices.Contains([]string{"true", "false"}, strings.ToLower(words[0])):
		return strings.EqualFold(words[0], "true")
	case t.Kind != String:
		if value, err := Parse([]byte(words[0])); err == nil {
			return value
		}
	}
	return words[0]
}

// readItems takes a JSON list, or items between commas.
func (t Type) readItems(word string) (items []any) {
	value, _ := Parse([]byte(word))
	if list, ok := value.([]any); ok {
		return list
	}
	if t.Kind == Map || t.Kind == String && t.Format == Text && t.Choices == nil { // prose has commas of its own
		return []any{Typed{word}}
	}
	depth, start := 0, 0
	for i, r := range word + "," {
		switch {
		case r == '{': // a glob's alternatives stay together
			depth++
		case r == '}':
			depth--
		case r == ',' && (depth <= 0 || i == len(word)):
			if item := word[start:i]; strings.TrimSpace(item) != "" {
				items = append(items, Typed{item})
			}
			start = i + 1
		}
	}
	return items
}

// readObject takes JSON objects and NAME=VALUE pairs.
func readObject(words Typed) any {
	object := Object{}
	for _, word := range words {
		if name, value, ok := strings.Cut(word, "="); ok && !strings.HasPrefix(strings.TrimSpace(word), "{") {
			object = append(object, Member{strings.TrimSpace(name), Typed{value}})
		} else if members, err := ParseObject([]byte(word)); err == nil {
			object = append(object, members...)
		} else {
			return word
		}
	}
	return object
}

// MarshalJSON reads words that no type claims as JSON if they are, and else as text.
func (words Typed) MarshalJSON() ([]byte, error) { return Marshal(Type{Kind: Any}.read(words[:1])) }
