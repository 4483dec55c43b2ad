// Package guard runs a project's own commands, such as its tests, on a copy of
// the tree as it would be. That keeps accidents away from the user's files. It
// is no sandbox: a guard has the user's rights, and so needs the user's trust.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

const (
	defaultTimeout = 2 * time.Minute
	outputKept     = 256 << 10
	outputShown    = 4 << 10
)

// Run runs trusted guards in the copy, one after another. Each finds the steps
// as they would land, even if the one before it rewrote them.
func (c *Copy) Run(ctx context.Context, steps []tree.Step, guards []config.Check) (v check.Verdict, err error) {
	for _, g := range guards {
		if err := errors.Join(c.include(ctx, g.Needs), c.apply(steps)); err != nil {
			return v, err
		}
		timeout := cmp.Or(g.Timeout, defaultTimeout)
		outcome, err := proc.Command{Args: g.Command, Dir: c.tree(), Env: c.environment(g), Timeout: timeout, Keep: outputKept}.Run(ctx)
		if ctx.Err() != nil {
			return v, ctx.Err()
		}
		// Paths in the output should lead to the caller's files, not to the copy.
		output := secret.Redact(strings.ToValidUTF8(strings.ReplaceAll(string(outcome.Output), c.tree(), c.repo.Root), "\uFFFD"))
		sum := fsx.Sum([]byte(output))
		if err := fsx.Save(evidence(c.repo, sum), []byte(output)); err != nil {
			return v, err
		}
		var why string
		switch {
		case err != nil:
			why = fmt.Sprintf("could not run, which blocks the change: %v", cmp.Or(errors.Unwrap(err), err))
		case outcome.TimedOut:
			why = fmt.Sprintf("was stopped at its limit of %s", timeout)
		case outcome.Exit < 0:
			why = "was ended by a signal"
		case outcome.Exit > 0:
			why = fmt.Sprintf("failed with exit %d", outcome.Exit)
		default:
			v.Passed = append(v.Passed, check.Result{ID: g.Name(), Kind: g.Kind, Command: g.Command, Exit: &outcome.Exit, OutputSHA256: sum, Output: end(output)})
			continue
		}
		finding := check.Object(g, "", 0, Spell(g.Command)+" "+why)
		if finding.Output = end(output); finding.Output != output {
			finding.Output = fmt.Sprintf("(%s has more.)\n%s", evidence(c.repo, sum), finding.Output)
		}
		v.Findings = append(v.Findings, finding)
	}
	return v, nil
}

func (c *Copy) environment(g config.Check) []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home(), "TMPDIR=" + c.temp(), "PWD=" + c.tree(), "GIT_CEILING_DIRECTORIES=" + c.dir}
	for _, variable := range g.Env {
		if strings.Contains(variable, "=") {
			env = append(env, variable)
		} else if value, isSet := os.LookupEnv(variable); isSet {
			env = append(env, variable+"="+value)
		}
	}
	return env
}

func end(output string) string {
	return strings.ToValidUTF8(output[max(len(output)-outputShown, 0):], "")
}

func evidence(repo git.Repo, sum string) string {
	return filepath.Join(statedir.Of(repo).Evidence(), filepath.Base(sum)+".log")
}

// Output returns what a guard printed, if that is still kept and whole.
func Output(repo git.Repo, sum string) (string, bool) {
	data, err := os.ReadFile(evidence(repo, sum))
	if err != nil || fsx.Sum(data) != sum {
		return "", false
	}
	return string(data), true
}

// Untrusted returns a finding for each guard that no person has approved.
func Untrusted(repo git.Repo, guards []config.Check) (findings []fault.Finding) {
	for _, g := range guards {
		if !Trusted(repo, g.Program()) {
			findings = append(findings, fault.Finding{Check: g.Name(), Message: Spell(g.Command) + " is not trusted; a person approves the commands in " + config.Path + " with `belay trust`"})
		}
	}
	return findings
}
