package runner

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// belayInContainer is where the image's PATH finds Belay.
const belayInContainer = "/usr/local/bin/belay"

// container is Podman or Docker: the user's image, with the worktree mounted.
type container struct{ settings config.Runners }

func (c container) engine() string {
	if c.settings.Container.Engine != "" {
		return string(c.settings.Container.Engine)
	}
	if isOnPath("podman") {
		return "podman"
	}
	return "docker"
}

func (c container) Lacks(ctx context.Context) []Lack {
	var lacks []Lack
	engine := c.engine()
	hasEngine := isOnPath(engine)
	if !hasEngine {
		lacks = append(lacks, programLack(engine, "Podman or Docker"))
	}

	image := c.settings.Container.Image
	switch {
	case image == "":
		lacks = append(lacks, fatalLack("an image, as image under [runner.container] in your own settings"))
	case hasEngine:
		if err := runBriefly(ctx, engine, "image", "inspect", "--format={{.Id}}", "--", image); err != nil {
			lacks = append(lacks, fatalLack("the image "+image+", which Belay never pulls: "+err.Error()))
		}
	}

	if !isPortable() {
		lacks = append(lacks, Lack{
			What:     portableBuild,
			Prevents: "Belay's tools inside it, unless the image has this machine's C library",
		})
	}
	return lacks
}

func (c container) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	if err := os.MkdirAll(OwnHome(j.Scratch), 0o700); err != nil {
		return proc.Outcome{}, err
	}

	engine := c.engine()
	name := "belay-" + j.ID

	cmd := j.Command
	cmd.Args = c.commandLine(engine, name, j)
	cmd.Env = slices.Concat(j.Host, j.Env)
	out, err := cmd.Run(ctx)

	if out.Exit < 0 { // the client was killed, which does not end the container
		cleanUp := context.WithoutCancel(ctx)
		_ = runBriefly(cleanUp, engine, "kill", name) // it may be gone
		_ = runBriefly(cleanUp, engine, "rm", "--force", name)
	}
	return out, err
}

func (c container) commandLine(engine, name string, j Job) []string {
	args := []string{
		engine, "run", "--rm", "--interactive", "--pull=never", "--name", name,
		"--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable",
		"--workdir", j.Dir, "--env=HOME=" + OwnHome(j.Scratch), "--entrypoint=",
	}
	args = append(args, volumes(j, Self())...)

	if !c.settings.Network {
		args = append(args, "--network=none")
	}
	if engine == "docker" { // or else its files would be root's
		args = append(args, fmt.Sprintf("--user=%d:%d", os.Getuid(), os.Getgid()))
	}

	// Only names go on the command line, which other users can read.
	for _, entry := range slices.Concat(allowedVariables(c.settings.Env, j.Host), j.Env) {
		args = append(args, "--env", variableName(entry))
	}

	args = append(args, c.settings.Container.Args...)
	args = append(args, "--", c.settings.Container.Image)
	return append(args, j.Args...)
}

func volumes(j Job, self string) []string {
	args := []string{
		"--volume", self + ":" + belayInContainer + ":ro",
		"--volume", atSamePath(j.Dir, "rw"),
		"--volume", atSamePath(j.Scratch, "rw"),
	}
	if j.Git != "" {
		args = append(args, "--volume", atSamePath(j.Git, "ro"), "--volume", atSamePath(j.gitLink(), "ro"))
	}
	if self != belayInContainer { // an engine refuses two volumes at one path
		args = append(args, "--volume", atSamePath(self, "ro"))
	}
	return args
}

func atSamePath(path, access string) string { return path + ":" + path + ":" + access }
