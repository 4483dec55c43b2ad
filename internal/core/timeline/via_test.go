package timeline

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
)

func TestNoArgumentOfACommandGoesOverHTTP(t *testing.T) {
	for command, want := range map[string]string{
		"":                        "",
		"Edit":                    "Edit",
		"make clean":              "make clean",
		"git reset --hard":        "git reset …",
		"make KEY=hunter2":        "make …",
		"git -c key=hunter2 push": "git …",
		"login hunter":            "login …",
		"KEY=hunter2 ./deploy":    "…",
		"cat<<<hunter2>key":       "…",
	} {
		step := Step{Via: command, Kind: Running}
		if got := step.ViaFor(workspace.Origin{Surface: workspace.HTTP}); got != want {
			t.Errorf("%q is shown as %q, want %q", command, got, want)
		}
		if got := step.ViaFor(workspace.Origin{}); got != command {
			t.Errorf("%q is shown on the command line as %q", command, got)
		}
	}
}
