package config

import (
	"math"
	"testing"
)

const prices = `price = [
	{model = "cheap-*", input = 0.1, output = "0.4", cached = 0.0000001},
	{model = "dear", input = 1e20, output = 15},
	{model = "hourly", input = 3, output = 15, cache_write = 6},
]`

func TestCost(t *testing.T) {
	settings := mustParse(t, prices)
	tests := []struct {
		name, model                    string
		input, cached, written, output int
		want                           string
	}{
		{name: "nothing", model: "Cheap-1", want: "0.00"},
		{name: "it is rounded up", model: "cheap-1", input: 1, want: "0.000001"},
		{name: "floating point would give more", model: "cheap-1", input: 30, want: "0.000003"},
		{
			name:   "cached input",
			model:  "cheap-1",
			input:  2 * million,
			cached: million,
			output: million,
			want:   "0.500001",
		},
		{name: "cache writes", model: "hourly", input: 2 * million, written: million, want: "9.00"},
		{name: "a whole amount", model: "dear", output: million, want: "15.00"},
		{name: "it never overflows", model: "dear", input: math.MaxInt, want: "9223372036854.775807"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			price, known := settings.PriceOf(tt.model)
			if !known {
				t.Fatalf("%s has no price", tt.model)
			}
			if got := price.Cost(tt.input, tt.cached, tt.written, tt.output); got.String() != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestAPriceFitsOnlyAWholeName(t *testing.T) {
	if price, known := mustParse(t, prices).PriceOf("dearer"); known {
		t.Errorf("got %+v", price)
	}
}

func TestASumNeverWrapsRound(t *testing.T) {
	if got := Money(math.MaxInt64 - 1).Plus(5); got != math.MaxInt64 {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsNoAmountIsNoPrice(t *testing.T) {
	for _, amount := range []string{`-1`, `"1,5"`, `"1e999999999"`, `nan`, `true`} {
		wantFault(t, `price = [{model = "m", output = 1, input = `+amount+`}]`, "price[0].input")
	}
}
