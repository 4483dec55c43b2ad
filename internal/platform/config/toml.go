package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Decode reads TOML, as people save it, into a struct that schema.For can read.
func Decode[T any](data []byte, into *T, issues *fault.Issues) {
	if data = text.Decode(data); len(data) > schema.MaxText {
		issues.Add("", "it is larger than the limit of %s", text.Size(schema.MaxText))
		return
	}
	var table map[string]any
	err := toml.Unmarshal(data, &table)
	if err != nil { // a valid file's strings stay as they are
		table, data = nil, schema.PlainSpaces(data, `(?m)^[\w.\x{a0} \t-]*(=[\x{a0} ]*)?|\x{a0}+\r?$`)
		err = toml.Unmarshal(data, &table)
	}
	switch syntax, hasLine := errors.AsType[*toml.DecodeError](err); {
	case hasLine:
		line, _ := syntax.Position()
		issues.Add(fmt.Sprint("line ", line), "%v%s", err, schema.Culprit(data, line))
	case err != nil:
		issues.Add("", "%v", err)
	default:
		t := schema.For[T]()
		t.Fill(into, t.Check("", t.Loosen(asJSON(table)), issues))
	}
}

// asJSON turns a TOML value into the form that schema checks.
func asJSON(value any) any {
	switch v := value.(type) {
	case map[string]any:
		object := schema.Object{}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			object = append(object, schema.Member{Name: name, Value: asJSON(v[name])})
		}
		return object
	case []any:
		for i := range v {
			v[i] = asJSON(v[i])
		}
		return v
	case int64, float64:
		return json.Number(fmt.Sprint(v))
	case bool:
		return v
	default:
		return fmt.Sprint(v)
	}
}
