package shell

import (
	"slices"
	"testing"
)

func TestWhichCommandsAreCertainToRewind(t *testing.T) {
	dir := t.TempDir()
	for line, want := range map[string][]Rewind{
		"git commit --amend -m x":              {{dir, ""}},
		"git add . && git commit -a --amend":   {{dir, ""}},
		"git reset --soft HEAD~2":              {{dir, "HEAD~2"}},
		"git reset main --":                    {{dir, "main"}},
		"git commit -m --amend":                nil,
		"git commit --amend --dry-run":         nil,
		"git commit -m x; git commit --amend":  nil,
		"git switch topic && git reset HEAD~1": nil,
		"git reset --hard":                     nil,
		"git reset HEAD~ a.txt":                nil,
		"git reset -- main":                    nil,
		"git reset .":                          nil,
	} {
		if got := Analyse(line, dir).Rewinds; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}
