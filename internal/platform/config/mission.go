package config

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Mission holds the settings of missions.
type Mission struct {
	Test        []string      `json:"test" doc:"The command that tests the project"`
	Benchmark   []string      `json:"benchmark" doc:"A command whose output ends in a number, of which less is better"`
	Scan        []string      `json:"scan" doc:"A scanner that prints one finding on each line"`
	ApprovalTTL time.Duration `json:"approval_ttl" is:"default=24h" doc:"How long an approval can be given, and then used"`
	Lease       time.Duration `json:"lease" is:"default=2m" doc:"How long a silent machine keeps a phase"`
	AutoAdopt   bool          `json:"auto_adopt" doc:"Adopt the skills that agents propose without a person"`
}

// ProjectCommand is input that names one of the project's own commands.
type ProjectCommand string

// Choices implements schema.Chooser.
func (ProjectCommand) Choices() []string { return []string{"test", "benchmark", "scan"} }

// Command returns the named command, which is empty unless it is set.
func (m Mission) Command(name ProjectCommand) []string {
	return map[ProjectCommand][]string{"test": m.Test, "benchmark": m.Benchmark, "scan": m.Scan}[name]
}

// Price is what a million of a model's tokens cost, in any one currency.
type Price struct {
	Model  string       `json:"model" is:"required word" doc:"A model's name; * matches any text"`
	Input  schema.Value `json:"input" is:"required" doc:"Like 3 or 0.25"`
	Output schema.Value `json:"output" is:"required" doc:"The same"`
	Cached schema.Value `json:"cached" doc:"For input that was cached. Default: as other input"`
}

func (p Price) validate(at string, issues *fault.Issues) {
	for i, amount := range []schema.Value{p.Input, p.Output, p.Cached} {
		if _, err := ParseMoney(amount); err != nil {
			issues.Add(at+"."+[]string{"input", "output", "cached"}[i], "%v", err)
		}
	}
}

// PriceOf returns the first price that fits a model.
func (c Config) PriceOf(model string) (Price, bool) {
	for _, p := range c.Prices {
		if regexp.MustCompile(`(?i)^` + strings.ReplaceAll(regexp.QuoteMeta(p.Model), `\*`, ".*") + `$`).MatchString(model) {
			return p, true
		}
	}
	return Price{}, false
}

// Cost returns what some tokens cost. Input includes those that were cached.
func (p Price) Cost(input, cached, output int) Money {
	if cached = min(cached, input); p.Cached == "" {
		cached = 0
	}
	sum := new(big.Rat)
	for i, price := range []schema.Value{p.Input, p.Cached, p.Output} {
		each, _ := parseAmount(price) // it was validated
		sum.Add(sum, each.Mul(each, big.NewRat(int64([]int{input - cached, cached, output}[i]), 1)))
	}
	return roundUp(sum)
}

// Money is millionths of a currency. It stops at its largest value, and never wraps round.
type Money int64

const million = 1_000_000

func roundUp(millionths *big.Rat) Money {
	whole, rest := new(big.Int).QuoRem(millionths.Num(), millionths.Denom(), new(big.Int))
	if whole.Add(whole, big.NewInt(int64(rest.Sign()))); !whole.IsInt64() {
		return math.MaxInt64
	}
	return Money(whole.Int64())
}

func parseAmount(v schema.Value) (*big.Rat, error) {
	spelled := strings.Trim(string(v), `"$ `)
	if spelled == "" {
		return new(big.Rat), nil
	} else if !regexp.MustCompile(`^(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?$`).MatchString(spelled) {
		return new(big.Rat), fmt.Errorf("%s is not an amount like 3 or 0.25", schema.Quote(spelled))
	}
	amount, _ := new(big.Rat).SetString(spelled) // it matches
	return amount, nil
}

// ParseMoney reads an amount that is given as a number or as text. An empty one is 0.
func ParseMoney(v schema.Value) (Money, error) {
	amount, err := parseAmount(v)
	return roundUp(amount.Mul(amount, big.NewRat(million, 1))), err
}

// Plus adds two amounts.
func (m Money) Plus(more Money) Money { return m + min(more, math.MaxInt64-m) }

func (m Money) String() string {
	cents := fmt.Sprintf("%06d", m%million)
	return fmt.Sprintf("%d.%s%s", m/million, cents[:2], strings.TrimRight(cents[2:], "0"))
}

// MarshalText keeps an amount exact, which a JSON number may not.
func (m Money) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Money) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMoney(schema.Value(text))
	return err
}
