package inventory

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/semver"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

//go:embed release.md
var releaseNotes string

const releases = "https://github.com/belay-dev/belay"

type envInput struct {
	CheckUpdate bool `json:"check_update" doc:"Also ask Belay's repository for a newer release. Nothing else here uses the network"`
}

type toolchain struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Version string `json:"version"` // empty if it did not say
}

type environment struct {
	Version      string      `json:"version"`
	ReleaseNotes string      `json:"release_notes"`
	Update       *update     `json:"update,omitempty"`
	OS           string      `json:"os"`
	Arch         string      `json:"arch"`
	CPUs         int         `json:"cpus"`
	Shell        string      `json:"shell,omitempty"`
	Worktree     string      `json:"worktree,omitempty"`
	Branch       string      `json:"branch,omitempty"`
	Store        string      `json:"store,omitempty"`
	Assignment   string      `json:"assignment,omitempty"`
	Toolchains   []toolchain `json:"toolchains"`
	Harnesses    []string    `json:"harnesses"`
}

type update struct {
	Latest string `json:"latest"`
	Newer  bool   `json:"newer"`
}

func (e environment) Print(p *term.Page) {
	p.Field("belay", e.Version)
	if u := e.Update; u != nil && u.Newer {
		p.Field("newer", u.Latest)
	} else if u != nil {
		p.Field("newer", "none; the latest release is "+cmp.Or(u.Latest, "yet to come"))
	}
	p.Field("machine", e.OS+"/"+e.Arch+", "+text.Count(e.CPUs, "CPU"))
	p.Field("shell", e.Shell)
	p.Field("worktree", e.Worktree)
	p.Field("branch", e.Branch)
	p.Field("store", e.Store)
	p.Field("assignment", e.Assignment)
	p.Field("harnesses", strings.Join(e.Harnesses, ", "))
	for _, t := range e.Toolchains {
		p.Field(t.Name, cmp.Or(t.Version, "at "+t.Path))
	}
	p.Text("\n" + e.ReleaseNotes)
}

func env(ctx context.Context, ws *workspace.Workspace, in envInput, version string) (e environment, err error) {
	e = environment{
		Version: version, ReleaseNotes: releaseNotes, OS: runtime.GOOS, Arch: runtime.GOARCH, CPUs: runtime.NumCPU(), Shell: os.Getenv("SHELL"),
		Worktree: ws.Repo.Root, Assignment: ws.Caller.Assigned, Toolchains: toolchains(ctx), Harnesses: []string{},
	}
	if ws.Repo.Root != "" {
		e.Branch = ws.Repo.Branch()
	}
	if ws.Store != nil {
		e.Store = cmp.Or(ws.Store.Server, "sqlite")
	}
	for _, h := range harness.All() {
		if _, err := exec.LookPath(cmp.Or(h.Programs...)); err == nil {
			e.Harnesses = append(e.Harnesses, h.Name)
		}
	}
	if in.CheckUpdate {
		e.Update, err = newer(ctx, version)
	}
	return e, err
}

// toolchains asks each outside the repository, whose files could choose what runs, or have it downloaded.
func toolchains(ctx context.Context) []toolchain {
	all := []toolchain{}
	for name := range strings.FieldsSeq("git go node npm pnpm bun deno python3 uv cargo rustc java mvn dotnet ruby php gcc clang make cmake docker") {
		if path, err := exec.LookPath(name); err == nil {
			all = append(all, toolchain{Name: name, Path: path})
		}
	}
	var asked sync.WaitGroup
	for i, t := range all {
		asked.Go(func() {
			flag := cmp.Or(map[string]string{"go": "version", "java": "-version"}[t.Name], "--version")
			env := append(os.Environ(), "GOTOOLCHAIN=local", "COREPACK_ENABLE_NETWORK=0", "RUSTUP_AUTO_INSTALL=0", "NO_UPDATE_NOTIFIER=1")
			if out, err := (proc.Command{Args: []string{t.Path, flag}, Dir: "/", Env: env, Timeout: 5 * time.Second, Keep: 4096}).Run(ctx); err == nil && out.Exit == 0 {
				all[i].Version = string(regexp.MustCompile(`\d+\.\d+(\.\d+)?`).Find(out.Output))
			}
		})
	}
	asked.Wait()
	return all
}

func newer(ctx context.Context, version string) (*update, error) {
	user, err := config.LoadUser()
	if err != nil {
		return nil, err
	}
	tags, err := git.Tags(ctx, cmp.Or(user.Update.Source, releases))
	var u update
	for _, tag := range tags {
		if semver.Prerelease(tag) == "" && semver.Compare(tag, u.Latest) > 0 {
			u.Latest = tag
		}
	}
	u.Newer = semver.Compare(u.Latest, version) > 0
	return &u, err
}
