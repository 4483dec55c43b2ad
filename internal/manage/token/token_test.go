package token

import (
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func named(name string, role Role) addInput {
	return addInput{nameInput: nameInput{Name: name}, Role: role}
}

func TestATokenWorksUntilItIsRevoked(t *testing.T) {
	c := &action.Call{Ctx: t.Context(), Workspace: wstest.New(t)}
	if InUse(c.Repo) {
		t.Fatal("tokens are in use before any was made")
	}

	made, err := add(c, named("CI", Viewer))
	if err != nil {
		t.Fatal(err)
	}
	found, ok := Find(c.Repo, made.Token)
	if !ok || found.Name != "CI" || found.Role != Viewer {
		t.Fatalf("found %+v, %v", found, ok)
	}
	stored, err := os.ReadFile(found.file)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(found.file+string(stored), made.Token) {
		t.Error("the token itself is stored")
	}

	if _, err := revoke(c, nameInput{Name: "ci"}); err != nil {
		t.Fatal(err)
	}
	if _, ok := Find(c.Repo, made.Token); ok {
		t.Error("a revoked token still works")
	}
	if !InUse(c.Repo) {
		t.Error("revoking the last token opened the server")
	}
	if _, err := revoke(c, nameInput{Name: "ci"}); !fault.Is(err, fault.NotFound) {
		t.Errorf("revoking again: %v", err)
	}
}

func TestWhoCanBeGivenAToken(t *testing.T) {
	c := &action.Call{Ctx: t.Context(), Workspace: wstest.As(wstest.New(t), wstest.Person("ada"))}
	if _, err := add(c, named("ci", Agent)); err != nil {
		t.Fatal(err)
	}
	c.DryRun = true

	tests := []struct {
		name    string
		in      addInput
		refused bool
	}{
		{name: "a new name", in: named("blue", Agent)},
		{name: "a name that has one, in another case", in: named("CI", Viewer), refused: true},
		{name: "an agent with the caller's name", in: named("Ada", Agent), refused: true},
		{name: "the caller, as a person", in: named("ada", Person)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			holder, err := add(c, tt.in)
			if fault.Is(err, fault.Conflict) != tt.refused {
				t.Errorf("error = %v, want refused = %v", err, tt.refused)
			}
			if holder.Token != "" {
				t.Error("a dry run made a token")
			}
		})
	}
}
