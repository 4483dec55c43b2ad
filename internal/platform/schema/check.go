package schema

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Check validates a parsed value and adds every fault to issues. It returns the value in its usual spelling, with
// ints for numbers, defaults filled in, and faulty parts nil unless they have a default.
func (t Type) Check(path string, value any, issues *fault.Issues) any {
	if words, ok := value.(Typed); ok {
		value = t.read(words)
	}
	if t.Kind == Any {
		return checkAny(path, value, issues)
	}

	switch v := value.(type) {
	case string:
		if t.Kind == String {
			return t.checkString(path, v, issues)
		}
	case json.Number:
		n, isWhole := wholeNumber(v)
		if t.Kind == Integer && isWhole {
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

	issues.Add(path, "must be %s, not %s", t.expectation(), describe(value))
	return nil
}

// expectation says in a message what a value of the type is.
func (t Type) expectation() string {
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

// checkAny returns the value's JSON text.
func checkAny(path string, value any, issues *fault.Issues) any {
	encoded, err := Marshal(value)
	if err != nil || len(encoded) > MaxText {
		issues.Add(path, "is larger than the limit of %s", text.Size(MaxText))
		return nil
	}
	return string(encoded)
}

func (t Type) checkString(path, s string, issues *fault.Issues) any {
	if t.Choices != nil {
		return t.checkChoice(path, s, issues)
	}

	cleaned, err := t.Format.Clean(s)
	if err != nil {
		issues.Add(path, "%v", err)
		return nil
	}
	return cleaned
}

func (t Type) checkChoice(path, s string, issues *fault.Issues) any {
	choice := strings.ToLower(strings.TrimSpace(s))
	if choice == "" || slices.Contains(t.Choices, choice) {
		return choice
	}

	respelled := Spelled(choice)
	if slices.Contains(t.Choices, respelled) {
		return respelled
	}

	issues.Add(path, "%s is not one of %s%s", Quote(s), strings.Join(t.Choices, ", "), text.Suggest(choice, t.Choices))
	return nil
}

// wholeNumber also takes 2.0 and 1e3.
func wholeNumber(number json.Number) (float64, bool) {
	n, err := number.Float64()
	return n, err == nil && n == math.Trunc(n)
}

func (t Type) checkInteger(path string, n float64, issues *fault.Issues) any {
	isTooLow := t.Min != nil && n < float64(*t.Min)
	isTooHigh := t.Max != nil && n > float64(*t.Max)
	if isTooLow || isTooHigh || math.Abs(n) > math.MaxInt32 {
		issues.Add(path, "must be %s, not %v", t.expectation(), n)
		return nil
	}
	return int(n)
}

func (t Type) checkList(path string, list []any, issues *fault.Issues) any {
	limit := MaxItems
	if t.Max != nil {
		limit = *t.Max
	}
	if len(list) > limit {
		issues.Add(path, "has %d items; the limit is %d", len(list), limit)
		return nil
	}

	checked := make([]any, len(list))
	for i, item := range list {
		at := fmt.Sprintf("%s[%d]", path, i)
		checked[i] = t.Elem.Check(at, item, issues)
		if checked[i] == "" {
			issues.Add(at, "is empty")
		}
	}
	return checked
}

func (t Type) checkObject(path string, object Object, issues *fault.Issues) any {
	if t.Fields == nil {
		return object
	}

	checked := t.checkMembers(path, object, issues)
	return t.checkOmissions(path, checked, issues)
}

// checkMembers checks the members that are given.
func (t Type) checkMembers(path string, object Object, issues *fault.Issues) Object {
	checked := make(Object, 0, len(object))
	for _, m := range object {
		at := Join(path, text.Clip(m.Name, MaxWord))
		field, known := t.Field(m.Name)
		_, isRepeat := checked.Get(m.Name)

		switch {
		case !known:
			issues.Add(at, "%s", t.Unknown(m.Name))
		case isRepeat:
			issues.Add(at, "is given twice")
		case m.Value != nil: // models send null for what they mean to leave out
			checked = append(checked, Member{Name: m.Name, Value: field.Check(at, m.Value, issues)})
		}
	}
	return checked
}

// checkOmissions reports the required fields that are missing or empty, and gives the others their defaults.
func (t Type) checkOmissions(path string, checked Object, issues *fault.Issues) Object {
	for _, f := range t.Fields {
		value, given := checked.Get(f.Name)
		isUnset := !given || value == "" || value == nil // nil is a faulty value

		switch {
		case f.Required && !given:
			issues.Add(Join(path, f.Name), "is required")
		case f.Required && f.isEmpty(value):
			issues.Add(Join(path, f.Name), "is empty")
		case isUnset && f.Default != "":
			checked = checked.With(f.Name, f.Check(Join(path, f.Name), Typed{f.Default}, issues))
		}
	}
	return checked
}

// isEmpty reports whether a checked value says nothing. Empty content does say something: a file may have no bytes.
func (t Type) isEmpty(checked any) bool {
	if list, ok := checked.([]any); ok {
		return len(list) == 0
	}
	return checked == "" && t.Format != Content
}

// Unknown words the fault of a field that the object does not have.
func (t Type) Unknown(name string) string {
	suggestion := text.Suggest(strings.ReplaceAll(name, "-", "_"), t.Names())
	if suggestion != "" || len(t.Fields) == 0 {
		return "unknown field" + suggestion
	}
	return "unknown field; the fields are " + strings.Join(t.Names(), ", ")
}

// Join returns the path of a field inside an object.
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
