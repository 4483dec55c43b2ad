package runner

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Lack is something that a runner is missing.
type Lack struct {
	What     string `json:"what"`
	Prevents string `json:"prevents"`
	Fatal    bool   `json:"fatal"` // nothing runs without it
}

func fatalLack(what string) Lack { return Lack{What: what, Prevents: "any run", Fatal: true} }

func programLack(program, from string) Lack { return fatalLack(program + " on PATH, from " + from) }

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

const portableBuild = "a static Linux build of Belay, as `make build` or CGO_ENABLED=0 gives"

// isPortable reports whether this program runs on any Linux, whatever libraries that has.
func isPortable() bool {
	f, err := elf.Open(Self())
	if err != nil {
		return false
	}
	defer f.Close()

	needsLoader := f.Section(".interp") != nil
	return runtime.GOOS == "linux" && !needsLoader
}

// runBriefly runs a command that should succeed at once. If it does not, the error is what it said.
func runBriefly(ctx context.Context, args ...string) error {
	cmd := proc.Command{Args: args, Env: os.Environ(), Timeout: 30 * time.Second, Keep: 300}
	out, err := cmd.Run(ctx)
	if err != nil {
		return err
	}
	if out.Exit != 0 {
		return errors.New(cmp.Or(text.Line(string(out.Output)), "it failed"))
	}
	return nil
}
