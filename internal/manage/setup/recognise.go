package setup

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// layout is a worktree's files, as far as they tell how it is tested.
type layout struct {
	repo  git.Repo
	files func() []string // that git does not ignore
}

// recogniseTests returns the command that tests a project, with what it needs in the guards' copy. If the project has
// named one for its missions, it is that. Its Command is empty if there is none.
func recogniseTests(ctx context.Context, repo git.Repo, named []string) config.Program {
	l := layout{repo: repo}
	l.files = sync.OnceValue(func() []string {
		files, _ := repo.Files(ctx, ".") // then the root's files must do
		return files
	})

	tests := config.Program{Command: named}
	for _, recognise := range []func() []string{l.goTest, l.packageScript, l.cargoTest, l.pytest, l.makeTest} {
		if len(tests.Command) == 0 {
			tests.Command = recognise()
		}
	}
	if len(tests.Command) > 0 {
		tests.Needs = l.dependencies()
		tests.Env = l.variables()
	}
	return tests
}

func (l layout) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return fsx.Exists(l.repo.Path(name)) })
}

// read returns "" for anything but a regular file of a sensible size.
func (l layout) read(name string) string {
	info, err := os.Stat(l.repo.Path(name))
	if err != nil || !info.Mode().IsRegular() || info.Size() > schema.MaxText {
		return ""
	}
	data, _ := os.ReadFile(l.repo.Path(name))
	return string(text.Decode(data))
}

func (l layout) goTest() []string {
	if !l.has("go.mod") {
		return nil
	}
	return []string{"go", "test", "./..."}
}

func (l layout) cargoTest() []string {
	if !l.has("Cargo.toml") {
		return nil
	}
	if strings.Contains(l.read("Cargo.toml"), "[workspace") { // or else only the root's package is tested
		return []string{"cargo", "test", "--workspace"}
	}
	return []string{"cargo", "test"}
}

func (l layout) packageScript() []string {
	var manifest struct {
		Manager string                `json:"packageManager"`
		Scripts struct{ Test string } `json:"scripts"`
	}
	_ = json.Unmarshal([]byte(l.read("package.json")), &manifest) // a faulty one has no script to run
	script := strings.TrimSpace(manifest.Scripts.Test)
	if script == "" || strings.Contains(script, "no test specified") { // as npm init writes it
		return nil
	}

	manager, _, _ := strings.Cut(manifest.Manager, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		manager = l.managerByLockFile()
	}
	if manager == "bun" { // "bun test" is its own runner, and passes the script over
		return []string{"bun", "run", "test"}
	}
	return []string{manager, "test"}
}

func (l layout) managerByLockFile() string {
	switch {
	case l.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case l.has("bun.lock", "bun.lockb"):
		return "bun"
	case l.has("yarn.lock"):
		return "yarn"
	default:
		return "npm"
	}
}

// pytest runs as a module. The script of that name would start the interpreter of the user's tree, not of the copy.
func (l layout) pytest() []string {
	if !l.usesPytest() {
		return nil
	}

	environment := l.virtualEnvironment()
	switch {
	case environment != "":
		return []string{environment + "/bin/python", "-m", "pytest"}
	case l.has("uv.lock"):
		return []string{"uv", "run", "python", "-m", "pytest"}
	case l.has("poetry.lock"): // it keeps an environment for each folder, so the copy starts with none
		return []string{"sh", "-c", "poetry install --quiet && poetry run python -m pytest"}
	default:
		return []string{"python3", "-m", "pytest"}
	}
}

func (l layout) usesPytest() bool {
	if l.has("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py") {
		return true
	}
	for _, name := range []string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"} {
		if strings.Contains(l.read(name), "pytest") {
			return true
		}
	}

	// Tests alone are a weak sign, beside a project's own word on how to run them.
	return l.makeTest() == nil && !l.has("manage.py") && slices.ContainsFunc(l.files(), func(file string) bool {
		name := path.Base(file)
		isTest := strings.HasPrefix(name, "test_") && path.Ext(name) == ".py" || strings.HasSuffix(name, "_test.py")
		return isTest && (name == file || strings.HasPrefix(file, "tests/") || strings.HasPrefix(file, "test/"))
	})
}

func (l layout) virtualEnvironment() string {
	for _, folder := range []string{".venv", "venv"} {
		if l.has(folder + "/bin/python") {
			return folder
		}
	}
	return ""
}

func (l layout) makeTest() []string {
	target := regexp.MustCompile(`(?m)^([\w./-]+ +)*test( +[\w./-]+)* *::?([^=:]|$)`)
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} { // make reads only the first
		if !l.has(name) {
			continue
		}
		if target.MatchString(l.read(name)) {
			return []string{"make", "test"}
		}
		break
	}
	return nil
}

// dependencies lists the folders that package managers fill, and that git therefore ignores.
func (l layout) dependencies() (needs []string) {
	if environment := l.virtualEnvironment(); environment != "" {
		needs = append(needs, environment)
	}
	if !l.has("package.json") {
		return needs
	}

	needs = append(needs, "node_modules") // even before the first install
	for _, file := range l.files() {
		modules := path.Join(path.Dir(file), "node_modules")
		isMember := path.Base(file) == "package.json" && !strings.Contains(file, "node_modules/")
		if isMember && file != "package.json" && l.has(modules) && glob.IsPlain(modules) {
			needs = append(needs, modules)
		}
	}
	for _, name := range []string{".pnp.cjs", ".pnp.loader.mjs", ".yarn"} { // Yarn's, in the place of node_modules
		if l.has(name) {
			needs = append(needs, name)
		}
	}
	return needs
}

// variables lists what must be set for the tests to judge the copy, and then end.
func (l layout) variables() (variables []string) {
	if l.has("package.json") { // or else some runners wait for changes
		variables = append(variables, "CI=1")
	}
	if l.has("src") && l.usesPytest() { // an editable install leads to the user's tree, with everyone's lines
		variables = append(variables, "PYTHONPATH=src")
	}
	return variables
}
