package schema

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Limits of a JSON or YAML document.
const (
	MaxDepth  = 64
	MaxInput  = 384 << 20 // a change of MaxContent in base64, and its paths
	maxValues = 1_000_000
)

// SchemaKey is the member with which a file tells an editor its schema.
const SchemaKey = "$schema"

// The parsers' errors read as the end of a sentence about the input.
var (
	errEmpty   = errors.New("is empty")
	errNotUTF8 = errors.New("is not valid UTF-8; save it as UTF-8")
)

// Read parses one object from a JSON or YAML file as people save it.
func Read(r io.Reader, name string) (Object, error) {
	limit := MaxInput
	if isNamedYAML(name) { // which may begin as JSON does, and so get past the meter
		limit = MaxContent
	}

	data, err := fsx.ReadAll(io.TeeReader(fsx.LimitText(r, limit), &Meter{}))
	if fsx.IsTooLarge(err) || errors.Is(err, ErrLongString) {
		return nil, invalidInput(err)
	}
	if err != nil {
		return nil, err
	}

	parse := ParseObject
	if isYAML(name, data) {
		parse = parseYAMLObject
	}
	object, err := parse(data)
	if err != nil {
		return nil, err
	}
	return object.Without(SchemaKey), nil
}

// isYAML goes by the file's name, or else by its first character, since standard input has no name.
func isYAML(name string, data []byte) bool {
	content := bytes.TrimSpace(data)
	if len(content) == 0 {
		return false // the JSON parser reports it
	}

	switch {
	case strings.EqualFold(filepath.Ext(name), ".json"):
		return false
	case isNamedYAML(name):
		return true
	default:
		return content[0] != '{' && content[0] != '['
	}
}

func isNamedYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// invalidInput makes a parser's error a fault of the input as a whole.
func invalidInput(err error) error {
	return fault.Issues{{Path: "input", Message: err.Error()}}.Err()
}
