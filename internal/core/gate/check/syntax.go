package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// syntaxOf tells a file's format by its name, or returns "".
func syntaxOf(file string) config.Syntax {
	name := strings.ToLower(path.Base(file))
	switch ext := strings.TrimPrefix(path.Ext(name), "."); {
	case ext == "yml":
		return "yaml"
	case ext == "json" && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig") ||
		strings.HasSuffix(name, "devcontainer.json") || path.Base(path.Dir(file)) == ".vscode"):
		return "jsonc" // their readers allow comments
	case slices.Contains(config.Syntax("").Choices(), ext):
		return config.Syntax(ext)
	}
	return ""
}

func (t *trial) parses() error {
	for _, s := range t.written(t.Check, t.Paths...) {
		switch syntax := cmp.Or(t.Format, syntaxOf(s.Path)); {
		case s.After.Mode == git.Symlink:
		case syntax != "":
			if line, err := parse(syntax, plain(s.After)); err != nil {
				t.object(s.Path, line, "is not valid %s: %s", syntax, text.Clip(text.Line(err.Error()), 200))
			}
		case slices.Contains(t.Paths, s.Path):
			return fmt.Errorf("the name %s does not tell its format; give format", s.Path)
		}
	}
	return nil
}

// parse returns the first fault of a text, and its line if that is known.
func parse(syntax config.Syntax, data []byte) (line int, err error) {
	if data == nil {
		return 0, errors.New("it is binary")
	}
	switch syntax {
	case "json":
		err = json.Unmarshal(data, new(json.RawMessage))
		if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = 1 + bytes.Count(data[:max(fault.Offset-1, 0)], []byte("\n"))
		}
	case "jsonc":
		_, err = hujson.Parse(data)
	case "yaml":
		err = parseYAML(data)
	case "toml":
		err = toml.Unmarshal(data, new(any))
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = fault.Position()
		}
	case "go":
		_, err = parser.ParseFile(token.NewFileSet(), "", data, parser.SkipObjectResolution)
		if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
			line, err = faults[0].Pos.Line, errors.New(faults[0].Msg)
		}
	}
	return line, err
}

func parseYAML(data []byte) error {
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		if err := documents.Decode(new(any)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (t *trial) jsonPathEquals() error {
	var want any
	keys, err := keysOf(t.At)
	if err := cmp.Or(err, json.Unmarshal([]byte(t.Equals), &want), t.requireNamed()); err != nil {
		return err
	}
	return t.eachText(func(path string, _ int, data []byte) {
		var document any
		data, err := hujson.Standardize(slices.Clone(data))
		if err = cmp.Or(err, json.Unmarshal(data, &document)); err != nil {
			t.object(path, 0, "is not valid JSON, so it cannot be checked")
			return
		}
		switch got, found := valueAt(document, keys); {
		case !found:
			t.object(path, 0, "has no %s, which must be %s", t.At, text.Clip(string(t.Equals), 80))
		case !reflect.DeepEqual(got, want):
			t.object(path, 0, "has another value at %s than %s", t.At, text.Clip(string(t.Equals), 80))
		}
	})
}

// keysOf splits a JSON Pointer, or a JSONPath that names one place.
func keysOf(at string) (keys []string, err error) {
	if pointer, ok := strings.CutPrefix(at, "/"); ok {
		for key := range strings.SplitSeq(pointer, "/") {
			keys = append(keys, strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
		}
		return keys, nil
	}
	rest := at
	if at == "$" || strings.HasPrefix(at, "$.") || strings.HasPrefix(at, "$[") {
		rest = at[1:]
	}
	for rest != "" {
		var key string
		if inside, ok := strings.CutPrefix(rest, "["); ok {
			key, rest, ok = strings.Cut(inside, "]")
			if _, err := strconv.Atoi(key); !ok || err != nil && key == strings.Trim(key, `'"`) {
				return nil, fmt.Errorf("%s does not name one place", at)
			}
			key = strings.Trim(key, `'"`)
		} else {
			rest = strings.TrimPrefix(rest, ".")
			end := strings.IndexAny(rest+".", ".[")
			if key, rest = rest[:end], rest[end:]; key == "" || key == "*" {
				return nil, fmt.Errorf("%s does not name one place", at)
			}
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func valueAt(value any, keys []string) (_ any, found bool) {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else if value, found = object[key]; !found {
			return nil, false
		}
	}
	return value, true
}
