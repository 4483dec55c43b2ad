package schema

import "strings"

// Typed is a value as it was typed on a command line, once for each time its flag was given. It stands for whatever
// JSON its place in the input calls for.
type Typed []string

// MarshalJSON reads words that no type claims as JSON if they are, and else as text.
func (words Typed) MarshalJSON() ([]byte, error) {
	return Marshal(Type{Kind: Any}.readWord(words[0]))
}

// read interprets typed words. What does not fit the type stays as it is, for Check to report along with the other
// faults.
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
	default:
		return t.readWord(words[0])
	}
}

// readWord interprets the one word of a value that is neither a list nor an object.
func (t Type) readWord(word string) any {
	if t.Kind == String {
		return word
	}
	if t.Kind == Boolean {
		switch strings.ToLower(word) {
		case "true":
			return true
		case "false":
			return false
		}
	}

	value, err := Parse([]byte(word))
	if err != nil {
		return word
	}
	return value
}

// readItems takes a JSON list, or items between commas. t is the type of one item.
func (t Type) readItems(word string) []any {
	value, _ := Parse([]byte(word)) // most words are not JSON
	if list, ok := value.([]any); ok {
		return list
	}
	if t.Kind == Map || t.isProse() { // these have commas of their own
		return []any{Typed{word}}
	}

	var items []any
	for _, item := range splitAtCommas(word) {
		if strings.TrimSpace(item) != "" {
			items = append(items, Typed{item})
		}
	}
	return items
}

// splitAtCommas keeps a glob's {a,b} together.
func splitAtCommas(word string) []string {
	var (
		parts        []string
		depth, start int
	)
	for i, r := range word {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && depth <= 0:
			parts = append(parts, word[start:i])
			start = i + 1
		}
	}
	return append(parts, word[start:])
}

// readObject takes JSON objects and NAME=VALUE pairs. If a word is neither, it returns that word.
func readObject(words Typed) any {
	object := Object{}
	for _, word := range words {
		name, value, isPair := strings.Cut(word, "=")
		isJSON := strings.HasPrefix(strings.TrimSpace(word), "{")
		if isPair && !isJSON {
			object = append(object, Member{Name: strings.TrimSpace(name), Value: Typed{value}})
			continue
		}

		members, err := ParseObject([]byte(word))
		if err != nil {
			return word
		}
		object = append(object, members...)
	}
	return object
}
