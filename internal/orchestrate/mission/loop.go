package mission

import (
	"cmp"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

func (ms Missions) openLoop(c *action.Call, in draftInput) (Mission, error) {
	return ms.launch(c, options{}, pacing{}, func(c *action.Call, tx *store.Tx) (Mission, error) { return ms.write(c.Ctx, c.Workspace, tx, in, true) })
}

type turnInput struct {
	missionInput
	Phase string `json:"phase" is:"word" doc:"Which one, if several wait. Default: the first"`
}

// takeTurn hands something to a phase that waits for it, and lets the engine go on.
func (ms Missions) takeTurn(c *action.Call, in turnInput, sort awaited, give func(*Phase) error) (Mission, error) {
	return ms.launch(c, options{}, pacing{}, func(c *action.Call, tx *store.Tx) (Mission, error) {
		m, err := Load(c, tx, in.ID)
		p := m.find(func(p Phase) bool {
			return p.Status == record.Waiting && p.Awaits == sort && (in.Phase == "" || strings.EqualFold(in.Phase, p.Name))
		})
		switch waiting := m.now(record.Waiting); {
		case err != nil:
			return m, err
		case !m.terms.ByHand || m.Status != record.Running:
			return m, fault.New(fault.Conflict, "%s is no open loop: it is a mission that is %s", m.Item, m.Status).WithHint("`belay mission resume` continues one that has stopped.")
		case p.ID == "" && sort == handwork && in.Phase == "" && (len(waiting) == 0 || waiting[0].Request != ""):
			return m, nil // its engine was killed, or an approval may have come
		case p.ID == "":
			return m, fault.New(fault.Conflict, "no such phase of %s waits for its %s", m.Item, sort).WithHint("`belay mission show %s` says what is next.", record.Short(m.ID))
		}
		if err := give(&p); err != nil {
			return m, err
		}
		p.write(tx, record.Open)
		if err := tx.Seal(); err != nil {
			return m, err
		}
		return Load(c, tx, m.ID)
	})
}

type stepInput struct {
	turnInput
	Summary string `json:"summary" doc:"Your answer, which later phases get"`
}

func (ms Missions) step(c *action.Call, in stepInput) (Mission, error) {
	return ms.takeTurn(c, in.turnInput, handwork, func(p *Phase) error {
		p.Answer, p.Author = text.Clip(strings.TrimSpace(in.Summary), 32<<10), &c.Caller.Actor
		return nil
	})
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

func (ms Missions) rule(c *action.Call, in judgeInput) (Mission, error) {
	return ms.takeTurn(c, in.turnInput, ruling, func(p *Phase) error {
		if author := p.Author; author != nil && c.Caller.Under(author.ID) {
			return fault.New(fault.Refused, "you did the phase %s, so you cannot judge it", p.Name).WithHint("Another agent or person does, or a worker that is named with --cast.")
		}
		passed := in.Verdict == verdict(review.Pass)
		p.Proofs = append(p.Proofs, Proof{byJudge, passed, c.Caller.Name + map[bool]string{true: " passes", false: " rejects"}[passed] + " it: " + cmp.Or(text.Clip(in.Note, 8000), "no note")})
		return nil
	})
}
