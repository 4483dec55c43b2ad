package mission

import (
	"cmp"
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Budget bounds a mission. What is not set has no bound.
type Budget struct {
	Time   time.Duration `json:"max_time,omitempty" doc:"How long phases may run, over all resumes"`
	Tokens int           `json:"max_tokens,omitempty" is:"min=1" doc:"The most tokens, in and out together"`
	Cost   schema.Value  `json:"max_cost,omitempty" doc:"The most money, by the prices in the project's settings"`
}

// Check implements action.Checker.
func (b Budget) Check(issues *fault.Issues) {
	amount, err := config.ParseMoney(b.Cost)
	if err != nil {
		issues.Add("max_cost", "%v", err)
		return
	}
	if amount == 0 && b.Cost != "" {
		issues.Add("max_cost", "must be more than 0")
	}
}

// or fills in the bounds that are not set from another budget.
func (b Budget) or(other Budget) Budget {
	return Budget{
		Time:   cmp.Or(b.Time, other.Time),
		Tokens: cmp.Or(b.Tokens, other.Tokens),
		Cost:   cmp.Or(b.Cost, other.Cost),
	}
}

// countsTokens reports whether the budget relies on workers to say what they use.
func (b Budget) countsTokens() bool { return b.Tokens > 0 || b.Cost != "" }

// exceeded says which bound has been passed, if one has.
func (b Budget) exceeded(s Spent) (reason string, isOver bool) {
	cost, _ := config.ParseMoney(b.Cost) // it was checked
	switch {
	case b.Time > 0 && s.time() >= b.Time:
		return fmt.Sprintf("it has used up its time of %s", b.Time), true
	case b.Tokens > 0 && s.Usage.Tokens() > b.Tokens:
		return fmt.Sprintf("it has used %d tokens, and may use %d", s.Usage.Tokens(), b.Tokens), true
	case cost > 0 && s.Cost > cost:
		return fmt.Sprintf("it has cost %s, and may cost %s", s.Cost, cost), true
	default:
		return "", false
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

// costOf prices some use by the first of its model's names that has a price. If none has, the mission has no budget of
// cost, and the use counts as free.
func costOf(settings config.Config, u harness.Usage, models ...string) config.Money {
	for _, model := range models {
		if price, found := settings.PriceOf(model); found {
			return price.Cost(u.Input, u.Cached, u.CacheWrite, u.Output)
		}
	}
	return 0
}
