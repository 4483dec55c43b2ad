package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/platform/text"
)

// ParseObject parses one JSON object.
func ParseObject(data []byte) (Object, error) {
	value, err := Parse(data)
	if err != nil {
		return nil, invalidInput(err)
	}

	object, ok := value.(Object)
	if !ok {
		return nil, invalidInput(fmt.Errorf("is %s, not a JSON object", describe(value)))
	}
	return object, nil
}

// Parse parses one JSON value, within the limits.
func Parse(data []byte) (any, error) {
	switch {
	case len(data) > MaxInput:
		return nil, fmt.Errorf("is larger than the limit of %s", text.Size(MaxInput))
	case !utf8.Valid(data):
		return nil, errNotUTF8
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errEmpty
	case hasLoneSurrogate(data):
		return nil, errors.New(`holds a \u escape that is half of a character`)
	}

	if value, ok := parseValid(data); ok {
		return value, nil
	}
	return parseTokens(data)
}

func parseTokens(data []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	reader := jsonReader{decoder: decoder}

	value, err := reader.document()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends too early")
	}
	if err != nil {
		return nil, fmt.Errorf("is not valid JSON near %s: %w", position(data, decoder.InputOffset()), err)
	}
	return value, nil
}

// position names the place of an offset: its column and, if the text has several, its line.
func position(data []byte, offset int64) string {
	before := data[:offset]
	column := len(before) - bytes.LastIndexByte(before, '\n')
	if !bytes.Contains(bytes.TrimSpace(data), []byte("\n")) {
		return fmt.Sprintf("column %d", column)
	}

	line := bytes.Count(before, []byte("\n")) + 1
	return fmt.Sprintf("line %d, column %d", line, column)
}

const escapeLength = len(`\u0000`)

// hasLoneSurrogate finds what the JSON decoder would silently replace with U+FFFD.
func hasLoneSurrogate(data []byte) bool {
	for {
		backslash := bytes.IndexByte(data, '\\')
		if backslash < 0 || backslash == len(data)-1 {
			return false
		}
		data = data[backslash:]

		first := escapedRune(data)
		if utf16.IsSurrogate(first) {
			data = data[escapeLength:]
			if utf16.DecodeRune(first, escapedRune(data)) == utf8.RuneError {
				return true
			}
		}
		data = data[2:] // past the backslash and what it escapes, which may be another
	}
}

// escapedRune reads the \u escape with which data begins. It returns 0 if there is none.
func escapedRune(data []byte) rune {
	if len(data) < escapeLength || data[0] != '\\' || data[1] != 'u' {
		return 0
	}

	code, _ := strconv.ParseUint(string(data[2:escapeLength]), 16, 16) // the decoder reports bad digits
	return rune(code)
}

// jsonReader builds values from the decoder's tokens, which keeps the order of members and lets it stop at the limits.
type jsonReader struct {
	decoder *json.Decoder
	values  int
}

func (r *jsonReader) document() (any, error) {
	value, err := r.value(0)
	if err != nil {
		return nil, err
	}

	if _, err := r.decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the first value")
	}
	return value, nil
}

func (r *jsonReader) value(depth int) (any, error) {
	token, err := r.decoder.Token()
	if err != nil {
		return nil, err
	}

	r.values++
	if r.values > maxValues {
		return nil, fmt.Errorf("it has more than the limit of %d values", maxValues)
	}

	opener, nests := token.(json.Delim)
	switch {
	case !nests:
		return token, nil
	case depth == MaxDepth:
		return nil, fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)
	case opener == '{':
		return r.object(depth + 1)
	default:
		return r.list(depth + 1)
	}
}

// object reads what follows a {, up to and with the }.
func (r *jsonReader) object(depth int) (Object, error) {
	object := Object{}
	for r.decoder.More() {
		token, err := r.decoder.Token()
		if err != nil {
			return nil, err
		}
		name, _ := token.(string) // the decoder allows nothing else here

		value, err := r.value(depth)
		if err != nil {
			return nil, err
		}
		object = append(object, Member{Name: name, Value: value})
	}

	if _, err := r.decoder.Token(); err != nil {
		return nil, err
	}
	return object, nil
}

// list reads what follows a [, up to and with the ].
func (r *jsonReader) list(depth int) ([]any, error) {
	list := []any{}
	for r.decoder.More() {
		item, err := r.value(depth)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}

	if _, err := r.decoder.Token(); err != nil {
		return nil, err
	}
	return list, nil
}
