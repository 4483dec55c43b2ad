package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// environment is all that a process under test is given.
func environment(home string) []string {
	return []string{
		"PATH=" + bin + ":/usr/bin:/bin",
		"HOME=" + home,
		"TMPDIR=" + home,
		"TZ=UTC",
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, ".gitconfig"),
	}
}

const gitConfig = "[user]\n\tname = Tester\n\temail = tester@example.com\n[init]\n\tdefaultBranch = main\n"

// project is a worktree of a scratch repository, as one agent sees it.
type project struct {
	t         *testing.T
	home, dir string
	program   string
	env       []string
}

// newProject returns a repository in which init has run.
func newProject(t *testing.T, env ...string) project {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	p := project{
		t:       t,
		home:    home,
		dir:     filepath.Join(home, "repo"),
		program: "belay",
		env:     slices.Concat(environment(home), database(t), env),
	}

	check(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600))
	check(t, os.Mkdir(p.dir, 0o777))

	p.git("init", "--quiet")
	p.ok("init")
	return p
}

func (p project) with(env ...string) project {
	p.env = slices.Concat(p.env, env)
	return p
}

func (p project) as(agent string) project { return p.with("BELAY_AGENT=" + agent) }

// faulty runs the binary that can be killed, failed or paused at a step.
func (p project) faulty(env ...string) project {
	p.program = "belay-failpoints"
	return p.with(env...)
}

func (p project) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(bin, p.program), args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

func (p project) git(args ...string) string {
	p.t.Helper()
	p.program = "git"
	out, err := p.command(args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// worktree adds a linked worktree.
func (p project) worktree(name string) project {
	p.t.Helper()
	p.git("commit", "--quiet", "--allow-empty", "--message", "Start")
	p.git("worktree", "add", "--quiet", "../"+name)
	p.dir = filepath.Join(p.home, name)
	return p
}

// call runs an action with JSON input, which may be nil.
func (p project) call(input any, args ...string) reply {
	p.t.Helper()
	cmd := p.command(append(slices.Clone(args), "--json")...)
	if input != nil {
		cmd.Args = append(cmd.Args, "--input", "-")
		cmd.Stdin = bytes.NewReader(encode(input))
	}

	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.Output() // the exit status says more
	if cmd.ProcessState.ExitCode() == -1 {
		return reply{exit: -1}
	}

	r := decode(p.t, out)
	r.exit = cmd.ProcessState.ExitCode()
	if stderr.Len() > 0 || r.OK != (r.exit == 0) {
		p.t.Errorf("belay %v: exit %d, stderr %q, reply %s", args, r.exit, &stderr, r.raw)
	}
	return r
}

func (p project) run(args ...string) reply {
	p.t.Helper()
	return p.call(nil, args...)
}

func (p project) ok(args ...string) reply {
	p.t.Helper()
	return p.want(0, p.run(args...))
}

func (p project) want(exit int, r reply) reply {
	p.t.Helper()
	if r.exit != exit {
		p.t.Errorf("exit %d, want %d: %s", r.exit, exit, r.raw)
	}
	return r
}

// healthy verifies the store against its log.
func (p project) healthy() {
	p.t.Helper()
	p.ok("doctor", "--strict")
}

func (p project) sh(command string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env = p.dir, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Errorf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func (p project) configure(toml string) {
	p.t.Helper()
	p.write(".belay/config.toml", p.read(".belay/config.toml")+toml)
}
