package timeline

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/shell"
)

func TestWhatCountsAsWork(t *testing.T) {
	tool, script, build := Author{Tool: true}, Author{}, Author{Purpose: shell.Build}
	for name, c := range map[string]struct {
		file  File
		owner Author
		want  bool
	}{
		"a script's edit":               {File{Path: "main.go"}, script, true},
		"a new file":                    {File{Path: "notes.txt", Untracked: true}, script, true},
		"a formatter's edit":            {File{Path: "main.go"}, Author{Cosmetic: true}, false},
		"a cache":                       {File{Path: "a/__pycache__/a.pyc", Untracked: true}, script, false},
		"an editor's swap file":         {File{Path: ".a.swp", Untracked: true}, script, false},
		"a log that git tracks":         {File{Path: "golden.log"}, script, true},
		"an ignored file":               {File{Path: "out.bin", Ignored: true}, script, false},
		"an ignored file, by a tool":    {File{Path: "plan.log", Ignored: true}, tool, true},
		"a local file":                  {File{Path: ".env", Ignored: true, Local: true}, script, true},
		"a build's output":              {File{Path: "dist/app.js", Untracked: true}, build, false},
		"a build's file among the rest": {File{Path: "src/gen.go", Untracked: true}, build, true},
		"a person's file in bin":        {File{Path: "bin/run", Untracked: true}, script, true},
	} {
		if got := c.file.IsWork(c.owner); got != c.want {
			t.Errorf("%s: isWork is %v", name, got)
		}
	}
}

func TestWhatCountsAsMadeAgain(t *testing.T) {
	build, text := Author{Purpose: shell.Build}, contentOf(Version{Mode: "0644"}, []byte("text\n"))
	for name, c := range map[string]struct {
		file        File
		owner, step Author
		after       content
		want        bool
	}{
		"the same generator":         {File{Path: "gen.go"}, Author{Command: "a"}, Author{Command: "a"}, text, true},
		"another generator":          {File{Path: "gen.go"}, Author{Command: "a"}, Author{Command: "b"}, text, false},
		"a lock file":                {File{Path: "go.sum"}, Author{}, build, text, true},
		"a deleted lock file":        {File{Path: "go.sum"}, Author{}, build, content{}, false},
		"a tracked file":             {File{Path: "main.go"}, build, build, text, false},
		"another build's output":     {File{Path: "app", Untracked: true}, build, build, content{}, true},
		"what an edit tool wrote":    {File{Path: "dist/a.js", Untracked: true}, Author{Tool: true}, build, text, false},
		"a local file":               {File{Path: ".env", Local: true}, Author{Command: "a"}, Author{Command: "a"}, text, false},
		"a person's file, by a make": {File{Path: "notes.txt", Untracked: true}, Author{}, build, text, false},
	} {
		if got := isRebuilt(c.file, c.owner, c.step, c.after); got != c.want {
			t.Errorf("%s: isRebuilt is %v", name, got)
		}
	}
}
