package mission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// maxDetail bounds what a proof says.
const maxDetail = 8000

// criterion is one part of a done_when. If it is not met, its error says why.
type criterion struct {
	proof string
	test  func(context.Context) (detail string, err error)
}

// criteria returns the parts of the step's done_when but for the approval, the cheapest first.
func (a *attempt) criteria() []criterion {
	t := a.step.DoneWhen

	var all []criterion
	if t.isGated() {
		all = append(all, criterion{proof: gateProof, test: a.testChanges})
	}
	if t.hasCommand() {
		all = append(all, criterion{proof: commandProof, test: a.testCommand})
	}
	if t.Engine == scan {
		all = append(all, criterion{proof: string(scan), test: a.scan})
	}
	if t.Engine.isBenchmark() {
		all = append(all, criterion{proof: string(t.Engine), test: a.benchmark})
	}
	if t.Judge != "" {
		all = append(all, criterion{proof: judgeProof, test: a.askJudge})
	}
	return all
}

// judge applies the phase's done_when.
func (a *attempt) judge(ctx context.Context) error {
	for _, c := range a.criteria() {
		proof, err := a.prove(ctx, c)
		if err != nil {
			return err
		}
		if !proof.Passed {
			return errors.New(proof.Detail)
		}
	}

	_, isApproved := a.phase.proof(string(resultApproval))
	if isApproved || !a.step.DoneWhen.Approval {
		a.phase.Awaits = ""
		return nil
	}

	const body = "%s\n\n%s\n\n`git diff %.12s %.12s` shows the work."
	details := fmt.Sprintf(body, a.step.Task, text.Clip(a.phase.Answer, 4000), a.phase.Start, a.phase.head())
	return a.getApproval(ctx, resultApproval, "Approve the phase "+a.step.Name, details)
}

// prove tests a criterion, unless it has its proof already. It fails only if there is no outcome yet.
func (a *attempt) prove(ctx context.Context, c criterion) (Proof, error) {
	if proof, found := a.phase.proof(c.proof); found {
		return proof, nil
	}

	detail, err := c.test(ctx)
	if isBlocked(err) || errors.Is(err, errWaits) {
		return Proof{}, err
	}
	if a.wasStopped(err) {
		return Proof{}, errHalted
	}
	if err != nil {
		detail = err.Error()
	}

	proof := Proof{Test: c.proof, Passed: err == nil, Detail: text.Abridge(worker.Clean(detail), maxDetail)}
	a.phase.setProof(proof)
	return proof, nil
}

// testChanges runs the project's checks, and the step's own, on all of the mission's work.
func (a *attempt) testChanges(ctx context.Context) (string, error) {
	changed, err := changedFiles(ctx, a.ws.Repo, a.phase.Start, a.phase.head())
	if err != nil {
		return "", err
	}
	if len(changed) == 0 || a.step.hasWork() && !a.hasChangedFiles() {
		return "", errors.New("it changed no file")
	}

	passed, err := gate.Admit(ctx, a.ws, a.mission.Task, a.phase.Start, a.phase.head(), a.step.DoneWhen.Checks...)
	if fault.Is(err, fault.NotFound) { // such as the guards' runner, which no further cycle would bring
		return "", blockedError{err}
	}
	if err != nil {
		return "", err
	}
	return "its changes passed " + text.Count(len(passed), "check"), nil
}

// hasChangedFiles lets a later cycle stand on the work of an earlier one.
func (a *attempt) hasChangedFiles() bool {
	if len(a.phase.Changed) > 0 {
		return true
	}
	return a.mission.hasPhase(func(p Phase) bool { return p.Name == a.step.Name && len(p.Changed) > 0 })
}

func (a *attempt) testCommand(ctx context.Context) (string, error) {
	program := inWorktree(a.step.DoneWhen.program(a.ws.Config), a.repo, a.ws.Repo)
	end, err := a.exec(ctx, program.Command, nil, program.Env...)
	if err != nil {
		return "", err
	}

	detail := strings.TrimSuffix(end.String(), ": ")
	mustFail := a.step.DoneWhen.Fails
	switch {
	case !mustFail && end.status != 0:
		return "", errors.New(detail)
	case mustFail && end.status == 0:
		return "", fmt.Errorf("%s succeeded, and it must fail", end.command)
	case mustFail && a.mission.writes(a.step) && !a.hasChangedFiles():
		return "", errors.New("it changed no file, so that failure is not of its making")
	default:
		return detail, nil
	}
}

// askJudge has the judge look at a copy of the work.
func (a *attempt) askJudge(ctx context.Context) (string, error) {
	name := a.step.DoneWhen.Judge
	if a.mission.isByHand(name) {
		a.phase.Awaits = handVerdict
		return "", errWaits
	}

	repo, err := a.newCopy(ctx, "judge-"+record.Short(a.phase.ID))
	if err != nil {
		return "", err
	}
	defer a.removeCopy(ctx, repo)
	if err := a.checkpoint(ctx); err != nil {
		return "", err
	}

	result, err := a.assign(ctx, repo, true)
	if a.wasStopped(err) {
		return "", errHalted
	}
	if err != nil {
		return "", a.blameJudge(err)
	}

	passed, isReadable := verdictOf(result.Verdict, result.Answer)
	if !isReadable {
		said := cmp.Or(text.Clip(result.Answer, 300), "it said nothing")
		return "", a.blameJudge(fmt.Errorf("the %s gave no verdict that can be read: %s", name, said))
	}
	if !passed {
		return "", fmt.Errorf("the %s rejects it: %s", name, result.Answer)
	}
	return fmt.Sprintf("the %s passes it: %s", name, result.Answer), nil
}

// blameJudge notes that doing the work again would not mend a failure. After a resume, it is only judged again.
func (a *attempt) blameJudge(failure error) error {
	a.phase.Final = true
	a.phase.Stands = true
	return failure
}

// verdictOf takes that of the result file, or of an answer's last line. Two that differ are none.
func verdictOf(filed review.Ruling, answer string) (passed, isReadable bool) {
	const lastLine = `(?i)(?:^|\n)[*_# \t]*verdict[*_]*:[*_ \t]*(pass|fail|reject|request_changes)[*_.\s]*$`

	passesInFile := filed == review.Pass || filed == review.Accept
	match := regexp.MustCompile(lastLine).FindStringSubmatch(answer)
	if match == nil {
		return passesInFile, filed != ""
	}

	passesInAnswer := strings.EqualFold(match[1], "pass")
	if filed != "" && passesInFile != passesInAnswer {
		return false, false
	}
	return passesInAnswer, true
}
