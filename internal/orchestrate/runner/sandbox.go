package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// sandbox is bubblewrap: the machine's own files, but only the worktree can be written.
type sandbox struct{ config.Runners }

// The sockets in /run and /tmp would lead out, so both are empty.
func (s sandbox) walls() []string {
	args := strings.Fields("bwrap --die-with-parent --new-session --unshare-all --cap-drop ALL --ro-bind / / --dev /dev --proc /proc --tmpfs /run --tmpfs /tmp")
	if s.Network {
		args = append(args, "--share-net")
	}
	return args
}

func (s sandbox) Lacks(ctx context.Context) []Lack {
	if lacks := lacksProgram("bwrap", "the package bubblewrap"); lacks != nil {
		return lacks
	}
	if why := try(ctx, append(s.walls(), "true")...); why != "" {
		return []Lack{{"the right to make namespaces: " + why, everything, true}}
	}
	return nil
}

func (s sandbox) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	home, err := s.home(j.Scratch)
	if err != nil {
		return proc.Outcome{}, err
	}
	args := s.walls()
	for _, needed := range append(filepath.SplitList(os.Getenv("PATH")), j.Git, Self(), "/etc/resolv.conf") {
		if needed = fsx.Resolve(needed); strings.HasPrefix(needed, "/tmp/") || strings.HasPrefix(needed, "/run/") {
			args = append(args, "--ro-bind-try", needed, needed)
		}
	}
	starter := []string{"/bin/sh", "-c", `exec "$@"`, "belay"} // bwrap's own status for a missing program is that of a failed test
	link := filepath.Join(j.Dir, ".git")                       // git outside follows it
	j.Args = slices.Concat(args, []string{"--bind", j.Dir, j.Dir, "--ro-bind", link, link, "--bind", j.Scratch, j.Scratch, "--chdir", j.Dir, "--"}, starter, j.Args)
	host := slices.DeleteFunc(slices.Clone(j.Host), func(entry string) bool { // these would lead to a store, or to the real home
		return strings.HasPrefix(entry, "BELAY_DATABASE_URL=") || strings.HasPrefix(entry, "XDG_")
	})
	j.Env = slices.Concat(host, []string{pathWithBelay(), "HOME=" + home, "TMPDIR=/tmp"}, j.Env)
	return j.Run(ctx)
}

// home makes a home folder that goes with the run, with copies of the files that the user shares.
func (s sandbox) home(scratch string) (string, error) {
	home := filepath.Join(scratch, "home")
	err := os.MkdirAll(home, 0o700)
	own, _ := os.UserHomeDir() // without one, there is nothing to share
	for _, name := range s.Share {
		data, readErr := os.ReadFile(filepath.Join(own, name))
		if !fsx.Missing(readErr) {
			err = cmp.Or(err, readErr, fsx.Replace(filepath.Join(home, name), 0o600, fsx.Bytes(data)))
		}
	}
	return home, err
}
