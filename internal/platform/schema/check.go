package schema

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Check validates a parsed value and adds every fault to issues. It returns
// the value in its usual spelling, with ints for numbers, defaults filled in
// and faulty parts nil.
func (t Type) Check(path string, value any, issues *fault.Issues) any {
	if words, ok := value.(Typed); ok {
		value = t.read(words)
	}
	if t.Kind == Any {
		if encoded, err := Marshal(value); err == nil && len(encoded) <= MaxText {
			return string(encoded)
		}
		issues.Add(path, "is larger than the limit of %s", text.Size(MaxText))
		return nil
	}
	switch v := value.(type) {
	case string:
		if t.Kind == String {
			return t.checkString(path, v, issues)
		}
	case json.Number:
		if n, err := v.Float64(); t.Kind == Integer && err == nil && n == math.Trunc(n) {
			return t.checkInteger(path, n, issues)
		}
	case bool:
		if t.Kind == Boolean {
			return v
		}
	case []any:
		if t.Kind == Array {
			return t.checkList(path, v, issues)
		}
	case Object:
		if t.Kind == Map {
			return t.checkObject(path, v, issues)
		}
	}
	issues.Add(path, "must be %s, not %s", t.expects(), describe(value))
	return nil
}

func (t Type) expects() string {
	switch {
	case t.Kind == Integer && t.Min != nil && t.Max != nil:
		return fmt.Sprintf("a whole number from %d to %d", *t.Min, *t.Max)
	case t.Kind == Integer && t.Min != nil:
		return fmt.Sprintf("a whole number from %d", *t.Min)
	case t.Kind == Integer:
		return "a whole number"
	case t.Kind == Boolean:
		return "true or false"
	case t.Kind == Array:
		return "a list"
	case t.Kind == Map:
		return "an object"
	case t.Format == Duration:
		return `a duration like "90s" or "5m"`
	case t.Format == Mode:
		return `a mode in quotes, like "0755"`
	default:
		return "text"
	}
}

func (t Type) checkString(path, s string, issues *fault.Issues) any {
	if t.Choices != nil {
		choice := strings.ToLower(strings.TrimSpace(s))
		for _, spelling := range []string{choice, Spelled(choice)} {
			if choice == "" || slices.Contains(t.Choices, spelling) {
				return spelling
			}
		}
		issues.Add(path, "%s is not one of %s%s", Quote(s), strings.Join(t.Choices, ", "), text.Suggest(choice, t.Choices))
		return nil
	}
	s, err := t.Format.Clean(s)
	if err != nil {
		issues.Add(path, "%v", err)
		return nil
	}
	return s
}

func (t Type) checkInteger(path string, n float64, issues *fault.Issues) any {
	if math.Abs(n) > math.MaxInt32 || t.Min != nil && n < float64(*t.Min) || t.Max != nil && n > float64(*t.Max) {
		issues.Add(path, "must be %s, not %v", t.expects(), n)
		return nil
	}
	return int(n)
}

func (t Type) maxItems() int {
	if t.Max != nil {
		return *t.Max
	}
	return MaxItems
}

func (t Type) checkList(path string, list []any, issues *fault.Issues) any {
	if len(list) > t.maxItems() {
		issues.Add(path, "has %d items; the limit is %d", len(list), t.maxItems())
		return nil
	}
	checked := make([]any, len(list))
	for i, item := range list {
		at := fmt.Sprintf("%s[%d]", path, i)
		if checked[i] = t.Elem.Check(at, item, issues); checked[i] == "" {
			issues.Add(at, "is empty")
		}
	}
	return checked
}

// Join returns the path of a field inside an object.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func (t Type) checkObject(path string, object Object, issues *fault.Issues) any {
	if t.Fields == nil {
		return object
	}
	checked := make(Object, 0, len(object))
	for _, m := range object {
		f, known := t.Field(m.Name)
		_, twice := checked.Get(m.Name)
		switch at := Join(path, text.Clip(m.Name, MaxWord)); {
		case !known:
			issues.Add(at, "%s", t.Unknown(m.Name))
		case twice:
			issues.Add(at, "is given twice")
		case m.Value != nil: // models send null for what they mean to leave out
			checked = append(checked, Member{m.Name, f.Check(at, m.Value, issues)})
		}
	}
	for _, f := range t.Fields {
		value, given := checked.Get(f.Name)
		list, isList := value.([]any)
		switch at := Join(path, f.Name); {
		case !given && f.Required:
			issues.Add(at, "is required")
		case f.Required && (value == "" && f.Format != Content || isList && len(list) == 0):
			issues.Add(at, "is empty")
		case (!given || value == "") && f.Default != "":
			checked = checked.With(f.Name, f.Check(at, Typed{f.Default}, issues))
		}
	}
	return checked
}

// Unknown words the fault of a field that the object does not have.
func (t Type) Unknown(name string) string {
	if near := text.Suggest(strings.ReplaceAll(name, "-", "_"), t.Names()); near != "" || len(t.Fields) == 0 {
		return "unknown field" + near
	}
	return "unknown field; the fields are " + strings.Join(t.Names(), ", ")
}

// Fill stores a checked value in target, which points to the Go type that t
// was derived from.
func (t Type) Fill(target, checked any) { t.fill(reflect.ValueOf(target).Elem(), checked) }

func (t Type) fill(target reflect.Value, checked any) {
	if checked == nil {
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch v := checked.(type) {
	case []any:
		target.Set(reflect.MakeSlice(target.Type(), len(v), len(v)))
		for i, item := range v {
			t.Elem.fill(target.Index(i), item)
		}
	case Object:
		if t.Fields == nil {
			target.Set(reflect.ValueOf(v))
		}
		for _, f := range t.Fields {
			if value, ok := v.Get(f.Name); ok && f.index != nil {
				f.fill(target.FieldByIndex(f.index), value)
			}
		}
	default:
		if s, ok := v.(string); ok && t.Format == Duration {
			checked, _ = time.ParseDuration(s) // clean, or empty for zero
		}
		target.Set(reflect.ValueOf(checked).Convert(target.Type()))
	}
}

// Given lists the fields that are set in a struct of the Go type that t was derived from.
func (t Type) Given(value any) (names []string) {
	for _, f := range t.Fields {
		if !reflect.ValueOf(value).FieldByIndex(f.index).IsZero() {
			names = append(names, f.Name)
		}
	}
	return names
}
