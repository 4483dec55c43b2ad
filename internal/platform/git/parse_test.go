package git

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestParseStatus(t *testing.T) {
	inHead := Entry{Path: "a b", Mode: Regular, ID: "head"}
	changes := func(c Change) Status { return Status{Changes: []Change{c}} }

	tests := []struct {
		name, line string
		want       Status
	}{
		{name: "a commit", line: "# branch.oid abc", want: Status{Head: "abc"}},
		{name: "no commit yet", line: "# branch.oid (initial)"},
		{name: "a branch", line: "# branch.head main", want: Status{Branch: "main"}},
		{name: "detached", line: "# branch.head (detached)"},
		{name: "a nested repository", line: "? sub/", want: Status{Nested: []string{"sub"}}},
		{name: "an ignored folder", line: "! out/", want: Status{Ignored: []string{"out/"}}},
		{
			name: "edited",
			line: "1 .M N... 100644 100644 100644 head head a b",
			want: changes(Change{Entry: inHead, Unstaged: true}),
		},
		{
			name: "staged",
			line: "1 M. N... 100644 100644 100644 head index a b",
			want: changes(Change{Entry: inHead}),
		},
		{
			name: "staged, and edited again",
			line: "1 MM N... 100644 100755 100755 head index a b",
			want: changes(Change{
				Entry:    inHead,
				Index:    Entry{Path: "a b", Mode: Executable, ID: "index"},
				Unstaged: true,
			}),
		},
		{
			name: "added",
			line: "1 A. N... 000000 100644 100644 0000 index a b",
			want: changes(Change{Entry: Entry{Path: "a b"}}),
		},
		{
			name: "in a conflict",
			line: "u UU N... 100755 100644 100755 100755 base head theirs a b",
			want: changes(Change{Entry: inHead, Unstaged: true}),
		},
		{
			name: "untracked",
			line: "? a b",
			want: changes(Change{Entry: Entry{Path: "a b", Untracked: true}, Unstaged: true}),
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := parseStatus([]string{tt.line}); !reflect.DeepEqual(got, tt.want) {
				t.Errorf("got %+v, want %+v", got, tt.want)
			}
		})
	}
}

func TestParseRawDiff(t *testing.T) {
	got := parseRawDiff([]string{":000000 100644 0000 new A", "added", ":100755 000000 old 0000 D", "deleted"})

	want := []Difference{
		{From: Entry{Path: "added"}, To: Entry{Path: "added", Mode: Regular, ID: "new"}},
		{From: Entry{Path: "deleted", Mode: Executable, ID: "old"}, To: Entry{Path: "deleted"}},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func move(from, to, reason string) string {
	return from + " " + to + " Ann <a@b> 1 +0000\t" + reason + "\n"
}

func TestReflog(t *testing.T) {
	commit := move("aa", "bb", "commit: One")

	tests := []struct{ name, log, before, targets string }{
		{name: "empty"},
		{name: "two commits", log: commit + move("bb", "cc", "commit (amend): Two"), before: "aa", targets: "bb cc"},
		{name: "a pull after a commit", log: commit + move("bb", "cc", "pull: Fast-forward"), targets: "bb cc"},
		{name: "a commit after a pull", log: move("99", "aa", "pull") + commit, before: "aa", targets: "aa bb"},
		{name: "a merge is no plain commit", log: commit + move("bb", "cc", "commit (merge): M"), targets: "bb cc"},
		{name: "a new branch", log: commit + move("bb", "bb", "checkout: moving"), before: "aa", targets: "bb bb"},
		{name: "the first commit", log: move("00", "aa", "commit (initial): One"), before: "00", targets: "aa"},
		{name: "a move to nothing", log: move("aa", "00", "branch: renamed")},
		{name: "a line without its start", log: move("a", "bb", "reset")},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := beforeLastCommits([]byte(tt.log)); got != tt.before {
				t.Errorf("the commits began at %q, want %q", got, tt.before)
			}
			if got := strings.Join(reflogTargets([]byte(tt.log)), " "); got != tt.targets {
				t.Errorf("it led to %q, want %q", got, tt.targets)
			}
		})
	}
}

func FuzzReflog(f *testing.F) {
	f.Add(move("aa", "bb", "commit: One"))
	f.Fuzz(func(t *testing.T, log string) {
		for _, commit := range reflogTargets([]byte(log)) {
			if isZeros(commit) || strings.ContainsAny(commit, " \n") {
				t.Errorf("%q is no commit", commit)
			}
		}
		if before := beforeLastCommits([]byte(log)); !strings.Contains(log, before) {
			t.Errorf("%q is not in the log", before)
		}
	})
}

func TestWithoutPassword(t *testing.T) {
	for said, want := range map[string]string{
		"fatal: https://ann:s3@cret@host.example/r.git": "fatal: https://host.example/r.git",
		"fatal: https://host.example/r@1.git":           "fatal: https://host.example/r@1.git",
	} {
		if got := withoutPassword([]byte(said)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarkFullDisk(t *testing.T) {
	for said, want := range map[string]bool{
		"write error: No space left on device": true,
		"write error. Out of diskspace":        true,
		"not a git repository":                 false,
	} {
		if got := fault.Is(markFullDisk(errors.New(said)), fault.DiskFull); got != want {
			t.Errorf("%q means a full disk: %t", said, got)
		}
	}
}
