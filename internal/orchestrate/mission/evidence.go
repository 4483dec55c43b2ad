package mission

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
)

// Evidence is what ran in a phase, and how that was judged. It is stored after each costly step, so that none is
// repeated.
type Evidence struct {
	Number int         `json:"number"` // among the mission's phases
	Start  string      `json:"start"`  // the commit that the mission's work starts from
	Base   string      `json:"base"`   // and the phase's own
	Commit string      `json:"commit,omitempty"`
	Merged bool        `json:"merged,omitempty"` // the mission's branch has that commit
	Merge  string      `json:"merge,omitempty"`  // the commit that merged it, if one was needed, or mergeConflict
	Runner runner.Name `json:"runner,omitempty"`
	Holder string      `json:"holder,omitempty"` // the engine or the worker that last had it

	Awaits  awaited `json:"awaits,omitempty"`
	Request string  `json:"request,omitempty"` // for an approval

	Worked  bool         `json:"worked,omitempty"` // only its done_when is left
	Author  *oplog.Actor `json:"author,omitempty"`
	Answer  string       `json:"answer,omitempty"`
	Changed []string     `json:"changed,omitempty"`
	Kept    string       `json:"kept,omitempty"` // where the files are that its commit lacks, and which
	Runs    []Run        `json:"runs,omitempty"`
	Filed   []string     `json:"filed,omitempty"` // tasks
	Measure *float64     `json:"measure,omitempty"`
	Unit    string       `json:"unit,omitempty"`
	Proofs  []Proof      `json:"proofs,omitempty"`
	Why     string       `json:"why,omitempty"`    // it did not pass
	Final   bool         `json:"final,omitempty"`  // and another cycle would not mend that
	Stands  bool         `json:"stands,omitempty"` // the next cycle only judges its work again
}

// mergeConflict is the Merge of a phase that could not be merged.
const mergeConflict = "conflict"

// awaited is what a phase needs from outside. The values are stored.
type awaited string

const (
	riskApproval   awaited = "leave"
	resultApproval awaited = "approval"
	handWork       awaited = "work"
	handVerdict    awaited = "verdict"
)

// Proof is the outcome of one part of a done_when.
type Proof struct {
	Test   string `json:"test"` // one of the names below, a Chore, or the approval that was awaited
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

// The names of proofs.
const (
	gateProof    = "gate"
	commandProof = "command"
	judgeProof   = "judge"
)

func (e Evidence) proof(test string) (Proof, bool) {
	for _, p := range e.Proofs {
		if p.Test == test {
			return p, true
		}
	}
	return Proof{}, false
}

// setProof adds a proof, in the place of any of the same test.
func (e *Evidence) setProof(proof Proof) {
	e.Proofs = slices.DeleteFunc(e.Proofs, func(p Proof) bool { return p.Test == proof.Test })
	e.Proofs = append(e.Proofs, proof)
}

// Run is one assignment of a phase.
type Run struct {
	Assignment string        `json:"assignment"`
	Role       string        `json:"role,omitempty"`
	Agent      string        `json:"agent"`
	Model      string        `json:"model,omitempty"`
	At         time.Time     `json:"at"`
	Skills     []Given       `json:"skills,omitempty"`
	Tools      []string      `json:"tools,omitempty"`
	Usage      harness.Usage `json:"usage"`
	Cost       config.Money  `json:"cost"`
}

// Given is the version of a skill that a run got.
type Given struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Digest  string `json:"digest"`
	role.Bounds
	Strayed []string `json:"strayed,omitempty"` // some files that the run changed outside them
}
