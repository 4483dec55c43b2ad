package gate

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
)

func TestWhatIsNotCheckedOutIsNotTakenForClean(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, ".gitmodules", "")
	wstest.WriteFile(t, ws, "tools/requirements.txt", "flask==1.0\n")
	wstest.Git(t, ws, "add", "--all")
	wstest.Git(t, ws, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lib")
	wstest.Git(t, ws, "commit", "--message=Start")
	wstest.Git(t, ws, "sparse-checkout", "set", "other")
	if err := os.MkdirAll(ws.Repo.Path("lib"), 0o777); err != nil {
		t.Fatal(err)
	}

	listings, err := surveyDeps(t.Context(), ws.Repo, nil)
	if err != nil {
		t.Fatal(err)
	}

	var unread []string
	for _, listing := range listings {
		if listing.Err != nil {
			unread = append(unread, listing.File)
		}
	}
	if want := []string{"tools/requirements.txt", "lib"}; !slices.Equal(unread, want) {
		t.Errorf("it could not read %q, want %q", unread, want)
	}
}
