package check

import (
	"slices"
	"strings"
	"testing"
)

func TestKeysOf(t *testing.T) {
	cases := map[string][]string{
		"$":          nil,
		"$.a.b[0]":   {"a", "b", "0"},
		"a.b":        {"a", "b"},
		"$schema":    {"$schema"},
		"$['a.b'].c": {"a.b", "c"},
		"/a~1b/~0/0": {"a/b", "~", "0"},
	}
	for at, want := range cases {
		got, err := keysOf(at)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", at, got, err, want)
		}
	}

	for _, at := range []string{"$.*", "$..a", "$[*]", "$[0", "$[?(@.a)]"} {
		if got, err := keysOf(at); err == nil {
			t.Errorf("%s: got %q, though it names no one place", at, got)
		}
	}
}

// Whatever keys a path has, the JSON Pointer that spells them has the same.
func FuzzKeysOf(f *testing.F) {
	for _, at := range []string{"$.a.b[0]", "$['a/b']", "/~0~1", "$[0"} {
		f.Add(at)
	}

	escape := strings.NewReplacer("~", "~0", "/", "~1")
	f.Fuzz(func(t *testing.T, at string) {
		keys, err := keysOf(at)
		if err != nil {
			return
		}

		var pointer strings.Builder
		for _, key := range keys {
			pointer.WriteString("/" + escape.Replace(key))
		}
		again, err := keysOf(pointer.String())
		if err != nil || !slices.Equal(again, keys) {
			t.Errorf("%q has the keys %q, but %q has %q, %v", at, keys, pointer.String(), again, err)
		}
	})
}
