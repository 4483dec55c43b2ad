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
	name, _ := r.runLine(ctx, "config", "user.name") // an unset name is a failure too
	return name
}

// plainUserName reads the usual config files itself, because starting git costs a fifth of a whole command. It returns
// "" for anything that only git can judge.
func (r Repo) plainUserName() string {
	if r.CommonDir == "" || isConfiguredByVariables() {
		return ""
	}

	name := ""
	for _, file := range r.configFiles() {
		data, _ := os.ReadFile(file) // git passes over a missing file as well

		var isPlain bool
		name, isPlain = userNameAfter(string(data), name)
		if !isPlain {
			return ""
		}
	}
	return name
}

func isConfiguredByVariables() bool {
	return os.Getenv("GIT_CONFIG_COUNT") != "" ||
		os.Getenv("GIT_CONFIG_PARAMETERS") != "" ||
		os.Getenv("GIT_CONFIG") != ""
}

// configFiles lists the user's config files and the repository's, each before those that override it.
func (r Repo) configFiles() []string {
	local := filepath.Join(r.CommonDir, "config")
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		return []string{global, local}
	}

	home := os.Getenv("HOME")
	xdg := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	return []string{filepath.Join(xdg, "git", "config"), filepath.Join(home, ".gitconfig"), local}
}

// userNameAfter returns what user.name is after one config file, given what it was before. It returns false for a file
// that only git can judge, such as one with includes or quoting.
func userNameAfter(config, name string) (string, bool) {
	inUserSection := false
	for line := range strings.Lines(config) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		key = strings.ToLower(strings.TrimSpace(key))

		leadsToOtherFile := strings.HasPrefix(key, "[include") || key == "worktreeconfig"
		sharesLineWithSection := strings.Contains(key, "[user]") && key != "[user]"
		switch {
		case leadsToOtherFile, sharesLineWithSection:
			return "", false
		case strings.HasPrefix(key, "["):
			inUserSection = key == "[user]"
		case inUserSection && key == "name":
			if strings.ContainsAny(value, "\"\\#;\t") { // quotes, escapes and comments
				return "", false
			}
			name = strings.TrimSpace(value)
		}
	}
	return name, true
}
