package hookrule

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/config"
)

func TestTheStopHookJudgesOnlyTheCallersLines(t *testing.T) {
	ws := newRepo(t, map[string]string{"a.json": "[\n1,\n2,\n3,\n4\n]\n"})
	ws.Config.Checks = []config.Check{{Kind: config.Parses, Paths: []string{"*.json"}}}
	s := newScene(t, ws)
	s.red.useOn(shellTool("sed -i s/1/x/ a.json"), "a.json", "[\nx,\n2,\n3,\n4\n]\n")
	s.blue.useOn(shellTool("sed -i s/4/5/ a.json"), "a.json", "[\nx,\n2,\n3,\n5\n]\n")

	requireSays(t, "blue's stop", s.blue.stop())
	requireSays(t, "red's stop", s.red.stop(), "a.json")
}
