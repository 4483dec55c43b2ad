package dispatch

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func candidatesOf(tasks []*record.Record) []candidate {
	var candidates []candidate
	for _, task := range tasks {
		candidates = append(candidates, candidate{Lane: worktree.Lane{Task: task.ID}, task: task})
	}
	return candidates
}

func TestLandingOrder(t *testing.T) {
	ws := wstest.New(t)
	for _, tt := range []struct {
		name  string
		tasks []taskSpec
		want  string
	}{
		{"as given", []taskSpec{{title: "a"}, {title: "b"}}, "ab"},
		{"by rank", []taskSpec{{title: "a", rank: 3}, {title: "b", rank: 1}, {title: "c", rank: 2}}, "bca"},
		{
			"a prerequisite before any rank",
			[]taskSpec{{title: "a", rank: 3}, {title: "b", rank: 1, hardAfter: "a"}, {title: "c", rank: 2}},
			"cab",
		},
		{"a soft one too", []taskSpec{{title: "a", rank: 2}, {title: "b", rank: 1, softAfter: "a"}}, "ab"},
	} {
		withTasks(t, ws, tt.tasks, func(_ *store.Tx, tasks []*record.Record) error {
			got := ""
			for _, c := range inLandingOrder(candidatesOf(tasks)) {
				got += c.task.Get(record.Title)
			}
			if got != tt.want {
				t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
			}
			return nil
		})
	}
}

func TestWhichLanesWaitToLand(t *testing.T) {
	ws := wstest.New(t)
	passed := taskSpec{title: "a", status: record.InHumanReview}
	done := taskSpec{title: "a", status: record.Done, hasLane: true}
	dropped := taskSpec{title: "a", status: record.Dropped, hasLane: true}
	next := taskSpec{title: "b", status: record.Done, hardAfter: "a"}

	for _, tt := range []struct {
		name        string
		tasks       []taskSpec // of which the last is asked about
		accepts     bool
		firstLanded bool
		want        string
	}{
		{name: "done", tasks: []taskSpec{done}},
		{name: "passed", tasks: []taskSpec{passed}, want: "has passed, and waits for a person to accept it"},
		{name: "passed, and accepted now", tasks: []taskSpec{passed}, accepts: true},
		{name: "unjudged", tasks: []taskSpec{{title: "a", status: record.InReview}}, accepts: true, want: "is in_review"},
		{name: "dropped", tasks: []taskSpec{dropped}, want: "is dropped"},
		{name: "before its prerequisite", tasks: []taskSpec{done, next}, want: "builds on task a, which has not landed"},
		{name: "after its prerequisite", tasks: []taskSpec{done, next}, firstLanded: true},
		{name: "after a dropped prerequisite", tasks: []taskSpec{dropped, next}},
	} {
		withTasks(t, ws, tt.tasks, func(tx *store.Tx, tasks []*record.Record) error {
			l := lander{ws: ws, accepts: tt.accepts, landed: map[string]bool{tasks[0].ID: tt.firstLanded}}
			c, err := loadCandidate(ws, tx, worktree.Lane{}, tasks[len(tasks)-1])
			if got := byTitle(l.whyWaiting(c), tasks); got != tt.want {
				t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
			}
			return err
		})
	}
}

func TestWhoMayLandWhat(t *testing.T) {
	ws := newProject(t)
	wstest.WriteFile(t, ws, "a.txt", "edited\n")
	person := wstest.As(ws, wstest.Person("ann"))

	for _, tt := range []struct {
		name    string
		ws      *workspace.Workspace
		accepts bool
		file    string
		want    fault.Code
	}{
		{"an agent lands", ws, false, "b.txt", ""},
		{"an agent accepts", ws, true, "b.txt", fault.Refused},
		{"a person accepts", person, true, "b.txt", ""},
		{"an agent lands the settings", ws, false, ".belay/config.toml", fault.Refused},
		{"a person lands the settings", person, false, ".belay/config.toml", ""},
		{"a person lands on an edited file", person, false, "a.txt", fault.Conflict},
	} {
		err := mayLand(tt.ws.Caller, ws.Repo, tt.accepts)
		if err == nil {
			err = checkFilesAreFree(t.Context(), tt.ws, []string{tt.file})
		}
		if codeOf(err) != tt.want {
			t.Errorf("%s: got %v, want %q", tt.name, err, tt.want)
		}
	}

	wstest.Git(t, ws, "switch", "--quiet", "--detach")
	if err := mayLand(person.Caller, ws.Repo, false); codeOf(err) != fault.Conflict {
		t.Errorf("landing on no branch gives %v", err)
	}
}

