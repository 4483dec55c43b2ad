package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Decode reads TOML, as people save it, into a struct that schema.For can read.
func Decode[T any](data []byte, into *T, issues *fault.Issues) {
	decodeAs(schema.For[T](), data, into, issues)
}

// configType is derived once, since a server reads the settings for each call.
var configType = sync.OnceValue(schema.For[Config])

func decodeAs(t schema.Type, data []byte, into any, issues *fault.Issues) {
	data = text.Decode(data)
	if len(data) > schema.MaxText {
		issues.Add("", "it is larger than the limit of %s", text.Size(schema.MaxText))
		return
	}

	var table map[string]any
	if err := toml.Unmarshal(data, &table); err != nil {
		addSyntaxError(err, data, issues)
		return
	}

	loosened := t.Loosen(asJSON(table))
	checked := t.Check("", loosened, issues)
	t.Fill(into, checked)
}

func addSyntaxError(err error, data []byte, issues *fault.Issues) {
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		issues.Add("", "%v", err)
		return
	}

	line, _ := located.Position()
	issues.Add(fmt.Sprintf("line %d", line), "%v%s", err, schema.Culprit(data, line))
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
	default: // text, a date or a time
		return fmt.Sprint(v)
	}
}
