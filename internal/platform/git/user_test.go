package git

import (
	"path/filepath"
	"strings"
	"testing"
)

var userConfigs = map[string]string{
	"empty":                  "",
	"plain":                  "[user]\n\tname = Plain Name\n",
	"capitals and CRLF":      "[User]\r\nName=Upper\r\n",
	"set twice":              "[user]\nname = One\nname = Two\n",
	"quoted, with a comment": "[user]\nname = \"Quoted # name\" ; note\n",
	"included":               "[user]\nname = First\n[include]\npath = included\n",
	"another section":        "[user]\nname = Right\n[author]\nname = Wrong\n",
	"on the section's line":  "[user]\nname = First\n[user] name = Inline\n",
	"commented out":          "[user]\nname = Right\n# name = Wrong\n",
}

// UserName reads plain config files itself, and must agree with git on all.
func TestUserNameAgreesWithGit(t *testing.T) {
	repo := newRepo(t)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(repo.Root, "global"))
	write(t, repo, "included", "[user]\nname = Included\n")

	for name, config := range userConfigs {
		t.Run(name, func(t *testing.T) {
			write(t, repo, "global", config)
			want, _ := repo.runLine(t.Context(), "config", "user.name") // it fails if there is none

			if got := repo.UserName(t.Context()); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func FuzzUserNameAfter(f *testing.F) {
	for _, config := range userConfigs {
		f.Add(config)
	}
	f.Fuzz(func(t *testing.T, config string) {
		name, _ := userNameAfter(config, "")
		if !strings.Contains(config, name) || strings.ContainsAny(name, "\"\\#;\n") {
			t.Errorf("the name %q is not plainly in the file", name)
		}
	})
}