func TestARefusedLaneDoesNotStopTheOthers(t *testing.T) {
	ws := newProject(t)
	laneWith(t, ws, taskSpec{title: "conflicting", status: record.Done}, "a.txt", "theirs\n")
	unjudged := laneWith(t, ws, taskSpec{title: "unjudged", status: record.Done}, "b.txt", "b\n")
	laneWith(t, ws, taskSpec{title: "good", status: record.Done}, "c.txt", "c\n")
	commitFile(t, ws, "a.txt", "ours\n")

	task := loadTask(t, ws, unjudged.Task)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		tx.Edit(task).Set(record.NeedsReview, "true")
		return nil
	})

	out, err := land(&action.Call{Ctx: t.Context(), Workspace: ws}, landInput{})
	if codeOf(err) != fault.Conflict {
		t.Errorf("the error is %v, want the conflict", err)
	}

	var got []string
	for _, item := range out.Items {
		got = append(got, item.Title+" "+item.Status)
	}
	if want := []string{"conflicting refused", "unjudged refused", "good landed"}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %q", out.Items, want)
	}
	if files := wstest.Git(t, ws, "ls-tree", "--name-only", "main"); files != lines("a.txt c.txt") {
		t.Errorf("the branch has %q", files)
	}
}

func TestLanesCollideWhereTheyChangeTheSameLines(t *testing.T) {
	ws := newProject(t)
	laneWith(t, ws, taskSpec{title: "top"}, "a.txt", lines("top 2 3 4 5"))
	laneWith(t, ws, taskSpec{title: "left"}, "a.txt", lines("1 2 3 4 left"))
	laneWith(t, ws, taskSpec{title: "right"}, "a.txt", lines("1 2 3 4 right"))
	deleting := laneWith(t, ws, taskSpec{title: "gone"}, "b.txt", "b\n")
	if err := os.Remove(filepath.Join(deleting.Dir, "a.txt")); err != nil {
		t.Fatal(err)
	}
	branches := wstest.Git(t, ws, "show-ref")

	titleOf := func(branch string) string {
		title, _, _ := strings.Cut(strings.TrimPrefix(branch, worktree.Prefix), "-")
		return title
	}
	var got []string
	wstest.View(t, ws, func(tx *store.Tx) error {
		collisions, err := findCollisions(t.Context(), ws, tx)
		for _, c := range collisions {
			c.Branch = titleOf(c.Branch)
			c.With = titleOf(c.With)
			got = append(got, c.String())
		}
		return err
	})

	want := []string{
		"right and left both change a.txt:5",
		"gone and top both change a.txt",
		"gone and left both change a.txt",
		"gone and right both change a.txt",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if wstest.Git(t, ws, "show-ref") != branches {
		t.Error("looking for collisions has moved a branch")
	}
}

func TestWhatLandsIsTheUsersAndSignedAsTheySign(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	if err := exec.CommandContext(t.Context(), "ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key).Run(); err != nil {
		t.Skipf("ssh-keygen: %v", err)
	}

	ws := newProject(t)
	lane := laneWith(t, ws, taskSpec{title: "a", status: record.Done}, "b.txt", "b\n")
	wstest.Git(t, ws, "-C", lane.Dir, "commit", "--quiet", "--allow-empty", "--no-gpg-sign",
		"--author=Bo <bo@example.com>", "--date=@1000000000 +0200", "--message=Early\n\ngpgsig is no header here")
	commitFile(t, ws, "c.txt", "c\n")
	before := strings.TrimSpace(wstest.Git(t, ws, "rev-parse", "HEAD"))
	for name, value := range map[string]string{
		"user.name": "Ann", "user.email": "ann@example.com",
		"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": key + ".missing",
	} {
		wstest.Git(t, ws, "config", name, value)
	}

	dryRun := ws.Fork()
	dryRun.DryRun = true
	if _, err := land(&action.Call{Ctx: t.Context(), Workspace: dryRun}, landInput{}); err != nil {
		t.Fatalf("a dry run needs the key: %v", err)
	}

	wstest.Git(t, ws, "config", "user.signingKey", key)
	if err := lane.CatchUp(t.Context(), ws); err != nil {
		t.Fatal(err)
	}
	if _, err := land(&action.Call{Ctx: t.Context(), Workspace: ws}, landInput{}); err != nil {
		t.Fatal(err)
	}

	landed := wstest.Git(t, ws, "log", "--format=raw", before+"..")
	for part, want := range map[string]int{
		"\nparent ":                         1,
		"\nauthor Ann <ann@example.com>":    1,
		"\ncommitter Ann <ann@example.com>": 1,
		"BEGIN SSH SIGNATURE":               1,
		"Belay-Task: " + lane.Task:          1,
	} {
		if got := strings.Count(landed, part); got != want {
			t.Errorf("%q is there %d times, want %d:\n%s", part, got, want, landed)
		}
	}
	lane.Commit = strings.TrimSpace(wstest.Git(t, ws, "rev-parse", "HEAD")) // as its record now says
	if removal, err := lane.Remove(t.Context(), ws); err != nil || removal.Unmerged != "" {
		t.Errorf("the lane is kept: %+v, %v", removal, err)
	}
}
