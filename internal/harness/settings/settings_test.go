package settings_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// parts has some parts for each syntax, by the extension of its files.
var parts = map[string][]settings.Part{
	".json": {
		settings.JSON{Under: []string{"servers"}, Key: "belay", Value: `{"command": "belay"}`, Mark: "belay"},
		settings.JSON{Under: []string{"hooks", "Stop"}, Value: `{"command": "belay"}`, Mark: "belay"},
	},
	".toml": {settings.TOML{Under: "servers", Key: "belay", Body: "command = \"belay\"\n", Mark: "belay"}},
	".yaml": {
		settings.YAML{Under: []string{"servers"}, Key: "belay", Value: "{command: belay}", Mark: "belay"},
		settings.YAML{Under: []string{"hooks", "Stop"}, Value: "{command: belay}", Mark: "belay"},
	},
	".md": {settings.Block{Begin: "<begin>", Text: "Use Belay.\n", End: "<end>"}},
	".js": {settings.Whole{Text: "run()\n", Comment: "// %s"}},
}

func TestPartsComeAndGoWithoutATrace(t *testing.T) {
	tests := map[string][]string{
		".json": {
			"",
			`{"a":1}`,
			"{\n  // only a comment\n}\n",
			"{\n\t\"a\": 1 // why\n}\n",
			"{\n    \"a\": 1,\n}\n",
			"{\n} // no line break follows",
			`{"a": 1 /* x */ , }`,
			"{\"hooks\": {\"Stop\": [\n  {\"command\": \"x\"} // theirs\n]}, \"servers\": {\"x\": {}}}",
		},
		".toml": {
			"",
			"a = 1\n",
			"a = nan\n",
			"# only a comment\n",
			"[servers.x]\na = \"\"\"\n[servers.belay]\n\"\"\"\n\n\n# end\n",
		},
		".yaml": {
			"",
			"# only a comment\n",
			"a: |\n  text\n\n  more\n",
			"servers:\n    x:\n        a: 1\n# about b\nb: 2\n",
			"hooks:\n  Stop:\n  - command: x\n    timeout: 1\n  Other:\n    - y\n",
		},
		".md": {"", "# Rules\n"},
		".js": {""},
	}
	for syntax, files := range tests {
		for _, file := range files {
			checkRoundTrip(t, syntax, file)
			checkRoundTrip(t, syntax, strings.ReplaceAll(file, "\n", "\r\n"))
			checkRoundTrip(t, syntax, "\ufeff"+file)
		}
	}
}

func checkRoundTrip(t *testing.T, syntax, file string) {
	t.Helper()
	added, err := settings.Add([]byte(file), parts[syntax]...)
	if err != nil || !settings.Has(added, parts[syntax]...) {
		t.Errorf("%q became %q: %v", file, added, err)
		return
	}

	again, err := settings.Add(added, parts[syntax]...)
	if err != nil || !bytes.Equal(again, added) {
		t.Errorf("%q became %q, and the second time %q: %v", file, added, again, err)
	}

	removed, err := settings.Remove(added, parts[syntax]...)
	if err != nil || string(removed) != file {
		t.Errorf("%q became %q, and then %q: %v", file, added, removed, err)
	}
}

