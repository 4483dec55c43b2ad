package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// A guard's home is not the user's, which has credentials. It is lent only the places in which tools keep their
// toolchains and the packages that they have downloaded, so that it works offline and fetches nothing again.

// lentByVariable gives, for each variable that leads a tool to such a place, where that is by default.
var lentByVariable = map[string]string{
	"RUSTUP_HOME":              ".rustup",
	"PYENV_ROOT":               ".pyenv",
	"RBENV_ROOT":               ".rbenv",
	"NODENV_ROOT":              ".nodenv",
	"ASDF_DATA_DIR":            ".asdf",
	"MISE_DATA_DIR":            ".local/share/mise",
	"VOLTA_HOME":               ".volta",
	"COREPACK_HOME":            ".cache/node/corepack",
	"UV_PYTHON_INSTALL_DIR":    ".local/share/uv/python",
	"PLAYWRIGHT_BROWSERS_PATH": ".cache/ms-playwright",
	"NUGET_PACKAGES":           ".nuget/packages",
	"GOROOT":                   "",
	"JAVA_HOME":                "",
}

// lentByLink lists the places that lie beside a tool's credentials, and so are linked to one by one.
var lentByLink = []struct{ variable, folder, name string }{
	{"CARGO_HOME", ".cargo", "registry"},
	{"CARGO_HOME", ".cargo", "git"},
	{"GRADLE_USER_HOME", ".gradle", "wrapper"},
	{"", ".m2", "repository"},
	{"", ".npm", "_cacache"},
	{"PYTHONUSERBASE", ".local", "lib"},
	{"", ".", ".tool-versions"},
}

// furnishHome links the places that are lent into the guards' home, and returns the variables for a guard that runs on
// this machine.
func (c *keptCopy) furnishHome() []string {
	for _, place := range lentByLink {
		original := filepath.Join(usersPlace(place.variable, place.folder), place.name)
		if filepath.IsAbs(original) && fsx.Exists(original) {
			c.linkInHome(filepath.Join(place.folder, place.name), original)
		}
	}

	env := []string{
		"PATH=" + c.searchPath(),
		"HOME=" + c.homeDir(),
		"TMPDIR=" + c.tempDir(),
		"GOCACHE=" + filepath.Join(c.pool.cacheDir(), "go-build"),
		"CARGO_TARGET_DIR=" + filepath.Join(
			c.homeDir(),
			".cache",
			"cargo-target",
		), // in the tree it would be swept away
	}
	for variable, usual := range lentByVariable {
		if place := usersPlace(variable, usual); fsx.IsFolder(place) {
			env = append(env, variable+"="+place)
		}
	}
	return append(env, goVariables()...)
}

// linkInHome passes over a failure, such as that the link is there already. At worst a tool fetches its own packages.
func (c *keptCopy) linkInHome(name, original string) {
	home, err := os.OpenRoot(c.homeDir())
	if err != nil {
		return
	}
	defer home.Close()

	_ = home.MkdirAll(filepath.Dir(name), 0o700)
	_ = home.Symlink(original, name)
}

// usersPlace returns the folder that a variable names, or else the usual one in the user's home, or "".
func usersPlace(variable, usual string) string {
	if place := os.Getenv(variable); filepath.IsAbs(place) {
		return place
	}

	home, err := os.UserHomeDir()
	if err != nil || usual == "" {
		return ""
	}
	return filepath.Join(home, usual)
}

// searchPath is the user's PATH. A folder of the worktree, such as a virtual environment's, is the copy's if it has it.
func (c *keptCopy) searchPath() string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for i, folder := range folders {
		rest, isInside := strings.CutPrefix(folder, c.repo.Root+string(filepath.Separator))
		if isInside && fsx.IsFolder(c.path(rest)) {
			folders[i] = c.path(rest)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// goVariables leads Go to the user's modules, and keeps the names of private ones from public servers. GOPROXY is not
// among them, since its addresses may hold passwords.
func goVariables() (env []string) {
	setting := goSettings()
	firstPath, _, _ := strings.Cut(setting("GOPATH"), string(filepath.ListSeparator))
	modules := cmp.Or(setting("GOMODCACHE"), filepath.Join(cmp.Or(firstPath, usersPlace("", "go")), "pkg", "mod"))
	if filepath.IsAbs(modules) && fsx.IsFolder(modules) {
		env = append(env, "GOMODCACHE="+modules)
	}

	for _, variable := range []string{"GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOTOOLCHAIN"} {
		if value := setting(variable); value != "" {
			env = append(env, variable+"="+value)
		}
	}
	return env
}

// goSettings reads Go's settings as it does: from the environment, and then from what `go env -w` has written.
func goSettings() func(variable string) string {
	configDir, _ := os.UserConfigDir()
	data, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(configDir, "go", "env"))) // most users have none

	written := map[string]string{}
	for line := range strings.Lines(string(data)) {
		variable, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		written[variable] = value
	}
	return func(variable string) string { return cmp.Or(os.Getenv(variable), written[variable]) }
}
