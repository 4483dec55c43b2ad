package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// allowPatterns is the variable for the few commands that need git to read a path as a pattern.
const allowPatterns = "GIT_LITERAL_PATHSPECS=0"

// Run runs git in dir and returns its output, also after a failure. Git takes no optional locks, so reading never
// rewrites the user's index. An *exec.ExitError stays in the chain of a returned error.
func Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := command(ctx, dir, args...)
	cmd.Stderr = &stderr

	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fault.New(fault.IO, "git is not on PATH").WithHint("Install git.")
	}
	if err != nil {
		return out, markFullDisk(fmt.Errorf("git %s: %w: %s", subcommand(args), err, bytes.TrimSpace(stderr.Bytes())))
	}
	return out, nil
}

// runLine runs git for one value, and returns that without its line break.
func (r Repo) runLine(ctx context.Context, args ...string) (string, error) {
	out, err := Run(ctx, r.Root, args...)
	return strings.TrimSpace(string(out)), err
}

// runWords runs git for names that hold no spaces, such as those of commits and refs.
func (r Repo) runWords(ctx context.Context, args ...string) ([]string, error) {
	out, err := Run(ctx, r.Root, args...)
	return strings.Fields(string(out)), err
}

// runFields runs a command that was given -z, and returns the fields of its output.
func (r Repo) runFields(ctx context.Context, args ...string) ([]string, error) {
	out, err := Run(ctx, r.Root, args...)
	return splitAtNUL(string(out)), err
}

func splitAtNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// runUnhooked runs git for work that is Belay's own: no hook of the user's runs.
// It returns the trimmed output, also after a failure.
func (r Repo) runUnhooked(ctx context.Context, env []string, args ...string) (string, error) {
	settings := []string{
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "maintenance.auto=false",
	}
	var stderr bytes.Buffer
	cmd := command(ctx, r.Root, slices.Concat(settings, args)...)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stderr = &stderr

	data, err := cmd.Output()
	out := strings.TrimSpace(string(data))
	if err != nil {
		// A caller may ask the error whether ctx ended, what git said, and how git exited.
		cancelled := ctx.Err()
		said := markFullDisk(fault.New(fault.IO, "git %s: %s", subcommand(args), bytes.TrimSpace(stderr.Bytes())))
		return out, errors.Join(cancelled, said, err)
	}
	return out, nil
}

// exitStatus returns the status with which git failed, or 0 if the error is not of that sort.
func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// markFullDisk gives the code for a full disk to an error that reports one. Git tells of it only in words.
func markFullDisk(err error) error {
	said := err.Error()
	if strings.Contains(said, "No space left") || strings.Contains(said, "Out of diskspace") {
		return fault.NoSpace(err)
	}
	return err
}

// subcommand returns the first argument after git's own -c settings.
func subcommand(args []string) string {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = environment()
	return cmd
}

// Unbound drops the variables with which a git hook ties its children to one repository. It changes env in place.
func Unbound(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
}
