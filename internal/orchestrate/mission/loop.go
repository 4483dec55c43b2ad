package mission

import (
	"cmp"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

func openLoop(c *action.Call, in draftInput) (Mission, error) {
	l := launch{tools: c.Catalogue}
	return l.run(c.Ctx, c.Workspace, func(ws *workspace.Workspace, tx *store.Tx) (Mission, error) {
		return in.write(ws, tx, l.tools, true)
	})
}

type turnInput struct {
	missionInput
	Phase string `json:"phase" is:"word" doc:"Which one, if several wait. Default: the first"`
}

type stepInput struct {
	turnInput
	Summary string `json:"summary" doc:"Your answer, which later phases get"`
}

func stepLoop(c *action.Call, in stepInput) (Mission, error) {
	return launch{tools: c.Catalogue}.run(c.Ctx, c.Workspace, in.handIn)
}

// handIn gives the phase that waits for its work the caller's answer, and opens it for the engine.
func (in stepInput) handIn(ws *workspace.Workspace, tx *store.Tx) (Mission, error) {
	m, err := readOpenLoop(ws, tx, in.ID)
	if err != nil {
		return Mission{}, err
	}

	p, err := m.phaseAwaiting(handWork, in.Phase)
	if err != nil && in.Phase == "" && m.mayGoOnByItself() {
		return m, nil
	}
	if err != nil {
		return Mission{}, err
	}

	p.Answer = text.Clip(strings.TrimSpace(in.Summary), maxAnswer)
	p.Author = &ws.Caller.Actor
	p.write(tx, record.Open)
	return readSaved(ws, tx, m.ID)
}

// mayGoOnByItself reports whether a loop needs only an engine: its last one was killed, or an approval may have come.
func (m Mission) mayGoOnByItself() bool {
	waiting := m.withStatus(record.Waiting)
	return len(waiting) == 0 || waiting[0].awaitsApproval()
}

// verdict is input that passes a phase, or does not.
type verdict string

// Choices implements schema.Chooser.
func (verdict) Choices() []string { return []string{string(review.Pass), string(review.Reject)} }

type judgeInput struct {
	turnInput
	Verdict verdict `json:"verdict" is:"required" doc:"Whether the phase has done what was asked for"`
	Note    string  `json:"note" doc:"Why; a rejection needs one"`
}

// Check implements action.Checker.
func (in *judgeInput) Check(issues *fault.Issues) {
	if in.Verdict == verdict(review.Reject) && strings.TrimSpace(in.Note) == "" {
		issues.Add("note", "is required to reject")
	}
}

func judgeLoop(c *action.Call, in judgeInput) (Mission, error) {
	return launch{tools: c.Catalogue}.run(c.Ctx, c.Workspace, in.handIn)
}

// handIn gives the phase that waits for a verdict the caller's, and opens it for the engine.
func (in *judgeInput) handIn(ws *workspace.Workspace, tx *store.Tx) (Mission, error) {
	m, err := readOpenLoop(ws, tx, in.ID)
	if err != nil {
		return Mission{}, err
	}
	p, err := m.phaseAwaiting(handVerdict, in.Phase)
	if err != nil {
		return Mission{}, err
	}
	if p.Author != nil && ws.Caller.Under(p.Author.ID) {
		return Mission{}, fault.New(fault.Refused, "you did the phase %s, so you cannot judge it", p.Name).
			WithHint("Another agent or person does, or a worker that is named with --cast.")
	}

	p.Proofs = append(p.Proofs, in.proof(ws.Caller.Name))
	p.write(tx, record.Open)
	return readSaved(ws, tx, m.ID)
}

func (in *judgeInput) proof(judge string) Proof {
	note := cmp.Or(text.Clip(in.Note, maxDetail), "no note")
	if in.Verdict == verdict(review.Pass) {
		return Proof{Test: judgeProof, Passed: true, Detail: judge + " passes it: " + note}
	}
	return Proof{Test: judgeProof, Detail: judge + " rejects it: " + note}
}

func readOpenLoop(ws *workspace.Workspace, tx *store.Tx, id string) (Mission, error) {
	m, err := read(ws, tx, id)
	if err != nil {
		return Mission{}, err
	}
	if !m.terms.ByHand || m.Status != record.Running {
		return Mission{}, fault.New(fault.Conflict, "%s is no open loop: it is a mission that is %s", m.Item, m.Status).
			WithHint("`belay mission resume` continues one that has stopped.")
	}
	return m, nil
}

// phaseAwaiting returns the first phase that waits for something. If a name is given, it must have that.
func (m Mission) phaseAwaiting(what awaited, name string) (Phase, error) {
	for _, p := range m.Phases {
		isMeant := name == "" || strings.EqualFold(name, p.Name)
		if isMeant && p.Status == record.Waiting && p.Awaits == what {
			return p, nil
		}
	}
	return Phase{}, fault.New(fault.Conflict, "no such phase of %s waits for its %s", m.Item, what).
		WithHint("`belay mission show %s` says what is next.", record.Short(m.ID))
}
