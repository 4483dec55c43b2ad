package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// container is Podman or Docker: the user's image, with the worktree mounted.
type container struct{ config.Runners }

func (c container) engine() string {
	if _, err := exec.LookPath("podman"); c.Container.Engine == "" && err != nil {
		return "docker"
	}
	return cmp.Or(string(c.Container.Engine), "podman")
}

func (c container) Lacks(ctx context.Context) (lacks []Lack) {
	lacks = lacksProgram(c.engine(), "Podman or Docker")
	if c.Container.Image == "" {
		lacks = append(lacks, Lack{"an image, as image under [runner.container] in your own settings", everything, true})
	} else if lacks == nil {
		if why := try(ctx, c.engine(), "image", "inspect", "--format={{.Id}}", "--", c.Container.Image); why != "" {
			lacks = append(lacks, Lack{"the image " + c.Container.Image + ", which Belay never pulls: " + why, everything, true})
		}
	}
	if !isPortable() {
		lacks = append(lacks, Lack{portableBuild, "Belay's tools inside it, unless the image has this machine's C library", false})
	}
	return lacks
}

func (c container) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	name, link := "belay-"+j.ID, filepath.Join(j.Dir, ".git")
	args := []string{
		c.engine(), "run", "--rm", "--interactive", "--pull=never", "--name", name, "--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable",
		"--workdir", j.Dir, "--env=HOME=/tmp", "--entrypoint=", "--volume", Self() + ":/usr/local/bin/belay:ro",
	}
	for _, mount := range [][2]string{{j.Git, "ro"}, {j.Dir, "rw"}, {link, "ro"}, {j.Scratch, "rw"}, {Self(), "ro"}} {
		if mount[0] != "/usr/local/bin/belay" {
			args = append(args, "--volume", mount[0]+":"+mount[0]+":"+mount[1])
		}
	}
	if !c.Network {
		args = append(args, "--network=none")
	}
	if c.engine() == "docker" { // or else its files would be root's
		args = append(args, fmt.Sprintf("--user=%d:%d", os.Getuid(), os.Getgid()))
	}
	// Only names go on the command line, which other users can read.
	for _, entry := range slices.Concat(passed(c.Runners, j.Host), j.Env) {
		variable, _, _ := strings.Cut(entry, "=")
		args = append(args, "--env", variable)
	}
	j.Args, j.Env = slices.Concat(args, c.Container.Args, []string{"--", c.Container.Image}, j.Args), slices.Concat(j.Host, j.Env)
	out, err := j.Run(ctx)
	if out.Exit < 0 { // ending the client does not end the container
		_ = try(context.WithoutCancel(ctx), c.engine(), "kill", name) // it may be gone
		_ = try(context.WithoutCancel(ctx), c.engine(), "rm", "--force", name)
	}
	return out, err
}
