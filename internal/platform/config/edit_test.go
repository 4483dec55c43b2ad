package config

import (
	"strings"
	"testing"
)

func TestWith(t *testing.T) {
	tests := []struct{ name, file, want string }{
		{
			name: "an empty file",
			want: "\n[memory]\ncapture_only = [\"src\"]\n",
		},
		{
			name: "a table that is only a comment",
			file: "# [memory]\n# capture_only = []\n",
			want: "# [memory]\n# capture_only = []\n\n[memory]\ncapture_only = [\"src\"]\n",
		},
		{
			name: "a table without the setting",
			file: "[ memory ] # ours\nauto_promote = false\n",
			want: "[ memory ] # ours\ncapture_only = [\"src\"]\nauto_promote = false\n",
		},
		{
			name: "a header on a last line without a break",
			file: "[memory]",
			want: "[memory]\ncapture_only = [\"src\"]",
		},
		{
			name: "spacing and comments stay",
			file: "[memory]\n\tcapture_only\t=  ['a'] # why [not]\n",
			want: "[memory]\n\tcapture_only\t=  [\"src\"] # why [not]\n",
		},
		{
			name: "a list of several lines",
			file: "[memory]\ncapture_only = [\n  'a=b',\n]\n[gate]\n",
			want: "[memory]\ncapture_only = [\"src\"]\n[gate]\n",
		},
		{
			name: "the same value in another spelling",
			file: "[memory]\ncapture_only = [ 'src', ]\n",
			want: "[memory]\ncapture_only = [ 'src', ]\n",
		},
		{
			name: "keys in another case",
			file: "[Memory]\n\"Capture-Only\" = 'a'\n",
			want: "[Memory]\n\"Capture-Only\" = [\"src\"]\n",
		},
		{
			name: "a dotted key",
			file: "memory . capture_only = []\n",
			want: "memory . capture_only = [\"src\"]\n",
		},
		{
			name: "an inline table",
			file: "memory = {capture_only = [], auto_promote = true}\n",
			want: "memory = {capture_only = [\"src\"], auto_promote = true}\n",
		},
		{
			name: "the setting's name in a text",
			file: "[[check]]\nkind = 'no_deletes'\nmessage = 'See capture_only = x'\n[memory]\ncapture_only = []\n",
			want: "[[check]]\nkind = 'no_deletes'\nmessage = 'See capture_only = x'\n[memory]\ncapture_only = [\"src\"]\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := With([]byte(tt.file), "memory", "capture_only", []any{"src"})
			if err != nil || string(got) != tt.want {
				t.Errorf("got %q, %v, want %q", got, err, tt.want)
			}

			got, err = With([]byte("\ufeff"+onWindows(tt.file)), "memory", "capture_only", []any{"src"})
			if err != nil || string(got) != onWindows(tt.want) {
				t.Errorf("with a BOM and CRLF: got %q, %v, want %q", got, err, onWindows(tt.want))
			}
		})
	}
}

func onWindows(file string) string { return "#\r\n" + strings.ReplaceAll(file, "\n", "\r\n") }

func TestWithRefusesWhatItCannotEdit(t *testing.T) {
	tests := map[string]string{
		"an inline table": "gate = {keep = '1d'}\n",
		"dotted keys":     "gate.keep = '1d'\n",
		"a broken file":   "[gate\n",
	}
	for name, file := range tests {
		got, err := With([]byte(file), "gate", "commit_manifests", true)
		if err == nil || err.Error() != "set commit_manifests = true under [gate] by hand" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzWith(f *testing.F) {
	f.Add(guide)
	f.Add("gate = {commit_manifests = false}\n[[check]]\nkind = 'no_deletes'")
	f.Fuzz(func(t *testing.T, file string) {
		edited, err := With([]byte(file), "gate", "commit_manifests", true)
		if err != nil {
			return
		}

		settings, err := Parse(edited)
		if err != nil || !settings.Gate.CommitManifests {
			t.Errorf("%q became %q: %v", file, edited, err)
		}
	})
}

func TestANewFileTakesACheck(t *testing.T) {
	const check = `{"kind": "json_path_equals", "paths": ["a.json"], "at": "$.a", "equals": {"b c": [1, "x"]}}`
	file, err := WithCheck(WithProject(nil, "p1"), "From a\nnote.", []byte(check))
	if err != nil {
		t.Fatal(err)
	}

	settings := mustParse(t, string(file))
	if settings.Project != "p1" || len(settings.Checks) != 1 || settings.Checks[0].Equals != `{"b c":[1,"x"]}` {
		t.Errorf("got %+v from %s", settings, file)
	}
}
