package unapplied

import (
	"errors"
	"maps"
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// edit returns a step from the text "old".
func edit(path, text string) Step {
	before := tree.NewFile([]byte("old"), tree.DefaultMode)
	return Step{Step: tree.Step{Path: path, Before: before, After: tree.NewFile([]byte(text), tree.DefaultMode)}}
}

func save(t *testing.T, folder Folder, name string, pieces ...[]Step) *Change {
	t.Helper()
	c, err := folder.New(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)

	for _, steps := range pieces {
		if err := c.Put(steps); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func TestALaterPieceReplacesOrTakesOutAPath(t *testing.T) {
	folder := Folder(t.TempDir())
	first := []Step{edit("kept", "1"), edit("replaced", "1"), edit("taken-out", "1")}
	second := []Step{edit("replaced", "2"), edit("taken-out", "old")}
	save(t, folder, "abc", first, second)

	found, err := folder.Find("ab")
	if err != nil {
		t.Fatal(err)
	}
	defer found.Close()

	got := map[string]string{}
	for _, f := range found.Files {
		s, err := found.Step(f)
		if err != nil {
			t.Fatal(err)
		}
		got[s.Path] = string(s.After.Data)
	}
	if want := map[string]string{"kept": "1", "replaced": "2"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFindNeedsExactlyOneSavedChange(t *testing.T) {
	folder := Folder(t.TempDir())
	save(t, folder, "a1", nil)
	save(t, folder, "a2", nil)
	save(t, folder, "never-put")
	if err := save(t, folder, "removed", nil).Remove(); err != nil {
		t.Fatal(err)
	}

	if _, err := folder.Find("a"); !fault.Is(err, fault.Invalid) {
		t.Errorf("the start of two names: got %v, want invalid input", err)
	}
	for _, name := range []string{"b", "never-put", "removed"} {
		if _, err := folder.Find(name); !errors.Is(err, ErrNotFound) {
			t.Errorf("%s: got %v, want ErrNotFound", name, err)
		}
	}
}

func TestALostPackIsDamage(t *testing.T) {
	c := save(t, Folder(t.TempDir()), "a", []Step{edit("f", "1")})
	if err := os.Remove(c.packName(0)); err != nil {
		t.Fatal(err)
	}

	if _, err := c.Step(c.Files[0]); !fault.Is(err, fault.Damaged) {
		t.Errorf("got %v, want damage", err)
	}
}
