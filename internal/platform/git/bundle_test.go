package git

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestABundleIsSearchedInsideItsObjects(t *testing.T) {
	r := Repo{Root: t.TempDir()}
	r.CommonDir = r.Path(".git")
	run := func(args ...string) {
		t.Helper()
		settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"}
		if _, err := Run(t.Context(), r.Root, append(settings, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	run("init", "--quiet")
	words := []string{"the first of the words", "a second one", "and then the very last"}
	for _, word := range words { // the versions are alike, so that some are deltas
		if err := os.WriteFile(r.Path("f"), []byte(strings.Repeat("filler\n", 500)+word), 0o600); err != nil {
			t.Fatal(err)
		}
		run("add", "f")
		run("commit", "--quiet", "--message", "Work")
	}

	bundle, err := r.Bundle(t.Context(), 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	holds := func(bundle []byte, text string, want bool) {
		t.Helper()
		if got, err := BundleHolds(t.Context(), t.TempDir(), bundle, text); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, word := range words {
		holds(bundle, word, true)
	}
	holds(bundle, "absent", false)

	// One that is past half of the limit leaves out what a remote has.
	run("update-ref", "refs/remotes/origin/main", "HEAD~2")
	run("repack", "-adq")
	thin, err := r.Bundle(t.Context(), 2000)
	if err != nil {
		t.Fatal(err)
	}
	holds(thin, words[0], false)
	holds(thin, words[1], true)

	if _, err := r.Bundle(t.Context(), 100); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit, the error is %v", err)
	}
}

func FuzzHistory(f *testing.F) {
	f.Add("aa bb Ann 1 +0000\tcommit: One\n")
	f.Add("\x01id\nparent\n1\n1 a@b\nSubject\x00\n:100644 100644 aa bb M\x00path\x00")
	f.Add("# v2 git bundle\n-aa subject\nbb HEAD\n\nPACK\x00\x00\x00\x02\x00\x00\x00\x01\xf0")
	f.Fuzz(func(t *testing.T, out string) {
		ids := ReadBundleHeader([]byte(out)).Needs
		for _, m := range parseMakings([]byte(out)) {
			ids = append(ids, m.To)
		}
		for _, r := range parseRevisions(splitAtNUL(out)) {
			ids = append(ids, r.ID)
		}
		for _, id := range ids {
			if !strings.Contains(out, id) || strings.Contains(id, "\n") {
				t.Errorf("%q is no id in the input", id)
			}
		}
	})
}
