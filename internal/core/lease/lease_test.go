package lease

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func mustTake(t *testing.T, ws *workspace.Workspace, want Request) {
	t.Helper()
	wstest.Update(t, ws, func(tx *store.Tx) error {
		_, err := takeAll(ws, tx, want)
		return err
	})
}

func on(paths ...string) Request { return Request{Paths: paths} }

func heldPaths(t *testing.T, ws *workspace.Workspace) []string {
	t.Helper()
	var paths []string
	wstest.View(t, ws, func(tx *store.Tx) error {
		leases, err := Held(ws, tx)
		paths = pathsOf(leases)
		return err
	})
	return paths
}

func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}

func TestWhoMayTakeALeasedPath(t *testing.T) {
	red := wstest.New(t)
	mustTake(t, red, on("src"))
	mustTake(t, red, Request{Paths: []string{"go.mod"}, Scope: InProject})

	blue := wstest.Agent("blue")
	subagent := wstest.Agent("helper")
	subagent.Ancestors = []string{red.Caller.ID}

	tests := []struct {
		name            string
		caller          workspace.Caller
		worktree, clone string // if not the holder's
		want            Request
		code            fault.Code
		warns           bool
	}{
		{name: "a free path", caller: blue, want: on("docs")},
		{name: "the same path", caller: blue, want: on("src"), code: fault.Leased},
		{name: "a file in the folder", caller: blue, want: on("src/a.go"), code: fault.Leased},
		{name: "a name that only starts alike", caller: blue, want: on("src2")},
		{name: "one leased among free ones", caller: blue, want: on("docs", "src"), code: fault.Leased},
		{name: "its holder", caller: red.Caller, want: on("src")},
		{name: "its holder's subagent", caller: subagent, want: on("src/a.go")},
		{name: "another worktree", caller: blue, worktree: "side", want: on("src"), warns: true},
		{name: "leased for the project", caller: blue, worktree: "side", want: on("go.mod"), code: fault.Leased},
		{
			name:     "wanted for the project",
			caller:   blue,
			worktree: "side",
			want:     Request{Paths: []string{"src"}, Scope: InProject},
			code:     fault.Leased,
		},
		{name: "another clone", caller: blue, clone: "far", want: on("go.mod"), warns: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			ws := wstest.As(red, tt.caller)
			ws.Repo.Worktree = cmp.Or(tt.worktree, ws.Repo.Worktree)
			ws.Clone = cmp.Or(tt.clone, ws.Clone)
			ws.DryRun = true

			err := ws.Update(t.Context(), func(tx *store.Tx) error {
				_, err := takeAll(ws, tx, tt.want)
				return err
			})

			if codeOf(err) != tt.code {
				t.Errorf("the error is %v, want the code %q", err, tt.code)
			}
			if warns := len(ws.Warnings()) > 0; warns != tt.warns {
				t.Errorf("the warnings are %q", ws.Warnings())
			}
		})
	}
}

func TestTakeFreeLeavesOutWhatIsLeased(t *testing.T) {
	red := wstest.New(t)
	mustTake(t, red, on("a.go"))

	blue := wstest.As(red, wstest.Agent("blue"))
	wstest.Update(t, blue, func(tx *store.Tx) error { return TakeFree(blue, tx, on("a.go", "b.go")) })

	if got := heldPaths(t, blue); !slices.Equal(got, []string{"b.go"}) {
		t.Errorf("blue holds %v, want b.go", got)
	}
	if len(blue.Warnings()) != 1 {
		t.Errorf("the warnings are %q, want one", blue.Warnings())
	}
}

func TestWhatAReleaseEnds(t *testing.T) {
	red := wstest.New(t)
	mustTake(t, red, on("docs", "src/a.go", "src/b.go"))
	mustTake(t, wstest.As(red, wstest.Agent("blue")), on("go.mod", "src/c.go"))

	tests := []struct {
		name  string
		paths []string
		want  []string
		code  fault.Code
	}{
		{name: "no path is all of one's own", want: []string{"docs", "src/a.go", "src/b.go"}},
		{name: "a folder is one's own in it", paths: []string{"src"}, want: []string{"src/a.go", "src/b.go"}},
		{name: "a free path", paths: []string{"README"}},
		{name: "part of a lease", paths: []string{"docs/a.md"}, code: fault.Invalid},
		{name: "another's lease", paths: []string{"go.mod"}, code: fault.Leased},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			wstest.View(t, red, func(tx *store.Tx) error {
				leases, err := leasesToRelease(red, tx, tt.paths)
				if got := pathsOf(leases); !slices.Equal(got, tt.want) || codeOf(err) != tt.code {
					t.Errorf("it ends %v with the error %v, want %v with the code %q", got, err, tt.want, tt.code)
				}
				return nil
			})
		})
	}
}

func TestATasksLeasesEndWithItsClaim(t *testing.T) {
	ws := wstest.New(t)
	ws.Terms.Rules = wstest.Rules{LeasesEndWithClaim(ws.Place())}

	var id string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		task := tx.Create(record.Task)
		task.Set(record.Title, "Fix the login")
		task.Hold(ws.Caller.Actor, tx.Now, time.Hour)
		id = task.Base.ID
		return nil
	})
	mustTake(t, ws, Request{Paths: []string{"login.go"}, Task: id})
	mustTake(t, ws, on("other.go"))

	wstest.Update(t, ws, func(tx *store.Tx) error {
		task, err := tx.Load(id)
		if err != nil {
			return err
		}
		tx.Edit(task).Move(record.Done, tx.Now)
		return nil
	})

	if got := heldPaths(t, ws); !slices.Equal(got, []string{"other.go"}) {
		t.Errorf("it holds %v, want other.go", got)
	}
}

func TestTheOfflineCopyBindsWhileItsLeasesLast(t *testing.T) {
	ws := wstest.New(t)
	later := time.Now().Add(time.Hour)
	saved := offlineCopy{Leases: []KnownLease{
		{Path: "here", AgentID: "id-blue", Worktree: ws.Repo.Worktree, ExpiresAt: later},
		{Path: "everywhere", AgentID: "id-blue", ExpiresAt: later},
		{Path: "elsewhere", AgentID: "id-blue", Worktree: "side", ExpiresAt: later},
		{Path: "lapsed", AgentID: "id-blue", ExpiresAt: time.Now().Add(-time.Second)},
		{Path: "own", AgentID: "id-red", ExpiresAt: later},
	}}
	if err := saved.save(ws.Repo); err != nil {
		t.Fatal(err)
	}

	for file, want := range map[string]fault.Code{
		"here/a":       fault.Leased,
		"everywhere/a": fault.Leased,
		"elsewhere/a":  "",
		"lapsed/a":     "",
		"own/a":        "",
	} {
		if err := MayWriteAsKnown(ws.Caller, ws.Repo, []string{file}); codeOf(err) != want {
			t.Errorf("%s: the error is %v, want the code %q", file, err, want)
		}
	}
}
