package projects

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestAddingALink(t *testing.T) {
	lib := workspace.Link{Name: "lib", Project: "1"}
	org := workspace.Link{Name: "acme", Project: "2", Org: true}
	formerOrg := workspace.Link{Name: "acme", Project: "2"}

	for _, c := range []struct {
		name  string
		added workspace.Link
		kept  []workspace.Link
		code  fault.Code
	}{
		{"another project", workspace.Link{Name: "web", Project: "3"}, []workspace.Link{lib, org}, ""},
		{"a new name", workspace.Link{Name: "core", Project: "1"}, []workspace.Link{org}, ""},
		{"a new org", workspace.Link{Name: "hq", Project: "3", Org: true}, []workspace.Link{lib, formerOrg}, ""},
		{"a name that is taken", workspace.Link{Name: "LIB", Project: "3"}, nil, fault.Conflict},
	} {
		got, err := withLink(workspace.NewConsole(workspace.Unwatched{}), []workspace.Link{lib, org}, c.added)
		if codeOf(err) != c.code {
			t.Errorf("%s: got %v, want %q", c.name, err, c.code)
		}
		if want := slices.Concat(c.kept, []workspace.Link{c.added}); err == nil && !slices.Equal(got, want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, want)
		}
	}
}
