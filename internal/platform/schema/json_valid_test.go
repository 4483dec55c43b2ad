package schema

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParseValidAgreesWithTokens(f *testing.F) {
	for _, seed := range []string{
		`{"a": 1, "a": [true, false, null, -0.5e+3 , {}, [ ], { }], "\u00e9\"": "\ud83d\ude00\\\n\/\u0000", "": ""}`,
		" 12\r\n", `"a\\"`, "null", `[1,]`, `{} {}`, "[\n1\t,\r2]", `["]", "\\", {"}": "\"["}]`,
		strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth),
		strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1),
	} {
		f.Add([]byte(seed))
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		if !utf8.Valid(data) || hasLoneSurrogate(data) {
			return // Parse gives those to neither
		}

		want, err := parseTokens(data)
		got, ok := parseValid(data)
		if ok != (err == nil) || (ok && !reflect.DeepEqual(got, want)) {
			t.Fatalf("got %#v, %v; want %#v, %v", got, ok, want, err)
		}
	})
}
