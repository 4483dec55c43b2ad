package config

import (
	"math"
	"testing"
)

func TestCostIsRoundedUpAndNeverOverflows(t *testing.T) {
	settings, err := Parse([]byte(`price = [
		{model = "cheap-*", input = 0.1, output = "0.4", cached = 0.0000001},
		{model = "dear", input = 1e20, output = 15},
	]`))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		model                 string
		input, cached, output int
		want                  string
	}{
		{"Cheap-1", 0, 0, 0, "0.00"},
		{"cheap-1", 1, 0, 0, "0.000001"},
		{"cheap-1", 30, 0, 0, "0.000003"}, // in floating point, that is a little more
		{"cheap-1", 2_000_000, 1_000_000, 1_000_000, "0.500001"},
		{"dear", 0, 0, 1_000_000, "15.00"},
		{"dear", math.MaxInt, 0, math.MaxInt, "9223372036854.775807"},
	} {
		if price, known := settings.PriceOf(c.model); !known || price.Cost(c.input, c.cached, c.output).String() != c.want {
			t.Errorf("%+v: got %s", c, price.Cost(c.input, c.cached, c.output))
		}
	}
	if _, known := settings.PriceOf("dearer"); known || Money(math.MaxInt64-1).Plus(5) != math.MaxInt64 {
		t.Error("a model without a price has one, or a sum wraps round")
	}
	for _, amount := range []string{`-1`, `"1,5"`, `"1e999999999"`, `nan`, `true`} {
		if _, err := Parse([]byte(`price = [{model = "m", output = 1, input = ` + amount + `}]`)); err == nil {
			t.Errorf("%s was taken for a price", amount)
		}
	}
}
