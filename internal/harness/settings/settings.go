// Package settings puts Belay's entries into files that belong to other
// programs, and takes them out again. Every other byte stays as it is.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/belay-dev/belay/internal/platform/text"
)

// Part is one of Belay's entries in a file. Adding one that is there, and
// removing one that is not, change nothing.
type Part interface {
	add(file []byte, newline string) ([]byte, error)
	remove(file []byte, newline string) ([]byte, error)
}

// Add returns a file, which may be empty, with the parts in it.
func Add(file []byte, parts ...Part) ([]byte, error) { return edit(file, parts, Part.add) }

// Remove returns a file without the parts. It is empty if they were all it held.
func Remove(file []byte, parts ...Part) ([]byte, error) {
	parts = slices.Clone(parts)
	slices.Reverse(parts)
	return edit(file, parts, Part.remove)
}

// Has reports whether a file holds any of the parts.
func Has(file []byte, parts ...Part) bool {
	without, err := Remove(file, parts...)
	return err == nil && !bytes.Equal(without, file)
}

func edit(file []byte, parts []Part, step func(Part, []byte, string) ([]byte, error)) (_ []byte, err error) {
	if bytes.IndexByte(file, 0) >= 0 {
		return nil, errors.New("is not UTF-8 text; save it as that")
	}
	body, hasBOM := bytes.CutPrefix(slices.Clone(file), []byte(text.BOM))
	newline := "\n"
	if bytes.Contains(body, []byte("\r\n")) {
		newline = "\r\n"
	}
	for _, part := range parts {
		if body, err = step(part, body, newline); err != nil {
			return nil, err
		}
	}
	if hasBOM {
		body = append([]byte(text.BOM), body...)
	}
	return body, nil
}

// Decode reads a file, in the syntax that its name tells, into a struct with JSON tags.
func Decode(name string, file []byte, into any) (err error) {
	var generic any
	switch file = text.Decode(slices.Clone(file)); filepath.Ext(name) {
	case ".toml":
		err = toml.Unmarshal(file, &generic)
	case ".yaml":
		err = yaml.Unmarshal(file, &generic)
	default:
		if file, err = hujson.Standardize(append(file, '\n')); err == nil {
			generic = json.RawMessage(file)
		}
	}
	if err == nil {
		file, err = json.Marshal(generic)
	}
	if err != nil {
		return err
	}
	if err = json.Unmarshal(file, into); errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil // other people's entries may have any shape
	}
	return err
}
