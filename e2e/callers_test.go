package e2e

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// checkGenerated checks a file against the code, or rewrites it for make generate.
func checkGenerated(t *testing.T, name, content string) {
	t.Helper()
	if os.Getenv("BELAY_GENERATE") != "" && !t.Failed() {
		check(t, os.WriteFile(name, []byte(content), 0o666))
		return
	}

	old, _ := os.ReadFile(name) // a missing one differs too
	if string(old) != content {
		t.Errorf("%s is not what the code gives; `make generate` rewrites it", name)
	}
}

// walk visits each field of a type, however deep.
func walk(path string, of schema.Type, visit func(path string, f schema.Field)) {
	for _, f := range cmp.Or(of.Elem, &of).Fields {
		visit(schema.Join(path, f.Name), f)
		walk(schema.Join(path, f.Name), f.Type, visit)
	}
}

func kindOf(f schema.Field) string {
	if f.Elem != nil {
		return "list of " + cmp.Or(string(f.Elem.Kind), "any")
	}
	return cmp.Or(string(f.Kind), "any")
}

// promise is what a caller may rely on about a field.
type promise struct {
	Kind     string        `json:"kind,omitempty"`
	Format   schema.Format `json:"format,omitempty"`
	Default  string        `json:"default,omitempty"`
	Choices  []string      `json:"choices,omitempty"`
	Min      *int          `json:"min,omitempty"`
	Max      *int          `json:"max,omitempty"`
	Required bool          `json:"required,omitempty"`
}

// isKeptBy lets a field take more than it did, and nothing else change.
func (was promise) isKeptBy(now promise) bool {
	dropped := func(choice string) bool { return !slices.Contains(now.Choices, choice) }
	return now.Kind == was.Kind && now.Format == was.Format &&
		(was.Required || !now.Required && now.Default == was.Default) &&
		(now.Choices == nil || was.Choices != nil && !slices.ContainsFunc(was.Choices, dropped)) &&
		(now.Min == nil || was.Min != nil && *now.Min <= *was.Min) &&
		(now.Max == nil || was.Max != nil && *now.Max >= *was.Max)
}

// promises are named as in "task.add title", "task.add --priority" and "task.add replies .id".
type promises map[string]promise

func currentPromises() promises {
	all := promises{}
	for _, a := range app.New().Actions {
		for i := range len(a.Args) + 1 {
			all[strings.Join(append([]string{a.Name}, a.Args[:i]...), " ")] = promise{}
		}
		if a.OverHTTP {
			all[a.Name+" is served"] = promise{}
		}
		walk("", a.Input(), func(path string, f schema.Field) {
			item := cmp.Or(f.Elem, &f.Type)
			all[a.Name+" --"+path] = promise{kindOf(f), item.Format, f.Default, item.Choices, f.Min, f.Max, f.Required}
		})
		all.addReply(a.Name+" replies ", a.Output)
	}
	return all
}

// addReply adds the innermost values of a type, as encoding/json writes it.
func (all promises) addReply(path string, t reflect.Type, within ...reflect.Type) {
	kind := t.Kind()
	switch {
	case kind == reflect.Pointer:
		all.addReply(path, t.Elem(), within...)
	case kind == reflect.Interface || slices.Contains(within, t) || t.Implements(reflect.TypeFor[json.Marshaler]()):
		all[path] = promise{}
	case kind == reflect.Slice:
		all.addReply(path+"[]", t.Elem(), within...)
	case kind == reflect.Map:
		all.addReply(path+".*", t.Elem(), within...)
	case kind == reflect.Struct:
		for f := range t.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if f.Anonymous && name == "" {
				all.addReply(path, f.Type, append(within, t)...)
			} else if f.IsExported() && name != "-" {
				all.addReply(path+"."+cmp.Or(name, f.Name), f.Type, append(within, t)...)
			}
		}
	default:
		all[path] = promise{Kind: strings.TrimRight(kind.String(), "0123456789")}
	}
}

// breaks names the promises that no longer hold, and the fields that old callers would have to add.
func (all promises) breaks(old promises) (broken []string) {
	for name, was := range old {
		if now, has := all[name]; !has || !was.isKeptBy(now) {
			broken = append(broken, name)
		}
	}

	for name, now := range all {
		within, field, _ := strings.Cut(name, " ")
		if dot := strings.LastIndexByte(field, '.'); dot >= 0 {
			within += " " + field[:dot]
		}
		_, isOld := old[name]
		if _, isCalled := old[within]; now.Required && isCalled && !isOld {
			broken = append(broken, name)
		}
	}
	return slices.Sorted(slices.Values(broken))
}

func TestNoActionBreaksItsCallers(t *testing.T) {
	t.Parallel()
	const file = "testdata/actions.txt"
	old, all := promises{}, currentPromises()
	data, _ := os.ReadFile(file) // checkGenerated reports that
	for line := range strings.Lines(string(data)) {
		var was promise
		name, spelled, _ := strings.Cut(line, "\t")
		check(t, json.Unmarshal([]byte(spelled), &was))
		old[name] = was
	}

	for _, name := range all.breaks(old) {
		t.Errorf("%s is no longer what %s promises its callers", name, file)
	}

	var snapshot strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		spelled, err := json.Marshal(all[name])
		check(t, err)
		snapshot.WriteString(name + "\t" + string(spelled) + "\n")
	}

	checkGenerated(t, file, snapshot.String())
}

func TestWhatBreaksACaller(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		was, now promise
		breaks   bool
	}{
		{promise{Min: new(0)}, promise{Min: new(1)}, true},
		{promise{}, promise{Max: new(9)}, true},
		{promise{Min: new(1), Max: new(4)}, promise{Max: new(5)}, false},
		{promise{}, promise{Format: schema.Word}, true},
		{promise{}, promise{Choices: []string{"a"}}, true},
		{promise{Choices: []string{"a", "b"}}, promise{Choices: []string{"a"}}, true},
		{promise{Choices: []string{"a"}}, promise{Choices: []string{"a", "b"}}, false},
		{promise{Default: "1"}, promise{Default: "2"}, true},
		{promise{}, promise{Required: true}, true},
		{promise{Required: true}, promise{Default: "2"}, false},
	} {
		if c.was.isKeptBy(c.now) == c.breaks {
			t.Errorf("from %+v to %+v, want a break: %t", c.was, c.now, c.breaks)
		}
	}

	required := promise{Required: true}
	old := promises{"a": {}, "a --x": {}, "a replies .id": {}}
	now := promises{
		"a":        {},
		"a --x":    {},
		"a --x.in": required,
		"a --y":    required,
		"a --z":    {},
		"a --z.in": required,
		"b":        {},
		"b --x":    required,
	}

	if got := now.breaks(old); !slices.Equal(got, []string{"a --x.in", "a --y", "a replies .id"}) {
		t.Errorf("broken: %q", got)
	}
}
