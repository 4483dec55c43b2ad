package mission

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Evidence is what ran in a phase, and how that was judged. It is stored after each costly step, so that none is repeated.
type Evidence struct {
	Number int         `json:"number"` // among the mission's phases
	Start  string      `json:"start"`  // the commit that the mission's work starts from
	Base   string      `json:"base"`   // and the phase's own
	Commit string      `json:"commit,omitempty"`
	Merged bool        `json:"merged,omitempty"` // the mission's branch has that commit
	Merge  string      `json:"merge,omitempty"`  // by this one, or not at all since it is "conflict"
	Runner runner.Name `json:"runner,omitempty"`
	Holder string      `json:"holder,omitempty"` // the engine or the worker that last had it

	Awaits  awaited `json:"awaits,omitempty"`
	Request string  `json:"request,omitempty"`

	Worked  bool         `json:"worked,omitempty"` // only its done_when is left
	Author  *oplog.Actor `json:"author,omitempty"`
	Answer  string       `json:"answer,omitempty"`
	Changed []string     `json:"changed,omitempty"`
	Runs    []Run        `json:"runs,omitempty"`
	Filed   []string     `json:"filed,omitempty"` // tasks
	Measure *float64     `json:"measure,omitempty"`
	Unit    string       `json:"unit,omitempty"`
	Proofs  []Proof      `json:"proofs,omitempty"`
	Why     string       `json:"why,omitempty"`    // it did not pass
	Final   bool         `json:"final,omitempty"`  // and another cycle would not mend that
	Stands  bool         `json:"stands,omitempty"` // the next cycle only judges its work again
}

const conflict = "conflict"

// awaited is what a phase needs from outside.
type awaited string

const (
	leave    awaited = "leave"
	signOff  awaited = "approval"
	handwork awaited = "work"
	ruling   awaited = "verdict"
)

// Proof is the outcome of one part of a done_when.
type Proof struct {
	Test   string `json:"test"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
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

// Budget bounds a mission. What is not set has no bound.
type Budget struct {
	Time   time.Duration `json:"max_time,omitempty" doc:"How long phases may run, over all resumes"`
	Tokens int           `json:"max_tokens,omitempty" is:"min=1" doc:"The most tokens, in and out together"`
	Cost   schema.Value  `json:"max_cost,omitempty" doc:"The most money, by the prices in the project's settings"`
}

// Check implements action.Checker.
func (b Budget) Check(issues *fault.Issues) {
	if amount, err := config.ParseMoney(b.Cost); err != nil {
		issues.Add("max_cost", "%v", err)
	} else if amount == 0 && b.Cost != "" {
		issues.Add("max_cost", "must be more than 0")
	}
}

// Spent is what a mission has used.
type Spent struct {
	Millis int           `json:"time_ms"`
	Usage  harness.Usage `json:"usage"`
	Cost   config.Money  `json:"cost"`
}

func (s *Spent) add(runs ...Run) {
	for _, r := range runs {
		s.Usage.Add(r.Usage)
		s.Cost = s.Cost.Plus(r.Cost)
	}
}

func (s Spent) time() time.Duration { return time.Duration(s.Millis) * time.Millisecond }

func (s Spent) String() string {
	said := s.time().Round(100 * time.Millisecond).String()
	if s.Usage.Tokens() > 0 {
		said += fmt.Sprintf(", %d tokens", s.Usage.Tokens())
	}
	if s.Cost > 0 {
		said += ", cost " + s.Cost.String()
	}
	return said
}

// exceeded names the bound that has been passed, or returns "".
func (b Budget) exceeded(s Spent) string {
	cost, _ := config.ParseMoney(b.Cost) // it was checked
	switch {
	case b.Time > 0 && s.time() >= b.Time:
		return fmt.Sprintf("it has used up its time of %s", b.Time)
	case b.Tokens > 0 && s.Usage.Tokens() > b.Tokens:
		return fmt.Sprintf("it has used %d tokens, and may use %d", s.Usage.Tokens(), b.Tokens)
	case cost > 0 && s.Cost > cost:
		return fmt.Sprintf("it has cost %s, and may cost %s", s.Cost, cost)
	}
	return ""
}

// costOf prices some use by the first of its model's names that has a price.
func costOf(settings config.Config, u harness.Usage, models ...string) (cost config.Money, priced bool) {
	for _, model := range models {
		if price, found := settings.PriceOf(model); found {
			return price.Cost(u.Input, u.Cached, u.Output), true
		}
	}
	return 0, false
}
