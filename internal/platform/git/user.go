package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

// UserName returns git's user.name as seen from the worktree, or "".
func (r Repo) UserName(ctx context.Context) string {
	if name := r.plainUserName(); name != "" {
		return name
	}
	out, _ := Run(ctx, r.Root, "config", "user.name") // an unset name is a failure too
	return strings.TrimSpace(string(out))
}

// plainUserName reads the usual config files itself, because starting git
// costs a fifth of a whole command. It returns "" for anything that only git
// can judge, such as includes and quoting.
func (r Repo) plainUserName() (name string) {
	if os.Getenv("GIT_CONFIG_COUNT")+os.Getenv("GIT_CONFIG_PARAMETERS")+os.Getenv("GIT_CONFIG") != "" || r.CommonDir == "" {
		return ""
	}
	home := os.Getenv("HOME")
	xdg := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	files := []string{filepath.Join(xdg, "git", "config"), filepath.Join(home, ".gitconfig")}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		files = []string{global}
	}
	for _, file := range append(files, filepath.Join(r.CommonDir, "config")) {
		data, _ := os.ReadFile(file) // git passes over a missing file as well
		inUser := false
		for line := range strings.Lines(string(data)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			switch key = strings.ToLower(strings.TrimSpace(key)); {
			case strings.HasPrefix(key, "[include"), key == "worktreeconfig", strings.Contains(key, "[user]") && key != "[user]":
				return ""
			case strings.HasPrefix(key, "["):
				inUser = key == "[user]"
			case inUser && key == "name" && strings.ContainsAny(value, "\"\\#;\t"):
				return ""
			case inUser && key == "name":
				name = strings.TrimSpace(value)
			}
		}
	}
	return name
}
