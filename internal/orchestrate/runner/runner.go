// Package runner runs one command on a worktree, more or less apart from the machine. In every runner the worktree,
// Belay and its socket have the same paths, so the command need not know which it is in.
package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Runner is one way to run a command.
type Runner interface {
	// Lacks says what this machine is missing for it.
	Lacks(ctx context.Context) []Lack
	// Run returns once nothing of the command is left. An error means that it did not run, or that ctx ended.
	Run(ctx context.Context, j Job) (proc.Outcome, error)
}

// Job is a command whose Dir is a worktree, and whose Env is only what it needs for this run.
type Job struct {
	proc.Command
	ID      string
	Host    []string // the user's own variables
	Git     string   // the repository's own folder, to be read; "" if Dir is a plain copy
	Scratch string   // a folder that is deleted after the run
	Socket  string   // in Scratch, if it is served

	Followed string // a folder in its home, whose logs must be readable while it runs
}

// gitLink returns the worktree's .git file. The command must not change it, since git outside follows it.
func (j Job) gitLink() string { return filepath.Join(j.Dir, ".git") }

// ScratchDir returns a job's own folder. It holds a socket, whose path must be short.
func ScratchDir(id string) string {
	dir := os.TempDir()
	if len(dir) > 60 {
		dir = "/tmp"
	}
	return filepath.Join(dir, "belay-run-"+filepath.Base(id))
}

// OwnHome returns the home folder that a runner makes for a job, in its scratch folder. For a VM, it has only copies
// of the followed logs.
func OwnHome(scratch string) string { return filepath.Join(scratch, "home") }

// Name is input that names a runner.
type Name string

// The runners. A remote phase runs in one of the others, on another machine.
const (
	Local     Name = "local"
	Sandbox   Name = "sandbox"
	Container Name = "container"
	VM        Name = "vm"
	Remote    Name = "remote"
)

// Choices implements schema.Chooser.
func (Name) Choices() []string {
	return []string{string(Local), string(Sandbox), string(Container), string(VM), string(Remote)}
}

// New returns a runner with the user's settings. It may note in cacheDir what it learns of this machine.
func New(name Name, settings config.Runners, cacheDir string) Runner {
	switch name {
	case Sandbox:
		return sandbox{settings: settings}
	case Container:
		return container{settings: settings}
	case VM:
		return microVM{settings: settings, cacheDir: cacheDir}
	default:
		return local{}
	}
}

// UsesImage reports whether a runner's programs come from an image, and are not this machine's.
func UsesImage(r Runner) bool {
	switch r.(type) {
	case container, microVM:
		return true
	default:
		return false
	}
}

// local is a plain process, with all the user's rights.
type local struct{}

func (local) Lacks(context.Context) []Lack { return nil }

func (local) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	cmd := j.Command
	cmd.Env = slices.Concat(j.Host, []string{pathWithBelay()}, j.Env)
	return cmd.Run(ctx)
}

// Self returns the file of this program.
func Self() string {
	self, err := os.Executable()
	if err != nil {
		return "belay"
	}
	return self
}

func pathWithBelay() string {
	return "PATH=" + os.Getenv("PATH") + string(os.PathListSeparator) + filepath.Dir(Self())
}

// allowedVariables returns those of the user's variables that the settings let into a container or a VM.
func allowedVariables(names, host []string) []string {
	return slices.DeleteFunc(slices.Clone(host), func(entry string) bool {
		return !slices.Contains(names, variableName(entry))
	})
}

func variableName(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}
