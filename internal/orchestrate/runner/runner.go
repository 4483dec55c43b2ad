// Package runner runs one command on a worktree, more or less apart from the machine. In every runner
// the worktree, Belay and its socket have the same paths, so the command need not know which it is in.
package runner

import (
	"cmp"
	"context"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Runner is one way to run a command.
type Runner interface {
	// Lacks says what this machine is missing for it.
	Lacks(ctx context.Context) []Lack
	// Run returns once nothing of the command is left. An error means that it did not run, or that ctx ended.
	Run(ctx context.Context, j Job) (proc.Outcome, error)
}

// Lack is something that a runner is missing.
type Lack struct {
	What     string `json:"what"`
	Prevents string `json:"prevents"`
	Fatal    bool   `json:"fatal"` // nothing runs without it
}

const everything = "any run"

// Job is a command whose Dir is a worktree, and whose Env is only what it needs for this run.
type Job struct {
	proc.Command
	ID      string
	Host    []string // the user's own variables
	Git     string   // the repository's own folder, to be read
	Scratch string   // a folder that goes with the run
	Socket  string   // in Scratch, if it is served
}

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

// New returns a runner with the user's settings. memory is a folder in which it may note what it learns of this machine.
func New(name Name, settings config.Runners, memory string) Runner {
	switch name {
	case Sandbox:
		return sandbox{settings}
	case Container:
		return container{settings}
	case VM:
		return machine{settings, memory}
	default:
		return local{}
	}
}

type local struct{}

func (local) Lacks(context.Context) []Lack { return nil }

func (local) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	j.Env = slices.Concat(j.Host, []string{pathWithBelay()}, j.Env)
	return j.Run(ctx)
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

// passed returns those of the user's variables that the settings let into a container or a VM.
func passed(settings config.Runners, host []string) []string {
	return slices.DeleteFunc(slices.Clone(host), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(settings.Env, name)
	})
}

func lacksProgram(program, from string) []Lack {
	if _, err := exec.LookPath(program); err != nil {
		return []Lack{{program + " on PATH, from " + from, everything, true}}
	}
	return nil
}

// isPortable reports whether this program runs on any Linux, whatever libraries that has.
func isPortable() bool {
	f, err := elf.Open(Self())
	if err != nil {
		return false
	}
	defer f.Close()
	return runtime.GOOS == "linux" && f.Section(".interp") == nil
}

const portableBuild = "a static Linux build of Belay, as `make build` or CGO_ENABLED=0 gives"

// try runs a command that should succeed at once, and returns what it says if it does not.
func try(ctx context.Context, args ...string) string {
	out, err := proc.Command{Args: args, Env: os.Environ(), Timeout: 30 * time.Second, Keep: 300}.Run(ctx)
	if err != nil {
		return err.Error()
	} else if out.Exit != 0 {
		return cmp.Or(text.Line(string(out.Output)), "it failed")
	}
	return ""
}
