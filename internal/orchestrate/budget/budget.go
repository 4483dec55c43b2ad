// Package budget bounds the time, the tokens and the money of a mission or a dispatch.
package budget

import (
	"cmp"
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Budget bounds a mission or a dispatch. What is not set has no bound.
type Budget struct {
	Time   time.Duration `json:"max_time,omitempty" doc:"How long it may run; a mission, over all resumes"`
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

// Or fills in the bounds that are not set from another budget.
func (b Budget) Or(other Budget) Budget {
	return Budget{
		Time:   cmp.Or(b.Time, other.Time),
		Tokens: cmp.Or(b.Tokens, other.Tokens),
		Cost:   cmp.Or(b.Cost, other.Cost),
	}
}

// CountsTokens reports whether the budget relies on workers to say what they use.
func (b Budget) CountsTokens() bool { return b.Tokens > 0 || b.Cost != "" }

// Exceeded says which bound has been passed, if one has.
func (b Budget) Exceeded(s Spent) (reason string, isOver bool) {
	cost, _ := config.ParseMoney(b.Cost) // it was checked
	switch {
	case b.Time > 0 && s.Time() >= b.Time:
		return fmt.Sprintf("it has used up its time of %s", b.Time), true
	case b.Tokens > 0 && s.Usage.Tokens() > b.Tokens:
		return fmt.Sprintf("it has used %d tokens, and may use %d", s.Usage.Tokens(), b.Tokens), true
	case cost > 0 && s.Cost > cost:
		return fmt.Sprintf("it has cost %s, and may cost %s", s.Cost, cost), true
	default:
		return "", false
	}
}

// Spent is what has been used.
type Spent struct {
	Millis int           `json:"time_ms"`
	Usage  harness.Usage `json:"usage"`
	Cost   config.Money  `json:"cost"`
}

// Add counts a run.
func (s *Spent) Add(used harness.Usage, cost config.Money) {
	s.Usage.Add(used)
	s.Cost = s.Cost.Plus(cost)
}

// Time is how long it has run.
func (s Spent) Time() time.Duration { return time.Duration(s.Millis) * time.Millisecond }

func (s Spent) String() string {
	said := s.Time().Round(100 * time.Millisecond).String()
	if s.Usage.Tokens() > 0 {
		said += fmt.Sprintf(", %d tokens", s.Usage.Tokens())
	}
	if s.Cost > 0 {
		said += ", cost " + s.Cost.String()
	}
	return said
}

// CostOf prices some use by the first of its model's names that has a price. If none has, there is no budget of
// cost, and the use counts as free.
func CostOf(settings config.Config, u harness.Usage, models ...string) config.Money {
	for _, model := range models {
		if price, found := settings.PriceOf(model); found {
			return price.Cost(u.Input, u.Cached, u.CacheWrite, u.Output)
		}
	}
	return 0
}
