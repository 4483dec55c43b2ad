// Package settings puts Belay's entries into files that belong to other programs, and takes them out again. Every
// other byte stays as it is.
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

// Part is one of Belay's entries in a file. Adding one that is there, and removing one that is not, change nothing.
type Part interface {
	add(file []byte, newline string) ([]byte, error)
	remove(file []byte, newline string) ([]byte, error)
}

// Add returns a file, which may be empty, with the parts in it.
func Add(file []byte, parts ...Part) ([]byte, error) { return edit(file, parts, Part.add) }

// Remove returns a file without the parts. It is empty if they were all it held.
func Remove(file []byte, parts ...Part) ([]byte, error) {
	lastFirst := slices.Clone(parts)
	slices.Reverse(lastFirst)
	return edit(file, lastFirst, Part.remove)
}

// Has reports whether a file holds any of the parts.
func Has(file []byte, parts ...Part) bool {
	without, err := Remove(file, parts...)
	return err == nil && !bytes.Equal(without, file)
}

// edit takes one step for each part, and keeps the file's BOM and line endings.
func edit(file []byte, parts []Part, step func(Part, []byte, string) ([]byte, error)) ([]byte, error) {
	if bytes.IndexByte(file, 0) >= 0 {
		return nil, errors.New("is not UTF-8 text; save it as that")
	}

	body, hasBOM := bytes.CutPrefix(slices.Clone(file), []byte(text.BOM))
	newline := "\n"
	if bytes.Contains(body, []byte("\r\n")) {
		newline = "\r\n"
	}

	for _, part := range parts {
		edited, err := step(part, body, newline)
		if err != nil {
			return nil, err
		}
		body = edited
	}

	if hasBOM {
		return append([]byte(text.BOM), body...), nil
	}
	return body, nil
}

// Decode reads a file, in the syntax that its name tells, into a struct with JSON tags.
func Decode(name string, file []byte, into any) error {
	plain, err := asPlainJSON(name, text.Decode(file))
	if err != nil {
		return err
	}

	err = json.Unmarshal(plain, into)
	if _, isOtherShape := errors.AsType[*json.UnmarshalTypeError](err); isOtherShape {
		return nil // other people's entries may have any shape
	}
	return err
}

func asPlainJSON(name string, file []byte) ([]byte, error) {
	var value any
	switch filepath.Ext(name) {
	case ".toml":
		if err := toml.Unmarshal(file, &value); err != nil {
			return nil, err
		}
	case ".yaml":
		if err := yaml.Unmarshal(file, &value); err != nil {
			return nil, err
		}
	default:
		return hujson.Standardize(append(file, '\n')) // which a last comment needs
	}
	return json.Marshal(value)
}
