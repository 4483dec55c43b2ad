package projects

import (
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestATaskCannotWaitForItselfThroughAnotherProject(t *testing.T) {
	app, lib := linkedProjects(t)
	first := addRecord(t, app, record.Task)
	second := addRecord(t, lib, record.Task, record.After.Given("app:"+first))
	third := addRecord(t, app, record.Task, record.After.Given("lib:"+second))
	fourth := addRecord(t, lib, record.Task, record.After.Given(second))
	unrelated := addRecord(t, lib, record.Task)
	app.DryRun = true

	for _, c := range []struct {
		name, after string
		want        fault.Code
	}{
		{"one that waits for it there", "lib:" + second, fault.Invalid},
		{"one that waits for that, here", third, fault.Invalid},
		{"one that waits for that, there", "lib:" + fourth, fault.Invalid},
		{"an unrelated one", "lib:" + unrelated, ""},
	} {
		if err := editRecord(t, app, first, record.After.Given(c.after)); codeOf(err) != c.want {
			t.Errorf("after %s: got %v, want %q", c.name, err, c.want)
		}
	}
}
