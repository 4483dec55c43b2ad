package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// WithProject puts a project's id at the top of a file that names none. An empty file also gets a guide to the
// settings.
func WithProject(file []byte, project string) []byte {
	file = text.Decode(file)

	head := fmt.Sprintf("# Belay's settings for this project. Commit this file.\nproject = %q\n", project)
	if len(file) == 0 {
		head += guide
	}
	return splice(file, span{}, head)
}

// WithCheck appends a check, which is given as JSON, to a valid file. If the result is not valid, it is returned
// along with the error, so that it can still be shown.
func WithCheck(file []byte, comment string, check json.RawMessage) ([]byte, error) {
	return withCheck(file, comment, check, "")
}

// WithSuggestedCheck is WithCheck for one that is commented out.
func WithSuggestedCheck(file []byte, comment string, check json.RawMessage) ([]byte, error) {
	return withCheck(file, comment, check, "# ")
}

func withCheck(file []byte, comment string, check json.RawMessage, margin string) ([]byte, error) {
	fields, err := schema.ParseObject(check)
	if err != nil {
		return nil, err
	}

	table := "\n# " + text.Line(comment) + "\n" + margin + "[[check]]\n"
	for _, field := range fields {
		table += margin + field.Name + " = " + asTOML(field.Value) + "\n"
	}

	file = text.Decode(file)
	edited := splice(file, emptyAt(len(file)), table)
	_, err = Parse(edited)
	return edited, err
}

// With gives a setting a value in a valid file. The file's comments and layout stay as they are.
func With(file []byte, table, name string, value any) ([]byte, error) {
	spelled := asTOML(value)
	edited := set(text.Decode(file), table, name, spelled)

	// For one, nothing can be added to a table that is written inline or with dotted keys.
	if _, err := Parse(edited); err != nil {
		return nil, fmt.Errorf("set %s = %s under [%s] by hand", name, spelled, table)
	}
	return edited, nil
}

// set replaces a setting's value, or else adds the setting to its table, or else adds the table.
func set(file []byte, table, name, value string) []byte {
	places := locate(file)

	if old, ok := places.values[schema.Join(table, name)]; ok {
		if meanTheSame(string(file[old.start:old.end]), value) {
			return file
		}
		return splice(file, old, value)
	}

	setting := name + " = " + value
	if headerEnd, ok := places.headerEnds[table]; ok {
		return splice(file, emptyAt(headerEnd), "\n"+setting)
	}
	return splice(file, emptyAt(len(file)), "\n["+table+"]\n"+setting+"\n")
}

// meanTheSame compares two values as TOML reads them, however they are spelled.
func meanTheSame(a, b string) bool {
	var values struct{ A, B any }
	if err := toml.Unmarshal([]byte("A = "+a+"\nB = "+b), &values); err != nil {
		return false
	}
	return reflect.DeepEqual(values.A, values.B)
}

// asTOML writes a checked value as TOML, whose text, numbers and lists are spelled as JSON's.
func asTOML(value any) string {
	var parts []string
	switch v := value.(type) {
	case schema.Object:
		for _, m := range v {
			parts = append(parts, asTOML(m.Name)+" = "+asTOML(m.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, asTOML(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		data, _ := schema.Marshal(v) // a parsed value always encodes
		return string(data)
	}
}

// span is a range of a file's bytes.
type span struct{ start, end int }

func emptyAt(offset int) span { return span{start: offset, end: offset} }

// splice puts text, with the file's own line endings, in place of a span.
func splice(file []byte, old span, text string) []byte {
	if bytes.Contains(file, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return slices.Concat(file[:old.start], []byte(text), file[old.end:])
}

// places says where things are in a file. Its keys are dotted paths in their usual spelling, like "gate.keep".
type places struct {
	values     map[string]span
	headerEnds map[string]int // where the line with a table's [header] ends
}

// locate finds the values and tables of a file, as far as it parses.
func locate(file []byte) places {
	found := places{values: map[string]span{}, headerEnds: map[string]int{}}

	var parser unstable.Parser
	parser.Reset(file)
	table := ""
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			found.addValue(file, table, node)
			continue
		}

		header, keyEnd := keyOf("", node)
		found.headerEnds[header] = lineEnd(file, keyEnd)
		table = header
	}
	return found
}

// addValue records the value of a key-value pair and, if that is an inline table, the values in it.
func (p places) addValue(file []byte, table string, pair *unstable.Node) {
	path, keyEnd := keyOf(table, pair)

	// The parser gives no range for a list, so the value is found as what follows the key in the pair.
	end := endOf(pair)
	value := bytes.TrimLeft(file[keyEnd:end], " \t=")
	p.values[path] = span{start: end - len(value), end: end}

	if pair.Value().Kind == unstable.InlineTable {
		members := pair.Value().Children()
		for members.Next() {
			p.addValue(file, path, members.Node())
		}
	}
}

// keyOf returns the path of a pair or a header inside a table, and the offset at which its key ends.
func keyOf(table string, node *unstable.Node) (path string, end int) {
	path = table
	parts := node.Key()
	for parts.Next() {
		path = schema.Join(path, schema.Spelled(string(parts.Node().Data)))
		end = endOf(parts.Node())
	}
	return path, end
}

func endOf(node *unstable.Node) int { return int(node.Raw.Offset + node.Raw.Length) }

// lineEnd returns the offset of the first line break at or after an offset, or else the file's end.
func lineEnd(file []byte, offset int) int {
	length := bytes.IndexAny(file[offset:], "\r\n")
	if length < 0 {
		return len(file)
	}
	return offset + length
}
