package replica

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

const logRef = "refs/belay/log"

// host is the repository through which a test's clones sync.
type host struct {
	t       *testing.T
	repo    git.Repo
	project string
}

// clone is a repository with a store, whose origin is a host.
type clone struct {
	t *testing.T
	Sync
}

func runGit(t *testing.T, repo git.Repo, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir = repo.Root

	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func newRepo(t *testing.T) git.Repo {
	t.Helper()
	dir := t.TempDir()
	runGit(t, git.Repo{Root: dir}, "init", "--quiet", "--template=")

	repo, err := git.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func newHost(t *testing.T) host {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return host{t: t, repo: newRepo(t), project: store.NewID()}
}

func (h host) clone() clone {
	h.t.Helper()
	repo := newRepo(h.t)
	runGit(h.t, repo, "remote", "add", "origin", h.repo.Root)

	s, discard, err := store.Scratch(h.t.Context(), h.project)
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(discard)

	return clone{h.t, Sync{
		Store:     s,
		Writer:    store.Writer{Actor: oplog.Actor{ID: "id-red", Name: "red"}, Action: "test"},
		Remote:    Remote{Repo: repo, Name: "origin", Ref: logRef},
		MayCreate: true,
	}}
}

// tip returns "" if the host has no log.
func (h host) tip() string {
	return runGit(h.t, h.repo, "for-each-ref", "--format=%(objectname)", logRef)
}

// commit adds files at the log's ref, as something other than a sync would.
func (h host) commit(files map[string]string) {
	h.t.Helper()
	tip, err := h.repo.Build(h.t.Context(), h.tip(), "By hand", func(add git.AddFile) error {
		for path, data := range files {
			if err := add(path, []byte(data)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		h.t.Fatal(err)
	}
	runGit(h.t, h.repo, "update-ref", logRef, tip)
}

// history returns all the text that the log's commits have ever had.
func (h host) history() string { return runGit(h.t, h.repo, "log", "--patch", logRef) }

func segmentPath(data string) string {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(data)))
	return "ops/" + sum[:2] + "/" + sum + ".jsonl"
}

func (c clone) update(fn func(*store.Tx) error) {
	c.t.Helper()
	if err := c.Store.Update(c.t.Context(), c.Writer, fn); err != nil {
		c.t.Fatal(err)
	}
}

func (c clone) view(fn func(*store.Tx) error) {
	c.t.Helper()
	if err := c.Store.View(c.t.Context(), fn); err != nil {
		c.t.Fatal(err)
	}
}

func (c clone) addTask(title string) {
	c.t.Helper()
	c.update(func(tx *store.Tx) error {
		tx.Create(record.Task).Set(record.Title, title)
		return nil
	})
}

// lastOp returns the store's latest op, as a line of a segment.
func (c clone) lastOp() (line string) {
	c.t.Helper()
	c.view(func(tx *store.Tx) error {
		return tx.Lines(func(l store.Line) error {
			line = string(l.Bytes) + "\n"
			return nil
		})
	})
	return line
}

// sync runs a sync that must succeed, and move so many ops.
func (c clone) sync(received, sent int) Report {
	c.t.Helper()
	report, err := c.Run(c.t.Context())
	if err != nil {
		c.t.Fatal(err)
	}
	if report.Received != received || report.Sent != sent {
		c.t.Fatalf("it received %d and sent %d, want %d and %d", report.Received, report.Sent, received, sent)
	}
	return report
}

func (c clone) requireTasks(want ...string) {
	c.t.Helper()
	var got []string
	c.view(func(tx *store.Tx) error {
		tasks, err := tx.Records(store.Of(record.Task))
		for _, task := range tasks {
			got = append(got, task.Get(record.Title))
		}
		return err
	})

	slices.Sort(got)
	if !slices.Equal(got, want) {
		c.t.Fatalf("the tasks are %q, want %q", got, want)
	}
}

func (c clone) requireUnsent(want int) {
	c.t.Helper()
	c.view(func(tx *store.Tx) error {
		got, err := Unsent(tx)
		if got != want {
			c.t.Errorf("%d ops are unsent, want %d", got, want)
		}
		return err
	})
}

// requireAside wants one thing kept aside for each reason, and nothing else.
func (c clone) requireAside(want ...string) {
	c.t.Helper()
	var got []string
	c.view(func(tx *store.Tx) error {
		aside, err := tx.Unapplied()
		for _, a := range aside {
			got = append(got, slices.Repeat([]string{a.Reason}, a.Count)...)
		}
		return err
	})

	slices.Sort(got)
	if !slices.Equal(got, want) {
		c.t.Fatalf("it keeps %q aside, want %q", got, want)
	}
}

func TestClonesExchangeWhatIsNewAndNothingPrivate(t *testing.T) {
	h := newHost(t)
	a := h.clone()
	b := h.clone()
	a.addTask("from a")
	a.requireUnsent(0) // they count only once it has synced
	if report := a.sync(0, 1); !report.Created {
		t.Error("the first sync does not say that it created the log")
	}

	b.addTask("from b")
	b.sync(1, 1)

	a.addTask("later")
	a.update(func(tx *store.Tx) error {
		note := tx.Create(record.Trap)
		note.Set(record.Title, "for this machine")
		note.Set(record.Private, "true")
		return nil
	})
	a.requireUnsent(1)
	a.sync(1, 1)
	a.requireUnsent(0)
	a.requireTasks("from a", "from b", "later")

	a.sync(0, 0)
	if commits := runGit(t, h.repo, "rev-list", "--count", logRef); commits != "3" {
		t.Errorf("the log has %s commits, want one for each of the 3 syncs that sent something", commits)
	}
	if strings.Contains(h.history(), "for this machine") {
		t.Error("a private record was sent")
	}
}

func TestWhichSyncsCreateNoLog(t *testing.T) {
	h := newHost(t)
	c := h.clone()
	c.addTask("a")

	hook := c
	hook.MayCreate = false
	if _, err := hook.Run(t.Context()); !errors.Is(err, ErrNoLog) {
		t.Errorf("a sync that may not create the log gives %v", err)
	}

	dry := c
	dry.Writer.DryRun = true
	dry.sync(0, 1)

	if h.tip() != "" {
		t.Error("the log was created")
	}
}

func TestARemoteThatCannotBeReachedIsWorthAnotherTry(t *testing.T) {
	c := newHost(t).clone()
	runGit(t, c.Remote.Repo, "remote", "set-url", "origin", filepath.Join(t.TempDir(), "missing"))

	_, err := c.Run(t.Context())

	if err == nil || fault.From(err).Code.Exit() != 1 || !fault.From(err).Retryable {
		t.Errorf("got %v, want exit 1 and retryable", err)
	}
}

func TestALostRefComesBackOnlyByARestore(t *testing.T) {
	h := newHost(t)
	c := h.clone()
	c.addTask("a")
	c.sync(0, 1)
	runGit(t, h.repo, "update-ref", "-d", logRef)

	_, err := c.Run(t.Context())
	if err == nil || fault.From(err).Code.Exit() != 3 || h.tip() != "" {
		t.Fatalf("got %v and the tip %q, want exit 3 and no log", err, h.tip())
	}

	c.Restore = true
	c.sync(0, 1)
	h.clone().sync(1, 0)
}

func TestARefThatIsNoLogIsLeftAlone(t *testing.T) {
	h := newHost(t)
	h.commit(map[string]string{"main.go": "package main\n"})
	code := h.tip()
	c := h.clone()
	c.addTask("a")

	for _, c.Restore = range []bool{false, true} {
		_, err := c.Run(t.Context())
		if err == nil || fault.From(err).Code.Exit() != 5 || h.tip() != code {
			t.Errorf("with restore %t: got %v, want exit 5 and the ref as it was", c.Restore, err)
		}
	}
}

func TestAMalformedSegmentIsQuarantinedUntilARestoreDropsIt(t *testing.T) {
	tests := []struct {
		name    string
		segment func(op string) (path, data string)
		why     string
		tasks   []string
	}{
		{
			name:    "a line that is no op",
			segment: func(op string) (string, string) { return segmentPath("garbage\n" + op), "garbage\n" + op },
			why:     "line 1 is no op",
			tasks:   []string{"beside it", "in it"},
		},
		{
			name:    "bytes of another name",
			segment: func(op string) (string, string) { return segmentPath("other"), op },
			why:     "do not match its name",
			tasks:   []string{"beside it"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			h := newHost(t)
			writer := h.clone()
			c := h.clone()
			writer.addTask("beside it")
			sound := writer.lastOp()
			writer.addTask("in it")
			path, data := tt.segment(writer.lastOp())
			h.commit(map[string]string{"BELAY": "", segmentPath(sound): sound, path: data})

			said := c.sync(len(tt.tasks), 0).Quarantined
			if len(said) != 1 || !strings.Contains(said[0], path) || !strings.Contains(said[0], tt.why) {
				t.Errorf("it reports %q, want %s with %q", said, path, tt.why)
			}
			c.requireTasks(tt.tasks...)
			c.requireAside(store.Quarantined)

			c.Restore = true
			c.sync(0, 0)
			c.requireAside()
			if strings.Contains(h.history(), path) {
				t.Error("the restored log still has the segment")
			}
		})
	}
}

func TestOpsThatCannotBeAppliedAreKeptAndRelayed(t *testing.T) {
	h := newHost(t)
	stranger := host{t: t, repo: h.repo, project: store.NewID()}.clone()
	stranger.addTask("of another project")
	foreign := stranger.lastOp()
	newer := strings.Replace(foreign, `"v":1`, `"v":99`, 1)
	h.commit(map[string]string{"BELAY": "", segmentPath(foreign): foreign, segmentPath(newer): newer})

	c := h.clone()
	c.sync(2, 0)
	c.requireTasks()
	c.requireAside(store.Foreign, store.Newer)

	second := newHost(t)
	runGit(t, c.Remote.Repo, "remote", "add", "second", second.repo.Root)
	c.Remote.Name = "second"
	c.sync(0, 2)
	if sent := second.history(); !strings.Contains(sent, foreign[:len(foreign)-1]) ||
		!strings.Contains(sent, `"v":99`) {
		t.Errorf("the second remote has only:\n%s", sent)
	}
}

func TestASyncThatIsOvertakenStartsAgain(t *testing.T) {
	h := newHost(t)
	fast := h.clone()
	slow := h.clone()
	fast.addTask("first")
	fast.sync(0, 1)
	fast.addTask("meanwhile")
	slow.addTask("slow")

	isOvertaken := false
	slow.Around = func(_ *store.Tx, ingest func() error) error { // which runs between its fetch and its push
		if !isOvertaken {
			isOvertaken = true
			fast.sync(0, 1)
		}
		return ingest()
	}
	slow.sync(2, 1)

	fast.sync(1, 0)
	fast.requireTasks("first", "meanwhile", "slow")
}

func TestAPurgeReplacesTheLogAndReachesOtherClones(t *testing.T) {
	const secret = "hunter2hunter2"
	h := newHost(t)
	a := h.clone()
	b := h.clone()
	a.addTask("Log in with " + secret)
	a.sync(0, 1)
	b.sync(1, 0)
	b.addTask("written offline")

	a.update(func(tx *store.Tx) error {
		_, err := tx.Purge(store.Secret{Text: secret})
		return err
	})
	report := a.sync(0, 2) // the rest of the title, and the erasure
	if commits := runGit(t, h.repo, "rev-list", "--count", logRef); commits != "1" || !report.Rewritten {
		t.Errorf("the log has %s commits and the report is %+v, want one commit and a rewrite", commits, report)
	}

	b.sync(2, 1)
	b.requireTasks("Log in with [erased]", "written offline")
	if strings.Contains(h.history(), secret) {
		t.Error("the log still has the secret")
	}
}
