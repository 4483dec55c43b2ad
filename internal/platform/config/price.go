package config

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Price is what a million of a model's tokens cost, in any one currency.
type Price struct {
	Model  string       `json:"model" is:"required word" doc:"A model's name; * matches any text"`
	Input  schema.Value `json:"input" is:"required" doc:"Like 3 or 0.25"`
	Output schema.Value `json:"output" is:"required" doc:"The same"`
	Cached schema.Value `json:"cached" doc:"For input that was cached. Default: as other input"`

	CacheWrite schema.Value `json:"cache_write" doc:"For input that was written to the cache. Default: 1.25 times other input"`
}

func (p Price) validate(at string, issues *fault.Issues) {
	validateAmount(at+".input", p.Input, issues)
	validateAmount(at+".output", p.Output, issues)
	validateAmount(at+".cached", p.Cached, issues)
	validateAmount(at+".cache_write", p.CacheWrite, issues)
}

func validateAmount(at string, amount schema.Value, issues *fault.Issues) {
	if _, err := parseAmount(amount); err != nil {
		issues.Add(at, "%v", err)
	}
}

// PriceOf returns the first price that fits a model.
func (c Config) PriceOf(model string) (Price, bool) {
	for _, price := range c.Prices {
		if price.fits(model) {
			return price, true
		}
	}
	return Price{}, false
}

func (p Price) fits(model string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(p.Model), `\*`, ".*")
	return regexp.MustCompile(`(?i)^` + pattern + `$`).MatchString(model)
}

// Cost returns what some tokens cost. Input includes those that were read from the cache, or written to it.
func (p Price) Cost(input, cached, cacheWrite, output int) Money {
	cached = min(cached, input)
	cacheWrite = min(cacheWrite, input-cached)

	sum := costOf(input-cached-cacheWrite, p.Input)
	sum.Add(sum, costOf(cached, cmp.Or(p.Cached, p.Input)))
	sum.Add(sum, p.costOfCacheWrites(cacheWrite))
	sum.Add(sum, costOf(output, p.Output))
	return roundUp(sum)
}

// costOfCacheWrites assumes the usual surcharge of a quarter, unless they have a price of their own.
func (p Price) costOfCacheWrites(tokens int) *big.Rat {
	if p.CacheWrite != "" {
		return costOf(tokens, p.CacheWrite)
	}
	plain := costOf(tokens, p.Input)
	return plain.Mul(plain, big.NewRat(5, 4))
}

// costOf returns the exact cost of tokens in millionths, which is what the price of a million is for one.
func costOf(tokens int, price schema.Value) *big.Rat {
	each, err := parseAmount(price)
	if err != nil {
		return new(big.Rat) // Parse lets no such price through
	}
	return each.Mul(each, big.NewRat(int64(tokens), 1))
}

// Money is millionths of a currency. It stops at its largest value, and never wraps round.
type Money int64

const million = 1_000_000

// ParseMoney reads an amount that is given as a number or as text. An empty one is 0.
func ParseMoney(v schema.Value) (Money, error) {
	amount, err := parseAmount(v)
	if err != nil {
		return 0, err
	}
	return roundUp(amount.Mul(amount, big.NewRat(million, 1))), nil
}

func parseAmount(v schema.Value) (*big.Rat, error) {
	// The digits are few, since big.Rat would work out all of 1e999999999.
	const decimal = `^(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?$`

	spelled := strings.Trim(string(v), `"$ `)
	if spelled == "" {
		return new(big.Rat), nil
	}
	if !regexp.MustCompile(decimal).MatchString(spelled) {
		return nil, fmt.Errorf("%s is not an amount like 3 or 0.25", schema.Quote(spelled))
	}

	amount, _ := new(big.Rat).SetString(spelled) // it takes every decimal
	return amount, nil
}

func roundUp(millionths *big.Rat) Money {
	whole, remainder := new(big.Int).QuoRem(millionths.Num(), millionths.Denom(), new(big.Int))
	whole.Add(whole, big.NewInt(int64(remainder.Sign())))
	if !whole.IsInt64() {
		return math.MaxInt64
	}
	return Money(whole.Int64())
}

// Plus adds two amounts.
func (m Money) Plus(more Money) Money {
	room := math.MaxInt64 - m
	return m + min(more, room)
}

// String shows two decimal places, and more where they are not zero.
func (m Money) String() string {
	decimals := fmt.Sprintf("%06d", m%million)
	return fmt.Sprintf("%d.%s%s", m/million, decimals[:2], strings.TrimRight(decimals[2:], "0"))
}

// MarshalText keeps an amount exact, which a JSON number may not.
func (m Money) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Money) UnmarshalText(text []byte) error {
	amount, err := ParseMoney(schema.Value(text))
	if err != nil {
		return err
	}
	*m = amount
	return nil
}
