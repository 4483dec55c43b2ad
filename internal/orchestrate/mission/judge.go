package mission

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

const byJudge = "judge"

// judge applies the phase's done_when, the cheapest part first. A part that has its proof is not repeated.
func (a *attempt) judge() error {
	t := a.step.DoneWhen
	for _, part := range []struct {
		name   string
		wanted bool
		test   func() (detail string, err error)
	}{
		{"gate", t.isGated(), a.passesGate}, {"command", t.hasCommand(), a.passesCommand},
		{string(scan), t.Engine == scan, a.scan}, {string(t.Engine), t.Engine == baseline || t.Engine == improved, a.measure},
		{byJudge, t.Judge != "", a.passesJudge},
	} {
		if !part.wanted {
			continue
		}
		i := slices.IndexFunc(a.phase.Proofs, func(p Proof) bool { return p.Test == part.name })
		if i < 0 {
			detail, err := part.test()
			if _, isBlocked := errors.AsType[blockedError](err); isBlocked || errors.Is(err, errWaits) || errors.Is(err, errHalted) || a.ctx.Err() != nil {
				return cmp.Or(err, errHalted)
			} else if err != nil {
				detail = err.Error()
			}
			a.phase.Proofs = slices.DeleteFunc(a.phase.Proofs, func(p Proof) bool { return p.Test == part.name })
			i, a.phase.Proofs = len(a.phase.Proofs), append(a.phase.Proofs, Proof{part.name, err == nil, text.Clip(worker.Clean(detail), 8000)})
		}
		if proof := a.phase.Proofs[i]; !proof.Passed {
			return errors.New(proof.Detail)
		}
	}
	if !t.Approval || slices.ContainsFunc(a.phase.Proofs, func(p Proof) bool { return p.Test == string(signOff) }) {
		a.phase.Awaits = ""
		return nil
	}
	body := fmt.Sprintf("%s\n\n%s\n\n`git diff %.12s %.12s` shows the work.", a.step.Task, text.Clip(a.phase.Answer, 4000), a.phase.Start, a.head())
	return a.approval(signOff, "Approve the phase "+a.step.Name, body)
}

func (a *attempt) head() string { return cmp.Or(a.phase.Commit, a.phase.Base) }

func (a *attempt) passesGate() (string, error) {
	if all, err := a.changes(a.phase.Start, a.head()); err != nil {
		return "", err
	} else if len(all) == 0 || a.step.hasWork() && !a.hasChanged() {
		return "", errors.New("it changed no file")
	}
	passed, err := gate.Admit(a.c.Ctx, a.c.Workspace, a.phase.Start, a.head(), a.step.DoneWhen.Checks...)
	return "the gate passed " + text.Count(len(passed), "check"), err
}

// hasChanged lets a later cycle stand on the work of an earlier one.
func (a *attempt) hasChanged() bool {
	return len(a.phase.Changed) > 0 || a.m.find(func(p Phase) bool { return p.Name == a.step.Name && len(p.Changed) > 0 }).ID != ""
}

// exec runs a command of the engine's own on the phase's work, in the phase's runner.
func (a *attempt) exec(command []string, stdout *strings.Builder) (exit int, said string, err error) {
	where, err := newRunner(a.runner)
	if err != nil {
		return 0, "", err
	}
	if a.m.isInPlace(a.step) { // what a test leaves behind is no part of the work
		defer func() { err = cmp.Or(err, a.tidy()) }()
	}
	out, err := worker.Exec(a.ctx, command, stdout, worker.Job{ID: a.phase.ID, Dir: a.repo.Root, GitDir: a.repo.CommonDir, Prompt: a.phase.Answer, Env: a.variables(), Timeout: a.timeout(), Runner: where})
	switch said = strings.TrimSpace(string(out.Output)); {
	case err != nil:
		err = fmt.Errorf("%s could not be run: %w", guard.Spell(command), err)
	case out.TimedOut:
		err = fmt.Errorf("%s was stopped at its limit of %s", guard.Spell(command), a.timeout())
	case out.Exit < 0 || out.Exit >= 125:
		err = fmt.Errorf("%s did not run to its end (status %d): %s", guard.Spell(command), out.Exit, said)
	}
	return out.Exit, said, err
}

// tidy keeps a copy of what it throws away, since someone may have edited the worktree meanwhile.
func (a *attempt) tidy() error {
	if err := a.checkSite(); err != nil {
		return err
	}
	left, err := a.repo.Snapshot(a.c.Ctx, a.c.Caller.Name, "What was left after the test of the phase "+a.step.Name)
	if err != nil || left == a.head() {
		return err
	}
	a.c.Warn("files that changed during the test of the phase %s were set aside, as %s", a.step.Name, refOf(a.m.ID, left))
	return a.setAside(left)
}

func (t Test) command(settings config.Config) []string {
	if t.Run != "" {
		return settings.Mission.Command(t.Run)
	}
	return t.Command
}

func (a *attempt) passesCommand() (string, error) {
	command := a.step.DoneWhen.command(a.c.Config)
	exit, said, err := a.exec(command, nil)
	detail := strings.TrimSuffix(fmt.Sprintf("%s ended with status %d: %s", guard.Spell(command), exit, said), ": ")
	switch {
	case err != nil:
	case a.step.DoneWhen.Fails && exit == 0:
		err = fmt.Errorf("%s succeeded, and it must fail", guard.Spell(command))
	case a.step.DoneWhen.Fails && a.m.writes(a.step) && !a.hasChanged():
		err = errors.New("it changed no file, so that failure is not of its making")
	case !a.step.DoneWhen.Fails && exit != 0:
		err = errors.New(detail)
	}
	return detail, err
}

func (a *attempt) passesJudge() (string, error) {
	name := a.step.DoneWhen.Judge
	if a.m.isByHand(name) {
		a.phase.Awaits = ruling
		return "", errWaits
	}
	repo, err := a.newCopy("judge-" + record.Short(a.phase.ID))
	if err != nil {
		return "", err
	}
	defer a.discard(repo)
	if err := a.save(record.Running, nil); err != nil {
		return "", err
	}
	back, err := a.send(name, true, repo)
	passed, readable := verdictOf(back.Verdict, back.Answer)
	a.phase.Final = err != nil || !readable // doing the work again would not mend the judge
	switch a.phase.Stands = a.phase.Final; {
	case errors.Is(err, errHalted) || a.ctx.Err() != nil:
		a.phase.Final, a.phase.Stands = false, false
		return "", errHalted
	case err != nil:
		return "", err
	case !readable:
		return "", fmt.Errorf("the %s gave no verdict that can be read: %s", name, cmp.Or(text.Clip(back.Answer, 300), "it said nothing"))
	case !passed:
		return "", fmt.Errorf("the %s rejects it: %s", name, back.Answer)
	}
	return fmt.Sprintf("the %s passes it: %s", name, back.Answer), nil
}

// verdictOf takes that of the result file, or of an answer's last line. Two that differ are none.
func verdictOf(filed review.Ruling, answer string) (passed, readable bool) {
	var all []bool
	if filed != "" {
		all = append(all, filed == review.Pass || filed == review.Accept)
	}
	if m := regexp.MustCompile(`(?i)(?:^|\n)[*_# \t]*verdict[*_]*:[*_ \t]*(pass|fail|reject|request_changes)[*_.\s]*$`).FindStringSubmatch(answer); m != nil {
		all = append(all, strings.EqualFold(m[1], "pass"))
	}
	all = slices.Compact(all)
	return len(all) == 1 && all[0], len(all) == 1
}
