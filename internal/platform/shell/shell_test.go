package shell_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/belay-dev/belay/internal/platform/shell"
)

var opNames = map[shell.Op]string{
	shell.Read:           "read",
	shell.Edit:           "edit",
	shell.Replace:        "replace",
	shell.Delete:         "delete",
	shell.MoveAway:       "move",
	shell.Discard:        "discard",
	shell.Patch:          "patch",
	shell.PopStash:       "pop",
	shell.DropStash:      "drop",
	shell.RemoveWorktree: "unlink",
	shell.AddWorktree:    "link",
}

// show lists a plan's effects, each as OP PATH[:FROM,TO][=TEXT][<SOURCE], and then a "?" if it is opaque.
func show(plan shell.Plan, dir string) string {
	var parts []string
	for _, e := range plan.Effects {
		part := opNames[e.Op] + " " + e.Path
		if e.Op == shell.Read && (e.From != 1 || e.To != 0) {
			part += fmt.Sprintf(":%d,%d", e.From, e.To)
		}
		if e.Text != nil {
			part += fmt.Sprintf("=%q", *e.Text)
		}
		if e.Source != "" {
			part += "<" + e.Source
		}
		parts = append(parts, strings.NewReplacer(dir+"/", "", dir, ".").Replace(part))
	}

	if plan.Opaque() {
		parts = append(parts, "?")
	}
	return strings.Join(parts, "; ")
}

// lines are command lines, with their plans as show gives them.
var lines = map[string]string{
	`echo "a > b" | grep x 2>&1 >/dev/null`:                 ``,
	`echo hi > 'a b' && printf '%s\n' x >> c`:               `replace a b="hi\n"; edit c="x\n"`,
	"cat > f <<'EOF'\n$x > y\nEOF":                          `replace f="$x > y\n"`,
	"X=1; cat <<EOF | tee -a f\n$X\nEOF":                    `edit f="1\n"`,
	`(cd d; rm x); rm -f -- -y`:                             `delete d/x; delete -y`,
	`for f in *.go; do sed -i.bak -e s/a/b/ $f; done`:       `edit a.go; edit b.go`,
	`sed -E 's/a/b/' a.go; perl -pi -e 's/a/b/' b.go`:       `edit b.go`,
	`sudo env A=1 timeout 5 bash -ec 'cp a.go d'`:           `replace d/a.go<a.go`,
	`if true; then mv a.go c; else : > b.go; fi`:            `move a.go; replace c<a.go; replace b.go`,
	`echo x > $UNSET/f; rm "$(ls)"`:                         `?`,
	`cd "$(mktemp -d)" && echo x > f`:                       `?`,
	`X=$(cat a.go; rm b.go)`:                                `delete b.go`,
	`make test > log`:                                       `replace log; ?`,
	`echo >() > f`:                                          `replace f`,
	`echo 'unclosed`:                                        `?`,
	`cat a.go b.go; head -5 a.go; tail -n +3 a.go`:          `read a.go; read b.go; read a.go:1,5; read a.go:3,0`,
	`nl -ba a.go | sed -n '10,20p'; cat b.go | grep x`:      `read a.go:10,20`,
	`git checkout main; git checkout a.go; git status`:      `discard main; discard a.go`,
	`git checkout HEAD~1 -- a.go; git rm -f '*.txt'`:        `discard a.go; edit a.go; discard *.txt`,
	`bash -euo pipefail -c 'ls >& f'; ls >&2`:               `replace f`,
	`cd nope; rm f; mkdir new; cd new; rm g`:                `delete f; delete new/g`,
	`test -f a.go || cat a.go; if true; then cat b.go; fi`:  ``,
	`git -c x=y -C d stash push -m wip; git stash pop`:      `discard d; pop .<stash@{0}`,
	`git stash drop 1; git stash clear; git stash list`:     `drop .<1; drop .`,
	`git worktree add w; git worktree remove -f x`:          `link w; unlink .<x`,
	`ls | sort; find . -name x; rg x; git diff; git branch`: ``,
	`sort -o a.go b.go`:                                     `?`,
	`fd -x rm`:                                              `?`,
	`find . -fprint a.go`:                                   `?`,
	`git diff --output=a.go`:                                `?`,
	`sed 'w a.go' b.go`:                                     `?`,
	`sed -n --in-place 1p a.go`:                             `edit a.go`,
	`./ls`:                                                  `?`,
	`ls() { rm a.go; }; ls`:                                 `?`,
	`X=$(rm a.go) ls < <(rm b.go)`:                          `delete b.go; delete a.go`,
	`cp -n a.go b.go; ln -s a.go c; mv -t d a.go`:           `replace c; move a.go; replace d/a.go<a.go`,
	`tail -3 a.go; head -c 9 a.go; sed -n '4,$p' b.go`:      `read a.go:-3,0; read b.go:4,0`,
	`head -5 a.go | tail -1; { cat b.go; }`:                 `read b.go`,
	`chmod +x a.go; dd if=a.go of=c; command -v rm b.go`:    `edit a.go=""; replace c`,
	`X=a; X+=b; rm $X`:                                      `?`,
	`echo x 1<> a.go`:                                       `edit a.go`,
}

