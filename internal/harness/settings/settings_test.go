package settings_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/harness/settings"
)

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
}

func TestPartsComeAndGoWithoutATrace(t *testing.T) {
	for syntax, files := range map[string][]string{
		".json": {
			"", `{"a":1}`, "{\n  // only a comment\n}\n", "{\n\t\"a\": 1 // why\n}\n", "{\n    \"a\": 1,\n}\n", `{"a": 1 /* x */ , }`,
			"{\"hooks\": {\"Stop\": [\n  {\"command\": \"x\"} // theirs\n]}, \"servers\": {\"x\": {}}}",
		},
		".toml": {"", "a = 1\n", "# only a comment\n", "[servers.x]\na = \"\"\"\n[y]\n\"\"\"\n\n\n# end\n"},
		".yaml": {
			"", "# only a comment\n", "a: |\n  text\n\n  more\n", "servers:\n    x:\n        a: 1\n# about b\nb: 2\n",
			"hooks:\n  Stop:\n  - command: x\n    timeout: 1\n  Other:\n    - y\n",
		},
	} {
		for _, lf := range files {
			for _, file := range []string{lf, strings.ReplaceAll(lf, "\n", "\r\n"), "\ufeff" + lf} {
				added, err := settings.Add([]byte(file), parts[syntax]...)
				var read struct {
					Servers struct{ Belay struct{ Command string } }
				}
				if err := cmp.Or(err, settings.Decode(syntax, added, &read)); err != nil || read.Servers.Belay.Command != "belay" {
					t.Errorf("%q became %q: %v", file, added, err)
				}
				if again, _ := settings.Add(added, parts[syntax]...); string(again) != string(added) {
					t.Errorf("adding twice gave %q", again)
				}
				if removed, err := settings.Remove(added, parts[syntax]...); string(removed) != file {
					t.Errorf("%q became %q, and then %q: %v", file, added, removed, err)
				}
			}
		}
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	for file, syntax := range map[string]string{
		`[]`: ".json", `{"hooks": []}`: ".json", `{"a":`: ".json", "\xff\xfe{\x00}\x00": ".json",
		`servers = {x = {}}`: ".toml", `servers: {x: 1}`: ".yaml", `servers: text`: ".yaml", `- a list`: ".yaml",
	} {
		if got, err := settings.Add([]byte(file), parts[syntax]...); err == nil {
			t.Errorf("%q became %q", file, got)
		}
	}
}

func TestRemovingKeepsWhatWasWrittenSince(t *testing.T) {
	for _, c := range []struct{ syntax, file, want string }{
		{".json", "{\"servers\": {\n// why\n\"belay\": {\"command\": \"belay\"}, \"x\": 1}}", "{\"servers\": {\n// why\n \"x\": 1}}"},
		{".json", `{"servers": {"belay": {"command": "another program"}}, "x": "belay"}`, `{"servers": {"belay": {"command": "another program"}}, "x": "belay"}`},
		{".toml", "[servers.belay]\ncommand = \"belay\"\n[servers.belay.env]\nA = \"1\"\n\n# x\n[servers.belayer]\n", "\n# x\n[servers.belayer]\n"},
		{".yaml", "servers:\n  belay:\n    command: belay\n    args:\n    - mcp\n  x: 1\n", "servers:\n  x: 1\n"},
	} {
		if got, err := settings.Remove([]byte(c.file), parts[c.syntax]...); string(got) != c.want {
			t.Errorf("%q became %q: %v", c.file, got, err)
		}
	}
}
