// Package guard runs a project's own commands, such as its tests, on a copy of the tree as it would be. That keeps
// accidents away from the user's files. It is no sandbox: unless it is given a runner, a guard has the user's
// rights, and so needs the user's trust.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/ports"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

const (
	defaultTimeout = 2 * time.Minute
	outputKept     = 256 << 10 // bytes from the end, as evidence
	outputShown    = 4 << 10   // bytes from the end, in a reply
)

// Run runs trusted guards on a tree, one after another, in one of the clone's kept copies. Each finds just that tree
// and what it needs, whatever ran there before. A runner gives them their PATH and HOME; with none, they are plain
// processes.
func Run(ctx context.Context, repo git.Repo, t Tree, guards []config.Check, runner proc.Runner) (check.Verdict, error) {
	files, err := t.layout(ctx, repo)
	if err != nil {
		return check.Verdict{}, err
	}
	c, err := openCopy(ctx, repo)
	if err != nil {
		return check.Verdict{}, err
	}
	defer c.close()

	if err := c.takePorts(ctx); err != nil {
		return check.Verdict{}, err
	}
	if runner == nil {
		runner = c.runHere
	}

	var verdict check.Verdict
	for _, g := range guards {
		if err := c.update(ctx, files, g.Needs); err != nil {
			return check.Verdict{}, fmt.Errorf("updating the guards' copy of the tree: %w", err)
		}

		ran, err := c.runOne(ctx, g, runner)
		if err != nil {
			return check.Verdict{}, err
		}
		if ran.failure == "" {
			verdict.Passed = append(verdict.Passed, ran.result())
		} else {
			verdict.Findings = append(verdict.Findings, ran.finding(c.repo))
		}
	}
	return verdict, nil
}

// run is one guard that has been run.
type run struct {
	guard     config.Check
	failure   string // in words; "" if it passed
	output    string
	outputSum string
}

// runOne runs a guard, and keeps its output as evidence.
func (c *keptCopy) runOne(ctx context.Context, g config.Check, runner proc.Runner) (run, error) {
	command := proc.Command{
		Args:    g.Command,
		Dir:     c.treeDir(),
		Env:     c.environment(g),
		Timeout: cmp.Or(g.Timeout, defaultTimeout),
		Keep:    outputKept,
	}
	outcome, runErr := runner(ctx, command)
	if err := ctx.Err(); err != nil {
		return run{}, err
	}

	// Paths in the output should lead to the caller's files, not to the copy.
	output := strings.ReplaceAll(string(outcome.Output), c.treeDir(), c.repo.Root)
	output = secret.Redact(strings.ToValidUTF8(output, "\uFFFD"))
	sum := fsx.Sum([]byte(output))
	if err := fsx.Save(statedir.Of(c.repo).GuardOutput(sum), []byte(output)); err != nil {
		return run{}, err
	}

	failure := describeFailure(outcome, runErr, command.Timeout)
	return run{guard: g, failure: failure, output: output, outputSum: sum}, nil
}

// runHere runs a command on this machine, with the copy's own home.
func (c *keptCopy) runHere(ctx context.Context, command proc.Command) (proc.Outcome, error) {
	command.Env = append(c.furnishHome(), command.Env...)
	command.Args = slices.Concat([]string{c.program(command.Args[0])}, command.Args[1:])
	return command.Run(ctx)
}

// program returns the copy's own version of a program that PATH finds in the worktree, and any other as it is.
func (c *keptCopy) program(name string) string {
	found, _ := exec.LookPath(name) // running it reports a failure
	rest, isInside := strings.CutPrefix(found, c.repo.Root+string(filepath.Separator))
	if isInside && fsx.Exists(c.path(rest)) {
		return c.path(rest)
	}
	return name
}

// describeFailure says why a command did not pass, or returns "".
func describeFailure(outcome proc.Outcome, runErr error, timeout time.Duration) string {
	switch {
	case runErr != nil:
		cause := errors.Unwrap(runErr) // the finding names the command already
		if cause == nil {
			cause = runErr
		}
		return fmt.Sprintf("could not run, which blocks the change: %v", cause)
	case outcome.TimedOut:
		return fmt.Sprintf("was stopped at its limit of %s", timeout)
	case outcome.Exit < 0:
		return "was ended by a signal"
	case outcome.Exit > 0:
		return fmt.Sprintf("failed with exit %d", outcome.Exit)
	default:
		return ""
	}
}

func (r run) result() check.Result {
	return check.Result{
		ID:           r.guard.Name(),
		Kind:         r.guard.Kind,
		Command:      r.guard.Command,
		Exit:         new(0),
		OutputSHA256: r.outputSum,
		Output:       endOf(r.output),
	}
}

func (r run) finding(repo git.Repo) fault.Finding {
	finding := check.NewFinding(r.guard, "", 0, Spell(r.guard.Command)+" "+r.failure)
	finding.Output = endOf(r.output)
	if finding.Output != r.output {
		finding.Output = fmt.Sprintf("(%s has more.)\n%s", statedir.Of(repo).GuardOutput(r.outputSum), finding.Output)
	}
	return finding
}

// endOf returns as much of an output as a reply shows, without a character that was cut in two.
func endOf(output string) string {
	start := max(len(output)-outputShown, 0)
	return strings.ToValidUTF8(output[start:], "")
}

// environment gives a guard nothing of the user's but the variables that it asks for.
func (c *keptCopy) environment(g config.Check) []string {
	env := []string{
		"PWD=" + c.treeDir(),
		"GIT_CEILING_DIRECTORIES=" + c.dir,
		ports.Variable(c.port),
	}

	for _, variable := range g.Env {
		if strings.Contains(variable, "=") {
			env = append(env, variable)
			continue
		}
		if value, isSet := os.LookupEnv(variable); isSet {
			env = append(env, variable+"="+value)
		}
	}
	return env
}

// Output returns what a guard printed, if that is still kept and whole.
func Output(repo git.Repo, sum string) (string, bool) {
	data, err := os.ReadFile(statedir.Of(repo).GuardOutput(sum))
	if err != nil || fsx.Sum(data) != sum {
		return "", false
	}
	return string(data), true
}

// Spell shows a command so that its words can be told apart.
func Spell(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = quoteIfNeeded(word)
	}
	return strings.Join(words, " ")
}

func quoteIfNeeded(word string) string {
	quoted := strconv.Quote(word)
	needsEscapes := quoted != `"`+word+`"`
	if needsEscapes || strings.ContainsAny(word, " '") {
		return quoted
	}
	return word
}
