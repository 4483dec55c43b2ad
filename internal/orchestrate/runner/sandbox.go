package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/orchestrate/runner/netns"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// sandbox is bubblewrap: the machine's own files, but only the worktree can be written.
type sandbox struct{ settings config.Runners }

func (s sandbox) Lacks(ctx context.Context) []Lack {
	lacks := bwrapLacks(ctx, isolation())
	if s.settings.Network {
		lacks = append(lacks, networkLacks()...)
	}
	return lacks
}

func (s sandbox) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	home := OwnHome(j.Scratch)
	if err := makeHome(home, s.settings.Share); err != nil {
		return proc.Outcome{}, err
	}

	cmd := j.Command
	cmd.Env = slices.Concat(sandboxVariables(j.Host), []string{pathWithBelay(), "HOME=" + home, "TMPDIR=/tmp"}, j.Env)
	if s.settings.Network {
		network := netns.Network{
			Bwrap:   bwrapFor(j),
			Ports:   openPorts(s.settings.Ports, cmd.Env),
			Self:    Self(),
			Scratch: j.Scratch,
		}
		return network.Run(ctx, cmd)
	}

	// A shell starts the command, because bwrap's own status for a missing program is that of a failed test.
	cmd.Args = slices.Concat(bwrapFor(j), []string{"--", "/bin/sh", "-c", `exec "$@"`, "belay"}, j.Args)
	return cmd.Run(ctx)
}

// isolation is the start of bubblewrap's command line, which is the same for every job.
func isolation() []string {
	return []string{
		"bwrap", "--die-with-parent", "--new-session", "--unshare-all", "--cap-drop", "ALL",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
		"--tmpfs", "/run", "--tmpfs", "/tmp", // the sockets in these would lead out, so both are empty
	}
}

// bwrapFor returns bubblewrap with its options for a job.
func bwrapFor(j Job) []string {
	args := isolation()

	needed := append(filepath.SplitList(os.Getenv("PATH")), Self())
	if j.Git != "" {
		needed = append(needed, j.Git)
	}
	for _, path := range needed {
		path = fsx.Resolve(path)
		wouldBeHidden := strings.HasPrefix(path, "/tmp/") || strings.HasPrefix(path, "/run/")
		if wouldBeHidden {
			args = append(args, "--ro-bind-try", path, path)
		}
	}

	args = append(args, "--bind", j.Dir, j.Dir)
	if j.Git != "" {
		args = append(args, "--ro-bind", j.gitLink(), j.gitLink())
	}
	return append(args, "--bind", j.Scratch, j.Scratch, "--chdir", j.Dir)
}

// sandboxVariables returns the user's variables, but for those that would lead to a store or to the real home.
func sandboxVariables(host []string) []string {
	return slices.DeleteFunc(slices.Clone(host), func(entry string) bool {
		return strings.HasPrefix(entry, "BELAY_DATABASE_URL=") || strings.HasPrefix(entry, "XDG_")
	})
}

// makeHome makes a home folder for one run, with copies of the files that the user shares from their own.
func makeHome(home string, shared []string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}

	own, _ := os.UserHomeDir() // without one, there is nothing to share
	for _, name := range shared {
		data, err := os.ReadFile(filepath.Join(own, name))
		if fsx.Missing(err) {
			continue
		}
		if err != nil {
			return err
		}
		if err := fsx.Replace(filepath.Join(home, name), 0o600, fsx.Bytes(data)); err != nil {
			return err
		}
	}
	return nil
}
