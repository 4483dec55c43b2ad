package schema

import (
	"regexp"
	"strings"
)

// Loosen reads a value from a file as the person who wrote it meant it, where only one meaning is
// possible: a name in another case, a number in quotes, one item for a list. Check reports the rest.
func (t Type) Loosen(value any) any {
	switch v := value.(type) {
	case string:
		if t.Kind == Integer || t.Kind == Boolean {
			return Typed{strings.TrimSpace(v)}
		} else if t.Kind == Array && t.Elem.Kind == String && (t.Elem.Format != Text || t.Elem.Choices != nil) { // a command is no list of one word
			return Typed{v}
		}
	case []any:
		for i := 0; i < len(v) && t.Kind == Array; i++ {
			v[i] = t.Elem.Loosen(v[i])
		}
	case Object:
		if t.Kind == Array && t.Elem.Kind == Map {
			return []any{t.Elem.Loosen(v)}
		}
		for i, m := range v {
			if f, known := t.Field(Spelled(m.Name)); known {
				v[i] = Member{f.Name, f.Loosen(m.Value)}
			}
		}
	}
	return value
}

// Spelled gives a name or a choice its usual spelling.
func Spelled(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == ' ' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(word)))
}

// Culprit ends the message of a syntax error in YAML or TOML. It shows the line, and names what is hard to see in it.
func Culprit(data []byte, number int) string {
	lines := strings.Split(string(data), "\n")
	if number < 1 || number > len(lines) {
		return ""
	}
	line := strings.TrimSuffix(lines[number-1], "\r")
	said := "; the line is " + Quote(line)
	for _, trap := range [][2]string{
		{`[“”‘’]`, "it needs plain quotes for the curly ones"},
		{`\x{a0}`, "it has a no-break space"},
		{`^ *\t[^=]*$`, "it needs spaces for the tab"},
		{`^[^="']*(: .*: |[:\[,-] *\*)`, `text that starts with * or holds ": " needs quotes`},
	} {
		if regexp.MustCompile(trap[0]).MatchString(line) {
			return said + ", and " + trap[1]
		}
	}
	return said
}

var noBreakSpace = strings.NewReplacer("\u00a0", " ")

// PlainSpaces replaces the no-break spaces that a web page leaves in the parts of a file that match a pattern.
func PlainSpaces(data []byte, pattern string) []byte {
	if !strings.Contains(string(data), "\u00a0") {
		return data
	}
	return regexp.MustCompile(pattern).ReplaceAllFunc(data, func(part []byte) []byte { return []byte(noBreakSpace.Replace(string(part))) })
}
