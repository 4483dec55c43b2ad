package share

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// scene is a worktree that agents share.
type scene struct {
	t  *testing.T
	ws *workspace.Workspace
}

func newScene(t *testing.T, files map[string]string) scene {
	t.Helper()
	s := scene{t, wstest.New(t)}
	for path, text := range files {
		s.save(path, text)
	}
	s.git("add", ".")
	s.git("commit", "--quiet", "--allow-empty", "--message=Start")
	return s
}

func agent(name string) timeline.Agent { return timeline.Agent{ID: name, Name: name} }

func (s scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s scene) timeline() timeline.Timeline { return timeline.Of(s.ws.Repo, s.ws.Config) }

func (s scene) git(args ...string) string { return wstest.Git(s.t, s.ws, args...) }

// save writes a file as a person does.
func (s scene) save(path, text string) { wstest.WriteFile(s.t, s.ws, path, text) }

func (s scene) read(path string) string {
	data, err := os.ReadFile(s.ws.Repo.Path(path))
	s.must(err)
	return string(data)
}

// write is an agent's edit tool.
func (s scene) write(name, path, text string) {
	s.t.Helper()
	was, err := tree.At(s.ws.Repo.Root).Observe(path)
	s.must(err)
	write := timeline.Write{Path: path, Was: was.SHA256, Expected: fsx.Sum([]byte(text))}
	call := timeline.Call{ID: rand.Text(), Agent: agent(name), Kind: timeline.Editing, Writes: []timeline.Write{write}}

	s.must(s.timeline().BeginWrite(s.t.Context(), call))
	s.save(path, text)
	s.must(s.timeline().EndWrite(s.t.Context(), call.ID, true))
}

func (s scene) edit(name, path, old, replacement string) {
	s.t.Helper()
	text := s.read(path)
	if !strings.Contains(text, old) {
		s.t.Fatalf("%s has no %q", path, old)
	}
	s.write(name, path, strings.Replace(text, old, replacement, 1))
}

// run is an agent's command, which names no file.
func (s scene) run(name string, purpose shell.Purpose, does func()) {
	s.t.Helper()
	call := timeline.Call{ID: rand.Text(), Agent: agent(name), Kind: timeline.Running, Purpose: purpose, Via: "run"}
	s.must(s.timeline().With(s.t.Context(), func(r *timeline.Recorder) error {
		err := r.Look(s.t.Context())
		r.Begin(call)
		return err
	}))
	does()
	s.must(s.timeline().EndWrite(s.t.Context(), call.ID, true))
}

func (s scene) share(claim Claim) Share {
	s.t.Helper()
	share, err := Of(s.t.Context(), s.timeline(), claim)
	s.must(err)
	return share
}

// commit commits an agent's share with git's plumbing, and leaves the tree alone.
func (s scene) commit(name string) {
	s.t.Helper()
	share := s.share(Claim{Agent: agent(name)})
	if err := share.CheckParted(); err != nil {
		s.t.Fatalf("%s: %v", name, err.Issues)
	}
	for _, f := range share.Files {
		version, err := share.Read(s.t.Context(), f)
		s.must(err)
		s.must(s.ws.Repo.Stage(s.t.Context(), f.Path, tree.GitMode(version.Image), version.Data))
	}
	s.git("commit", "--quiet", "--allow-empty", "--message", name)
}

// outcome says what a claim makes of one file: its text, or why it has none.
func (s scene) outcome(claim Claim, path string) string {
	s.t.Helper()
	share := s.share(claim)
	for _, f := range share.Tangled {
		if f.Path == path {
			return "tangled with " + timeline.Who(f.Owners)
		}
	}
	for _, f := range share.Files {
		version, err := share.Read(s.t.Context(), f)
		s.must(err)
		switch {
		case f.Path != path:
		case !version.Exists():
			return "deleted"
		case version.Mode == "0755":
			return "executable " + string(version.Data)
		default:
			return string(version.Data)
		}
	}
	return "nothing"
}
