package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

func newlineOf(file []byte) string {
	if bytes.Contains(file, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// spell writes a checked value as TOML, whose text, numbers and lists are spelled as JSON's.
func spell(value any) string {
	var parts []string
	switch v := value.(type) {
	case schema.Object:
		for _, m := range v {
			parts = append(parts, spell(m.Name)+" = "+spell(m.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, spell(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		data, _ := schema.Marshal(v) // it was parsed
		return string(data)
	}
}

// With gives a setting a value in a valid file, and keeps the rest.
func With(file []byte, table, name string, value any) ([]byte, error) {
	file = text.Decode(file)
	newline, setting := newlineOf(file), name+" = "+spell(value)
	literal := strings.ReplaceAll(setting, "$", "$$")
	var want map[string]any
	if err := toml.Unmarshal([]byte(setting), &want); err != nil {
		return nil, err
	}
	// The first of these spellings that reads back as wanted is right for the file.
	for _, edited := range [][]byte{
		file,
		regexp.MustCompile(`(?m)^([^#\n]*?)\b`+name+`\s*=\s*(\[[^=]*\]|"[^"\n]*"|\w+)`).ReplaceAll(file, []byte("${1}"+literal)),
		regexp.MustCompile(`(?m)^[ \t]*\[[ \t]*`+table+`[ \t]*\][^\r\n]*`).ReplaceAll(file, []byte("${0}"+newline+literal)),
		slices.Concat(file, []byte(newline+"["+table+"]"+newline+setting+newline)),
	} {
		var all map[string]any
		_, err := Parse(edited)
		if err == nil && toml.Unmarshal(edited, &all) == nil {
			if section, _ := all[table].(map[string]any); reflect.DeepEqual(section[name], want[name]) {
				return edited, nil
			}
		}
	}
	return nil, fmt.Errorf("set %s under [%s] by hand", setting, table)
}

// WithCheck appends a check, which is given as JSON, to a valid file.
func WithCheck(file []byte, comment string, check json.RawMessage) ([]byte, error) {
	fields, err := schema.ParseObject(check)
	if err != nil {
		return nil, err
	}
	table := "\n# " + text.Line(comment) + "\n[[check]]\n"
	for _, m := range fields {
		table += m.Name + " = " + spell(m.Value) + "\n"
	}
	file = text.Decode(file)
	file = append(file, strings.ReplaceAll(table, "\n", newlineOf(file))...)
	_, err = Parse(file)
	return file, err
}
