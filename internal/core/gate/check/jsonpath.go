package check

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/belay-dev/belay/internal/platform/text"
)

func jsonPathEquals(ctx context.Context, e *evaluation) error {
	if err := e.requireNamedFiles(ctx); err != nil {
		return err
	}
	keys, err := keysOf(e.check.At)
	if err != nil {
		return err
	}
	var want any
	if err := json.Unmarshal([]byte(e.check.Equals), &want); err != nil {
		return err
	}

	shown := text.Clip(string(e.check.Equals), 80)
	return e.eachText(ctx, func(path string, _ int, data []byte) {
		document, err := decodeJSONC(data)
		if err != nil {
			e.report(path, "is not valid JSON, so it cannot be checked")
			return
		}

		got, found := valueAt(document, keys)
		switch {
		case !found:
			e.report(path, "has no %s, which must be %s", e.check.At, shown)
		case !reflect.DeepEqual(got, want):
			e.report(path, "has another value at %s than %s", e.check.At, shown)
		}
	})
}

// decodeJSONC reads JSON that may have comments and trailing commas.
func decodeJSONC(data []byte) (any, error) {
	standard, err := hujson.Standardize(slices.Clone(data)) // it edits what it is given
	if err != nil {
		return nil, err
	}

	var document any
	if err := json.Unmarshal(standard, &document); err != nil {
		return nil, err
	}
	return document, nil
}

// keysOf splits a JSON Pointer, or a JSONPath that names one place.
func keysOf(at string) ([]string, error) {
	if pointer, ok := strings.CutPrefix(at, "/"); ok {
		return pointerKeys(pointer), nil
	}

	rest := at
	startsAtRoot := at == "$" || strings.HasPrefix(at, "$.") || strings.HasPrefix(at, "$[") // unlike "$schema"
	if startsAtRoot {
		rest = strings.TrimPrefix(at, "$")
	}

	var keys []string
	for rest != "" {
		key, after, ok := cutKey(rest)
		if !ok {
			return nil, fmt.Errorf("%s does not name one place", at)
		}
		keys = append(keys, key)
		rest = after
	}
	return keys, nil
}

func pointerKeys(pointer string) []string {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")

	var keys []string
	for key := range strings.SplitSeq(pointer, "/") {
		keys = append(keys, unescape.Replace(key))
	}
	return keys
}

// cutKey takes .name, [0] or ['name'] off the front of a JSONPath.
func cutKey(jsonPath string) (key, rest string, ok bool) {
	if bracketed, found := strings.CutPrefix(jsonPath, "["); found {
		return cutBracketedKey(bracketed)
	}

	jsonPath = strings.TrimPrefix(jsonPath, ".")
	end := strings.IndexAny(jsonPath, ".[")
	if end < 0 {
		end = len(jsonPath)
	}
	key = jsonPath[:end]
	return key, jsonPath[end:], key != "" && key != "*"
}

func cutBracketedKey(jsonPath string) (key, rest string, ok bool) {
	inside, rest, closed := strings.Cut(jsonPath, "]")
	key = strings.Trim(inside, `'"`)

	_, err := strconv.Atoi(inside)
	isIndex := err == nil
	isQuoted := key != inside
	return key, rest, closed && (isIndex || isQuoted)
}

// valueAt follows keys into a decoded document.
func valueAt(value any, keys []string) (any, bool) {
	for _, key := range keys {
		inner, found := member(value, key)
		if !found {
			return nil, false
		}
		value = inner
	}
	return value, true
}

func member(value any, key string) (any, bool) {
	switch container := value.(type) {
	case map[string]any:
		inner, found := container[key]
		return inner, found
	case []any:
		i, err := strconv.Atoi(key)
		if err != nil || i < 0 || i >= len(container) {
			return nil, false
		}
		return container[i], true
	default:
		return nil, false
	}
}
