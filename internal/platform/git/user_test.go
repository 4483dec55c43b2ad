package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/git"
)

// UserName reads plain config files itself, and must agree with git on all.
func TestUserNameAgreesWithGit(t *testing.T) {
	home := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "global"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	if _, err := git.Run(t.Context(), home, "init", "--quiet"); err != nil {
		t.Fatal(err)
	}
	repo, err := git.Find(home)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(home, "included"), []byte("[user]\nname = Included\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, config := range []string{
		"", "[user]\n\tname = Plain Name\n", "[User]\r\nName=Upper\r\n", "[user]\nname = One\nname = Two\n",
		"[user]\nname = \"Quoted # name\" ; note\n", "[user]\nname = First\n[include]\npath = included\n",
		"[user]\nname = Right\n[author]\nname = Wrong\n", "[user]\nname = First\n[user] name = Inline\n", "[user]\nname = Right\n# name = Wrong\n",
	} {
		if err := os.WriteFile(filepath.Join(home, "global"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		want, _ := git.Run(t.Context(), home, "config", "user.name") // it fails if there is none
		if got := repo.UserName(t.Context()); got != strings.TrimSpace(string(want)) {
			t.Errorf("%q: got %q, want %q", config, got, want)
		}
	}
}