// folderWithFiles returns a folder that holds a.go, b.go and d/x.
func folderWithFiles(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"a.go": {}, "b.go": {}, "d/x": {}}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnalyse(t *testing.T) {
	dir := folderWithFiles(t)
	for line, want := range lines {
		if got := show(shell.Analyse(line, dir), dir); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestWhatGitDiscards(t *testing.T) {
	dir := folderWithFiles(t)
	for line, want := range map[string]shell.Effect{
		"git reset --hard":             {Worktree: true, Tracked: true},
		"git switch -f main":           {Worktree: true, Tracked: true},
		"git checkout -f -- .":         {Tracked: true, FromIndex: true},
		"git checkout main -- .":       {Tracked: true},
		"git restore .":                {Tracked: true, FromIndex: true},
		"git restore -SW :/":           {Worktree: true, Tracked: true},
		"git clean -fdx":               {Untracked: true, Ignored: true},
		"git clean -fX --force":        {Ignored: true, Forced: true},
		"git stash save -u 'the work'": {Worktree: true, Tracked: true, Untracked: true, Stashes: true},
		"git stash -- .":               {Tracked: true, Stashes: true},
	} {
		want.Op = shell.Discard
		want.Path = dir
		if got := shell.Analyse(line, dir).Effects; !slices.Equal(got, []shell.Effect{want}) {
			t.Errorf("%s\n got %+v\nwant %+v", line, got, want)
		}
	}
}

func TestScripts(t *testing.T) {
	for line, want := range map[string]string{
		"./gen.sh a":            "/r/gen.sh",
		"python3 tools/gen.py":  "/r/tools/gen.py",
		"bash /opt/gen.sh":      "/opt/gen.sh",
		"python3 -c 'print(1)'": "",
		"/usr/bin/make":         "",
		"cd $X; ./gen.sh":       "",
	} {
		if got := strings.Join(shell.Analyse(line, "/r").Scripts(), " "); got != want {
			t.Errorf("%s runs %q, want %q", line, got, want)
		}
	}
}

func TestPurpose(t *testing.T) {
	for line, want := range map[string]shell.Purpose{
		"gofmt -w . && go test ./... | tail": shell.Format,
		"npx prettier --write .":             shell.Format,
		"python3 -m pytest a.py":             shell.Test,
		"make test":                          shell.Test,
		"make clean test && make":            shell.Build,
		"make fmt && python3 wipe.py":        shell.Anything,
		"python3 gen.py test":                shell.Anything,
		"echo format > a.go":                 shell.Anything,
	} {
		if got := shell.Analyse(line, "/r").Purpose(); got != want {
			t.Errorf("%s has the purpose %d, want %d", line, got, want)
		}
	}
}

func TestMentions(t *testing.T) {
	for line, want := range map[string]bool{
		`python3 -c "open('src/a b.py','w')"`:               true,
		"cd src && node <<E\nrm(\"a b.py\")\nE":             true,
		`fixer '/r/src/a b.py'`:                             true,
		`pytest 'src/a b.py'`:                               false,
		`python3 'src/a b.py'`:                              false,
		`cat 'src/a b.py'; git commit -m 'src/a b.py'; gen`: false,
	} {
		plan := shell.Analyse("mkdir src; "+line, "/r")
		if got := slices.Contains(plan.Mentions(), "/r/src/a b.py"); got != want {
			t.Errorf("%s mentions %q", line, plan.Mentions())
		}
	}
}

func TestDeepNestingIsOpaque(t *testing.T) {
	for _, opening := range []string{"$(", "(", "{ ", "if ", "${a:-", "$(')' ", "$((-", "a|", "a&&"} {
		line := "belay; " + strings.Repeat(opening, 150_000)
		if !shell.Analyse(line, "/r").Opaque() {
			t.Errorf("%s is not opaque", opening)
		}
		shell.WithArgument(line, "belay", "x") // it must return
	}
}

func TestWithArgument(t *testing.T) {
	for line, want := range map[string]string{
		`belay start > f && echo "belay $(belay whoami)"`: `belay start 'a b' > f && echo "belay $(belay whoami 'a b')"`,
		`/bin/belay search -- --force # belay`:            `/bin/belay search 'a b' -- --force # belay`,
		`grep belay f`:                                    `grep belay f`,
	} {
		if got := shell.WithArgument(line, "belay", "a b"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzAnalyse(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		if strings.ContainsAny(line, "/.~") && strings.ContainsAny(line, "*?[") {
			return // it could walk the whole disk
		}
		for _, e := range shell.Analyse(line, dir).Effects {
			if !filepath.IsAbs(e.Path) {
				t.Errorf("the path %q is not absolute", e.Path)
			}
		}
	})
}
