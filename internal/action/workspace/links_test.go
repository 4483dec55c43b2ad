package workspace_test

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func withNestedProjects(t *testing.T) *workspace.Workspace {
	ws := wstest.New(t)
	for folder, id := range map[string]string{"apps/web": "web1", "apps/api": "api1", "libs/api": "api2"} {
		wstest.WriteFile(t, ws, folder+"/"+config.Path, "project = \""+id+"\"\n")
	}
	return ws
}

func TestFindLink(t *testing.T) {
	ws := withNestedProjects(t)
	tests := []struct {
		name    string
		given   string
		project string
		code    fault.Code
	}{
		{name: "by its folder", given: "apps/api", project: "api1"},
		{name: "by its id", given: "api2", project: "api2"},
		{name: "by the folder's last part", given: "web", project: "web1"},
		{name: "a last part that two share", given: "api", code: fault.Invalid},
		{name: "a folder with no project", given: "apps", code: fault.NotFound},
		{name: "a folder outside", given: "..", code: fault.NotFound},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			link, err := ws.FindLink(t.Context(), tt.given)
			if tt.code != "" && !fault.Is(err, tt.code) {
				t.Fatalf("got the error %v, want the code %s", err, tt.code)
			}
			if link.Project != tt.project {
				t.Errorf("got the project %q (%v), want %q", link.Project, err, tt.project)
			}
		})
	}
}

func TestAVisitOpensTheOtherProjectAndBringsBackItsWarnings(t *testing.T) {
	ws := withNestedProjects(t)
	own := ws.ProjectID()
	link, err := ws.FindLink(t.Context(), "web")
	if err != nil {
		t.Fatal(err)
	}

	err = ws.Visit(t.Context(), link, func(there *workspace.Workspace) error {
		there.Warn("%s is in %s", there.Store.Project, there.Nested)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	const want = "in apps/web: web1 is in apps/web"
	if got := ws.Warnings(); len(got) != 1 || got[0] != want {
		t.Errorf("got the warnings %q, want %q", got, want)
	}
	if ws.ProjectID() != own {
		t.Errorf("the visit left the caller in %s", ws.ProjectID())
	}
}