func TestWhatIsAddedCanBeDecoded(t *testing.T) {
	tests := map[string]string{
		".json": "\ufeff{\"servers\": null, \"other\": 1,} // why",
		".toml": "other = 1\r\n[servers.x]",
		".yaml": "servers: {} # none yet\nother: 1",
	}
	for syntax, file := range tests {
		added, err := settings.Add([]byte(file), parts[syntax]...)
		if err != nil {
			t.Fatal(err)
		}

		var read struct {
			Servers struct{ Belay struct{ Command string } }
			Other   string // the file has another shape there
		}
		err = settings.Decode(syntax, added, &read)
		if err != nil || read.Servers.Belay.Command != "belay" {
			t.Errorf("%q became %q: %v", file, added, err)
		}
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	tests := map[string][]string{
		".json": {`[]`, `{"hooks": []}`, `{"a":`, "\xff\xfe{\x00}\x00"},
		".toml": {`servers = {x = {}}`},
		".yaml": {`servers: {x: 1}`, `servers: text`, `- a list`},
		".md":   {"<begin>\nand no end\n"},
	}
	for syntax, files := range tests {
		for _, file := range files {
			if got, err := settings.Add([]byte(file), parts[syntax]...); err == nil {
				t.Errorf("%q became %q", file, got)
			}
		}
	}
}

func TestWhatCannotBeRemovedIsRefused(t *testing.T) {
	tests := map[string]string{
		".toml": "[servers]\nbelay = {command = 'belay'}\n",
		".yaml": "servers: {belay: {command: belay}, x: 1}\n",
	}
	for syntax, file := range tests {
		got, err := settings.Remove([]byte(file), parts[syntax]...)
		if err == nil || !strings.Contains(err.Error(), "by hand") {
			t.Errorf("%q became %q: %v", file, got, err)
		}
	}
}

func TestRemovingKeepsWhatWasWrittenSince(t *testing.T) {
	tests := []struct{ name, syntax, file, want string }{
		{
			name:   "a comment before the entry",
			syntax: ".json",
			file:   "{\"servers\": {\n// why\n\"belay\": {\"command\": \"belay\"}, \"x\": 1}}",
			want:   "{\"servers\": {\n// why\n \"x\": 1}}",
		},
		{
			name:   "another program under Belay's name",
			syntax: ".json",
			file:   `{"servers": {"belay": {"command": "another program"}}, "x": "belay"}`,
			want:   `{"servers": {"belay": {"command": "another program"}}, "x": "belay"}`,
		},
		{
			name:   "another hook in Belay's group",
			syntax: ".json",
			file:   `{"hooks": {"Stop": [{"hooks": ["theirs", "belay"]}]}}`,
			want:   `{"hooks": {"Stop": [{"hooks": ["theirs"]}]}}`,
		},
		{
			name:   "tables inside and after Belay's",
			syntax: ".toml",
			file:   "[servers.belay]\ncommand = \"belay\"\n[servers.belay.env]\nA = \"1\"\n\n# x\n[servers.belayer]\n",
			want:   "\n# x\n[servers.belayer]\n",
		},
		{
			name:   "a list whose lines look like headers",
			syntax: ".toml",
			file:   "[ \"servers\" . belay ]\n# why\nargs = [\n[\"belay\"],\n]\n[x]\n",
			want:   "# why\n[x]\n",
		},
		{
			name:   "an entry that was reformatted",
			syntax: ".yaml",
			file:   "servers:\n  belay:\n    command: belay\n    args:\n    - mcp\n  x: 1\n",
			want:   "servers:\n  x: 1\n",
		},
		{
			name:   "text after the block",
			syntax: ".md",
			file:   "<begin>\n<end>\n\nMine\n",
			want:   "Mine\n",
		},
		{
			name:   "a file that was edited",
			syntax: ".js",
			file:   "walk()\n// belay:0123456789ab\n",
			want:   "walk()\n// belay:0123456789ab\n",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := settings.Remove([]byte(tt.file), parts[tt.syntax]...)
			if err != nil || string(got) != tt.want {
				t.Errorf("got %q, %v, want %q", got, err, tt.want)
			}
		})
	}
}

func FuzzAddingTwiceChangesNothingMore(f *testing.F) {
	f.Add("{\"a\": 1, // why\n}")
	f.Add("[servers.x]\na = [\n1]")
	f.Add("hooks:\n  Stop:\n  - x\n")
	f.Fuzz(func(t *testing.T, file string) {
		for syntax, its := range parts {
			added, err := settings.Add([]byte(file), its...)
			if err != nil {
				continue
			}

			again, err := settings.Add(added, its...)
			if err != nil || !bytes.Equal(again, added) {
				t.Errorf("as %s, %q became %q, and then %q: %v", syntax, file, added, again, err)
			}
			_, _ = settings.Remove(added, its...) // it may refuse, but must not panic
		}
	})
}
