//go:build unix

package statedir

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestCloneName(t *testing.T) {
	tests := []struct {
		name      string
		make      func(from, to string) error
		keepsName bool
	}{
		{name: "moved", make: os.Rename, keepsName: true},
		{name: "copied", make: func(from, to string) error { return os.CopyFS(to, os.DirFS(from)) }},
		{name: "made anew", make: func(_, to string) error { return os.Mkdir(to, 0o777) }},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			from := t.TempDir()
			to := filepath.Join(t.TempDir(), "belay")
			before := Dir(from).CloneName()

			check(t, tt.make(from, to))

			after := Dir(to).CloneName()
			if len(after) != 8 || (after == before) != tt.keepsName {
				t.Errorf("the name was %q, and is %q", before, after)
			}
		})
	}
}

func TestThoseWhoRaceToNameACloneAgree(t *testing.T) {
	dir := Dir(t.TempDir())
	names := make([]string, 8)

	var all sync.WaitGroup
	for i := range names {
		all.Go(func() { names[i] = dir.CloneName() })
	}
	all.Wait()

	if distinct := slices.Compact(names); len(distinct) != 1 {
		t.Errorf("the names are %q", distinct)
	}
	entries, err := os.ReadDir(dir.String())
	check(t, err)
	if len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
