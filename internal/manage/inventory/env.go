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

// releasesURL is the repository whose tags are Belay's releases.
const releasesURL = "https://github.com/belay-dev/belay"

type envInput struct {
	CheckUpdate bool `json:"check_update" doc:"Also ask Belay's repository for a newer release. Nothing else here uses the network"`
}

// toolchain is a compiler, runtime or build tool on the PATH.
type toolchain struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Version string `json:"version"` // empty if it did not say
}

// environment is where Belay runs.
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

// update says whether there is a later release than the one that runs.
type update struct {
	Latest string `json:"latest"`
	Newer  bool   `json:"newer"`
}

func (u update) String() string {
	if u.Newer {
		return u.Latest
	}
	return "none; the latest release is " + cmp.Or(u.Latest, "yet to come")
}

func (e environment) Print(p *term.Page) {
	p.Field("belay", e.Version)
	if e.Update != nil {
		p.Field("newer", e.Update.String())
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

// describeEnvironment also works outside a repository, and without a store.
func describeEnvironment(
	ctx context.Context, ws *workspace.Workspace, in envInput, version string,
) (environment, error) {
	env := environment{
		Version:      version,
		ReleaseNotes: releaseNotes,
		OS:           runtime.GOOS,
		Arch:         runtime.GOARCH,
		CPUs:         runtime.NumCPU(),
		Shell:        os.Getenv("SHELL"),
		Worktree:     ws.Repo.Root,
		Assignment:   ws.Caller.Assigned,
		Toolchains:   findToolchains(ctx),
		Harnesses:    findHarnesses(),
	}
	if ws.Repo.Root != "" {
		env.Branch = ws.Repo.Branch()
	}
	if ws.Store != nil {
		env.Store = cmp.Or(ws.Store.Server, "sqlite")
	}
	if !in.CheckUpdate {
		return env, nil
	}

	tags, err := releaseTags(ctx)
	if err != nil {
		return env, err
	}
	env.Update = updateAmong(tags, version)
	return env, nil
}

func findHarnesses() []string {
	names := []string{}
	for _, h := range harness.All() {
		if h.IsOnPath() {
			names = append(names, h.Name)
		}
	}
	return names
}

const toolchainNames = "git go node npm pnpm bun deno python3 uv cargo rustc java mvn dotnet ruby php " +
	"gcc clang make cmake docker"

func findToolchains(ctx context.Context) []toolchain {
	found := []toolchain{}
	for name := range strings.FieldsSeq(toolchainNames) {
		if path, err := exec.LookPath(name); err == nil {
			found = append(found, toolchain{Name: name, Path: path})
		}
	}

	var asking sync.WaitGroup
	for i, t := range found {
		asking.Go(func() { found[i].Version = t.askVersion(ctx) })
	}
	asking.Wait()
	return found
}

// askVersion runs the program outside the repository, whose files could choose what runs, or have it downloaded.
func (t toolchain) askVersion(ctx context.Context) string {
	offline := []string{
		"GOTOOLCHAIN=local",
		"COREPACK_ENABLE_NETWORK=0",
		"RUSTUP_AUTO_INSTALL=0",
		"NO_UPDATE_NOTIFIER=1",
	}
	command := proc.Command{
		Args:    []string{t.Path, t.versionFlag()},
		Dir:     "/",
		Env:     append(os.Environ(), offline...),
		Timeout: 5 * time.Second,
		Keep:    4096,
	}

	outcome, err := command.Run(ctx)
	if err != nil || outcome.Exit != 0 {
		return ""
	}
	return string(regexp.MustCompile(`\d+\.\d+(\.\d+)?`).Find(outcome.Output))
}

func (t toolchain) versionFlag() string {
	switch t.Name {
	case "go":
		return "version"
	case "java":
		return "-version"
	default:
		return "--version"
	}
}

func releaseTags(ctx context.Context) ([]string, error) {
	user, err := config.LoadUser()
	if err != nil {
		return nil, err
	}
	return git.Tags(ctx, cmp.Or(user.Update.Source, releasesURL))
}

// updateAmong compares a version with the latest of the tags, pre-releases apart.
func updateAmong(tags []string, version string) *update {
	latest := ""
	for _, tag := range tags {
		if semver.Prerelease(tag) == "" && semver.Compare(tag, latest) > 0 {
			latest = tag
		}
	}
	return &update{Latest: latest, Newer: semver.Compare(latest, version) > 0}
}
