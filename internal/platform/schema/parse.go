package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Limits of a JSON document.
const (
	MaxDepth  = 64
	MaxInput  = 384 << 20 // a change of MaxContent in base64, and its paths
	maxValues = 1_000_000
)

// Object is a JSON object that has not been checked yet. Its values are
// strings, json.Numbers, bools, nil, []any and Objects. Unlike a map it keeps
// the order of its members, and those given twice.
type Object []Member

// Member is a name and its value.
type Member struct {
	Name  string
	Value any
}

// Get returns a member's value.
func (o Object) Get(name string) (any, bool) {
	for _, m := range o {
		if m.Name == name {
			return m.Value, true
		}
	}
	return nil, false
}

// Without returns o less the named member.
func (o Object) Without(name string) Object {
	rest := make(Object, 0, len(o))
	for _, m := range o {
		if m.Name != name {
			rest = append(rest, m)
		}
	}
	return rest
}

// With returns o with the named member set.
func (o Object) With(name string, value any) Object {
	return append(o.Without(name), Member{name, value})
}

// MarshalJSON writes the members in order.
func (o Object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		for j, part := range []any{m.Name, m.Value} {
			data, err := Marshal(part)
			if err != nil {
				return nil, err
			}
			if out = append(out, data...); j == 0 {
				out = append(out, ':')
			}
		}
	}
	return append(out, '}'), nil
}

// Marshal is json.Marshal without the escapes meant for HTML.
func Marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

// Read parses one object from a JSON or YAML file as people save it. The file's
// name says which, or else its first character does.
func Read(r io.Reader, name string) (Object, error) {
	data, err := io.ReadAll(io.LimitReader(text.NewReader(r), MaxInput+1))
	if err != nil {
		return nil, err
	}
	parse := ParseObject
	switch ext, start := strings.ToLower(filepath.Ext(name)), bytes.TrimSpace(data); {
	case ext == ".json", len(data) > MaxInput, len(start) == 0:
	case ext == ".yaml", ext == ".yml", start[0] != '{' && start[0] != '[':
		parse = parseYAML
	}
	object, err := parse(data)
	return object.Without(SchemaKey), err
}

// SchemaKey is the member with which a file tells an editor its schema.
const SchemaKey = "$schema"

// ParseObject parses one JSON object.
func ParseObject(data []byte) (Object, error) {
	value, err := Parse(data)
	object, ok := value.(Object)
	if err == nil && !ok {
		err = fmt.Errorf("is %s, not a JSON object", describe(value))
	}
	if err != nil {
		return nil, fault.Issues{{Path: "input", Message: err.Error()}}.Err()
	}
	return object, nil
}

// Parse parses one JSON value, within the limits.
func Parse(data []byte) (any, error) {
	switch {
	case len(data) > MaxInput:
		return nil, fmt.Errorf("is larger than the limit of %s", text.Size(MaxInput))
	case !utf8.Valid(data):
		return nil, errors.New("is not valid UTF-8; save it as UTF-8")
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("is empty")
	case hasLoneSurrogate(data):
		return nil, errors.New(`holds a \u escape that is half of a character`)
	}
	p := parser{Decoder: json.NewDecoder(bytes.NewReader(data))}
	p.UseNumber()
	value, err := p.value(0)
	if err == nil {
		if _, err := p.Token(); errors.Is(err, io.EOF) {
			return value, nil
		}
		err = errors.New("more follows the first value")
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends too early")
	}
	before := data[:p.InputOffset()]
	where := fmt.Sprintf("column %d", len(before)-bytes.LastIndexByte(before, '\n'))
	if bytes.Contains(bytes.TrimSpace(data), []byte("\n")) {
		where = fmt.Sprintf("line %d, %s", bytes.Count(before, []byte("\n"))+1, where)
	}
	return nil, fmt.Errorf("is not valid JSON near %s: %w", where, err)
}

// hasLoneSurrogate finds what the JSON decoder would silently replace with U+FFFD.
func hasLoneSurrogate(data []byte) bool {
	escaped := func(at []byte) rune {
		if len(at) < len(`\u0000`) || at[0] != '\\' || at[1] != 'u' {
			return 0
		}
		n, _ := strconv.ParseUint(string(at[2:6]), 16, 16) // the decoder reports bad digits
		return rune(n)
	}
	for {
		i := bytes.IndexByte(data, '\\')
		if i < 0 || i == len(data)-1 {
			return false
		}
		if r := escaped(data[i:]); utf16.IsSurrogate(r) {
			if i += len(`\u0000`); utf16.DecodeRune(r, escaped(data[i:])) == utf8.RuneError {
				return true
			}
		}
		data = data[i+2:]
	}
}

type parser struct {
	*json.Decoder
	values int
}

func (p *parser) value(depth int) (any, error) {
	token, err := p.Token()
	if p.values++; p.values > maxValues {
		return nil, fmt.Errorf("it has more than the limit of %d values", maxValues)
	}
	if _, nests := token.(json.Delim); err != nil || !nests {
		return token, err
	}
	if depth == MaxDepth {
		return nil, fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)
	}
	isObject := token == json.Delim('{')
	object, list := Object{}, []any{}
	for p.More() {
		var name json.Token
		if isObject {
			if name, err = p.Token(); err != nil {
				return nil, err
			}
		}
		value, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if name, ok := name.(string); ok {
			object = append(object, Member{name, value})
		} else {
			list = append(list, value)
		}
	}
	if _, err := p.Token(); err != nil || !isObject {
		return list, err
	}
	return object, nil
}

// Quote shows a caller's value in a message: short, and without credentials.
func Quote(s string) string {
	return strconv.Quote(text.Clip(secret.Redact(text.Clip(s, MaxLine)), 120))
}

func describe(value any) string {
	switch v := value.(type) {
	case string:
		return "the text " + Quote(v)
	case json.Number:
		return "the number " + text.Clip(v.String(), 24)
	case bool:
		return strconv.FormatBool(v)
	case []any:
		return "a list"
	case Typed:
		return text.Count(len(v), "value")
	case Object:
		return "an object"
	default:
		return "null"
	}
}
