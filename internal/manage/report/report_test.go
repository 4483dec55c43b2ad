package report

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
)

func TestStoredTextIsNoMarkupInADigest(t *testing.T) {
	for given, want := range map[string]string{
		"Fix the login.":           "Fix the login.",
		"[a](https://example.com)": `\[a\](https\://example.com)`,
		"WWW.example.com":          `WWW\.example.com`,
		"<b> @all":                 `\<b\> \@all`,
		"one\n# two":               `one \# two`,
	} {
		if got := escapeMarkdown(given); got != want {
			t.Errorf("%q becomes %q, want %q", given, got, want)
		}
	}
}

func TestHowGoodEstimatesWere(t *testing.T) {
	tests := []struct {
		ratios        []float64
		median        float64
		withinTwofold int
	}{
		{ratios: []float64{3}, median: 3},
		{ratios: []float64{2, 0.25, 0.5}, median: 0.5, withinTwofold: 2},
		{ratios: []float64{8, 1, 2, 0.25}, median: 1.5, withinTwofold: 2},
	}
	for _, tt := range tests {
		var estimates []estimate
		for _, ratio := range tt.ratios {
			estimates = append(estimates, estimate{Ratio: ratio})
		}

		got := accuracyOf(estimates, action.Paging{Limit: 1})
		if *got.Median != tt.median || got.WithinTwofold != tt.withinTwofold {
			t.Errorf("%v: the median is %v with %d close, want %v with %d",
				tt.ratios, *got.Median, got.WithinTwofold, tt.median, tt.withinTwofold)
		}
	}
}

func TestWhichRowAnActorCountsIn(t *testing.T) {
	run := oplog.Actor{Name: "coder-1a2b", Model: "claude-opus"}
	unnamed := oplog.Actor{Name: "grey"}
	person := oplog.Actor{Name: "ann", Person: true}

	tests := []struct {
		by    grouping
		actor oplog.Actor
		want  string
	}{
		{by: byName, actor: run, want: "coder"},
		{by: byName, actor: unnamed, want: "grey"},
		{by: byName, actor: person, want: "ann (person)"},
		{by: byModel, actor: run, want: "claude-opus"},
		{by: byModel, actor: unnamed, want: "unknown"},
		{by: byVendor, actor: run, want: "anthropic"},
		{by: byVendor, actor: person, want: "people"},
	}
	for _, tt := range tests {
		rows := tally{by: tt.by, workerOf: map[string]string{"coder-1a2b": "coder"}}
		if got := rows.rowName(tt.actor); got != tt.want {
			t.Errorf("by %s, %s is in %q, want %q", tt.by, tt.actor.Name, got, tt.want)
		}
	}
}
