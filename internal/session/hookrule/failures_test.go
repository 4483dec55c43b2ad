package hookrule

import (
	"errors"
	"testing"
)

func TestWhichFailuresAreStillToBeTold(t *testing.T) {
	failure := errors.New("failure")
	tests := map[string]struct {
		err  error
		want bool
	}{
		"none":                  {nil, false},
		"a plain one":           {failure, true},
		"one that was told":     {Warned(failure), false},
		"several told at once":  {errors.Join(Warned(errors.Join(failure, failure))), false},
		"one beside a told one": {errors.Join(Warned(failure), failure), true},
	}
	for name, test := range tests {
		if got := IsUntold(test.err); got != test.want {
			t.Errorf("%s: IsUntold is %v", name, got)
		}
	}
}
