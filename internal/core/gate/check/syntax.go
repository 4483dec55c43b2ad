package check

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

func parses(_ context.Context, e *evaluation) error {
	for _, s := range e.written(e.check.Paths...) {
		if s.After.Mode == git.Symlink {
			continue
		}

		syntax := cmp.Or(e.check.Format, syntaxOf(s.Path))
		if syntax == "" {
			if slices.Contains(e.check.Paths, s.Path) {
				return fmt.Errorf("the name %s does not tell its format; give format", s.Path)
			}
			continue
		}

		if line, err := parse(syntax, plainText(s.After)); err != nil {
			e.reportLine(s.Path, line, "is not valid %s: %s", syntax, text.Clip(text.Line(err.Error()), 200))
		}
	}
	return nil
}

// Parses reports whether a file is valid in the format that its name tells, if it tells one.
func Parses(name string, file tree.File) bool {
	syntax := syntaxOf(name)
	if syntax == "" {
		return true
	}
	_, err := parse(syntax, plainText(file))
	return err == nil
}

// syntaxOf tells a file's format by its name, or returns "".
func syntaxOf(file string) config.Syntax {
	ext := strings.TrimPrefix(strings.ToLower(path.Ext(file)), ".")
	switch {
	case ext == "yml":
		return "yaml"
	case ext == "json" && allowsComments(file):
		return "jsonc"
	case slices.Contains(config.Syntax("").Choices(), ext):
		return config.Syntax(ext)
	default:
		return ""
	}
}

// allowsComments reports whether the program that reads a JSON file is known to allow comments in it.
func allowsComments(file string) bool {
	name := strings.ToLower(path.Base(file))
	return strings.HasPrefix(name, "tsconfig") ||
		strings.HasPrefix(name, "jsconfig") ||
		strings.HasSuffix(name, "devcontainer.json") ||
		path.Base(path.Dir(file)) == ".vscode"
}

// parse returns the first fault of a text, and its line, or 0 if that is not known. A binary file's text is nil.
func parse(syntax config.Syntax, data []byte) (line int, err error) {
	if data == nil {
		return 0, errors.New("it is binary")
	}

	switch syntax {
	case "json":
		return parseJSON(data)
	case "jsonc":
		_, err := hujson.Parse(data)
		return 0, err
	case "yaml":
		return 0, parseYAML(data)
	case "toml":
		return parseTOML(data)
	case "go":
		return parseGo(data)
	default:
		return 0, nil
	}
}

func parseJSON(data []byte) (line int, err error) {
	err = json.Unmarshal(data, new(json.RawMessage))
	if located, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := data[:max(located.Offset-1, 0)]
		return 1 + bytes.Count(before, []byte("\n")), err
	}
	return 0, err
}

func parseYAML(data []byte) error {
	documents := yaml.NewDecoder(bytes.NewReader(data))
	for {
		err := documents.Decode(new(any))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func parseTOML(data []byte) (line int, err error) {
	err = toml.Unmarshal(data, new(any))
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, _ := located.Position()
		return row, err
	}
	return 0, err
}

func parseGo(data []byte) (line int, err error) {
	_, err = parser.ParseFile(token.NewFileSet(), "", data, parser.SkipObjectResolution)
	if all, ok := errors.AsType[scanner.ErrorList](err); ok {
		return all[0].Pos.Line, errors.New(all[0].Msg)
	}
	return 0, err
}
