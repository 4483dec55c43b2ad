package schema_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/schema"
)

func marshal(t *testing.T, value any) string {
	t.Helper()
	data, err := schema.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRead(t *testing.T) {
	tests := []struct{ name, file, content, want string }{
		{name: "order and repeats stay", content: `{"b": 1, "a": "<", "b": []}`, want: `{"b":1,"a":"<","b":[]}`},
		{name: "the editor's schema goes", content: `{"$schema": "x", "a": 1}`, want: `{"a":1}`},
		{name: "a surrogate pair", content: `{"a": "\ud83d\ude80\\ud83d"}`, want: `{"a":"🚀\\ud83d"}`},
		{name: "UTF-16", content: "\xff\xfe{\x00}\x00", want: `{}`},
		{name: "YAML by its first character", content: "\ufeffa: [x, ~]\r\n", want: `{"a":["x",null]}`},
		{name: "YAML by its name", file: "in.YML", content: "{a: x}", want: `{"a":"x"}`},
		{name: "an alias and a last ---", content: "a: &v x\nb: *v\n---\n", want: `{"a":"x","b":"x"}`},
		{name: "an issue number", content: "a: Fix #12 now\nb: x # why", want: `{"a":"Fix #12 now","b":"x"}`},
		{name: "a no-break space in text", content: "a: |\n  \u00a0x", want: "{\"a\":\"\u00a0x\"}"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			object, err := schema.Read(strings.NewReader(tt.content), tt.file)
			if err != nil {
				t.Fatal(err)
			}
			if got := marshal(t, object); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	tests := []struct{ name, content, want string }{
		{name: "nothing", content: " \n", want: "input: is empty"},
		{name: "only a comment", content: "# nothing", want: "input: is empty"},
		{name: "a list", content: "[1]", want: "is a list, not a JSON object"},
		{name: "cut short", content: "{\n\"a\": [1", want: "near line 2, column 8: it ends too early"},
		{name: "two values", content: "{} {}", want: "more follows the first value"},
		{name: "half a character", content: `{"a": "\ud83d"}`, want: "half of a character"},
		{name: "too deep", content: strings.Repeat("[", 65), want: "deeper than the limit of 64"},
		{name: "Latin-1", content: "a: caf\xe9", want: "save it as UTF-8"},
		{name: "a word", content: "hello", want: "neither a JSON object nor a YAML mapping"},
		{name: "two documents", content: "a: 1\n---\nb: 2", want: "more follows the first document"},
		{name: "an alias of itself", content: "a: &v [*v]", want: "deeper than the limit of 64"},
		{name: "a colon", content: "a: Fix: it", want: `the line is "a: Fix: it", and text that starts with`},
		{name: "a tab", content: "a:\n\t- b", want: "it needs spaces for the tab"},
		{
			name:    "no-break spaces as indentation",
			content: "a:\n\u00a0\u00a0b: 1",
			want:    `line 2: indent with plain spaces; the line is "\u00a0\u00a0b: 1", and it has a no-break space`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := schema.Read(strings.NewReader(tt.content), "-")
			if err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want an error with %q", err, tt.want)
			}
		})
	}
}

func TestSplitFrontMatter(t *testing.T) {
	tests := []struct{ name, file, front, rest, wantErr string }{
		{name: "none", file: "# Title\n---\n", front: "{}", rest: "# Title\n---\n"},
		{name: "some", file: "\n---\r\nname: x\r\n---\r\nBody", front: `{"name":"x"}`, rest: "Body"},
		{name: "empty", file: "---\n# nothing\n---\nBody", front: "{}", rest: "Body"},
		{name: "open", file: "---\nname: x\n", front: "{}", wantErr: "its front matter has no closing ---"},
		{
			name:    "a list",
			file:    "---\n- x\n---\n",
			front:   "{}",
			wantErr: "its front matter is neither a JSON object nor a YAML mapping",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			front, rest, err := schema.SplitFrontMatter([]byte(tt.file))
			gotErr := ""
			if err != nil {
				gotErr = err.Error()
			}
			if marshal(t, front) != tt.front || rest != tt.rest || gotErr != tt.wantErr {
				t.Errorf("got %v, %q, %v", front, rest, err)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"a": [1, 2.5e3, null, true, "\ud83d\ude80"], "b": {}}`))
	f.Add([]byte(`["\ud83d\`))
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := schema.Parse(data)
		if err != nil {
			return
		}
		if !json.Valid(data) {
			t.Fatalf("%q is not JSON, and was read as %v", data, value)
		}

		again, err := schema.Parse([]byte(marshal(t, value)))
		if err != nil || !reflect.DeepEqual(again, value) {
			t.Errorf("%q was read as %v, and then as %v: %v", data, value, again, err)
		}
	})
}

func TestAYAMLFilePastItsLimitIsNotRead(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "change.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()

	_, err = file.WriteAt([]byte("{patch: x"), 0) // it begins as JSON does
	if err := errors.Join(err, file.Truncate(schema.MaxContent+1)); err != nil {
		t.Fatal(err)
	}

	_, err = schema.Read(file, file.Name())
	read, _ := file.Seek(0, io.SeekCurrent)
	if err == nil || !strings.Contains(err.Error(), "256 MiB") || read > 1024 {
		t.Errorf("%d bytes were read: %.100v", read, err)
	}
}
