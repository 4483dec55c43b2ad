package e2e

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/crew"
	"github.com/belay-dev/belay/internal/mission"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// The files in testdata/format1 are never written again: every later release must open them.
func TestFormatOneStillOpens(t *testing.T) {
	t.Parallel()
	inFiles(t)
	const digest = "10296bcb0c3c890b7ae9afcfb7906db440bddd3d8bdb686015ec4bc2942cfc58"
	p := newProject(t)
	bundle, err := filepath.Abs("testdata/format1/repository.bundle")
	check(t, err)
	p.git("clone", "--quiet", "--mirror", bundle, "../origin.git")
	for _, from := range []string{"log", "store"} {
		p.git("clone", "--quiet", "--branch", "main", "../origin.git", "../"+from)
		clone := p
		if clone.dir = filepath.Join(p.home, from); from == "log" {
			clone.ok("init", "none")
			clone.ok("sync")
		} else {
			packed, err := os.Open("testdata/format1/store.gz")
			check(t, err)
			unpacked, err := gzip.NewReader(packed)
			check(t, err)
			data, err := io.ReadAll(unpacked)
			check(t, cmp.Or(err, packed.Close(), fsx.Save(filepath.Join(clone.dir, ".git/belay/belay.db"), data)))
		}
		if got := clone.ok("doctor", "--strict").Data.StateDigest; got != digest {
			t.Errorf("from the %s, the state is %s", from, got)
		}
		contains(t, clone.ok("task", "ready").whole, "Refresh tokens")
		contains(t, clone.ok("search", "hour").whole, "Tokens last an hour")
		contains(t, clone.ok("mission", "list").whole, `"recipe":"ideate"`)
		contains(t, clone.ok("skill", "show", "tidy").whole, "Sweep.")
		clone.ok("verify", "HEAD~")
		clone.ok("task", "add", "It still takes writes")
	}
}

// generated checks a file against the code, or rewrites it for make generate.
func generated(t *testing.T, name, content string) {
	t.Helper()
	if old, _ := os.ReadFile(name); os.Getenv("BELAY_GENERATE") != "" && !t.Failed() { // it may be new
		check(t, os.WriteFile(name, []byte(content), 0o666))
	} else if string(old) != content {
		t.Errorf("%s is not what the code gives; `make generate` rewrites it", name)
	}
}

// walk visits each field of a type, however deep.
func walk(path string, of schema.Type, visit func(path string, f schema.Field)) {
	for _, f := range cmp.Or(of.Elem, &of).Fields {
		visit(schema.Join(path, f.Name), f)
		walk(schema.Join(path, f.Name), f.Type, visit)
	}
}

func kindOf(f schema.Field) string {
	if f.Elem != nil {
		return "list of " + cmp.Or(string(f.Elem.Kind), "any")
	}
	return cmp.Or(string(f.Kind), "any")
}

// Each line of the snapshot is something that a caller may rely on.
func TestNoActionBreaksItsCallers(t *testing.T) {
	t.Parallel()
	var lines []string
	for _, a := range app.New().Actions {
		for i := range len(a.Args) + 1 {
			lines = append(lines, strings.Join(append([]string{a.Name}, a.Args[:i]...), " "))
		}
		if app.IsOffered(a) {
			lines = append(lines, a.Name+" is served")
		}
		walk("", a.Input(), func(path string, f schema.Field) {
			path = a.Name + " --" + path
			if lines = append(lines, path+" takes "+kindOf(f)); !f.Required {
				lines = append(lines, strings.TrimSuffix(path+" defaults to "+f.Default, " to "))
			} else {
				lines = append(lines, path+" is required")
			}
			for _, choice := range cmp.Or(f.Elem, &f.Type).Choices {
				lines = append(lines, path+" takes "+choice)
			}
		})
	}
	slices.Sort(lines)
	const name = "testdata/actions.txt"
	data, _ := os.ReadFile(name) // generated reports that
	old := strings.Split(strings.TrimSpace(string(data)), "\n")
	has := func(lines []string, line string) bool {
		_, found := slices.BinarySearch(lines, line)
		return found
	}
	for _, line := range old {
		if line != "" && !has(lines, line) && !strings.HasSuffix(line, " is required") {
			t.Errorf("callers rely on: %s", line)
		}
	}
	for _, line := range lines {
		if field, required := strings.CutSuffix(line, " is required"); required && !has(old, line) {
			within, _, _ := strings.Cut(field, " ")
			if dot := strings.LastIndexByte(field, '.'); dot > len(within) {
				within = field[:dot] + " takes "
			}
			if has(old, within) || has(old, within+"object") || has(old, within+"list of object") {
				t.Errorf("callers do not know that %s", line)
			}
		}
	}
	generated(t, name, strings.Join(lines, "\n")+"\n")
}

func TestTheReferenceIsTheCode(t *testing.T) {
	t.Parallel()
	var b strings.Builder
	table := func(of schema.Type, deep bool) {
		head := "\n| Field | Type | Means |\n|---|---|---|\n"
		walk("", of, func(path string, f schema.Field) {
			if !deep && (strings.Contains(path, ".") || slices.Contains([]string{"project", "dry_run", "offset"}, path)) {
				return
			}
			kind := cmp.Or(strings.Join(cmp.Or(f.Elem, &f.Type).Choices, ", "), kindOf(f))
			if f.Required {
				kind += "; required"
			} else if f.Default != "" && f.Default != "{}" {
				kind += "; `" + f.Default + "`"
			}
			fmt.Fprintf(&b, "%s| `%s` | %s | %s |\n", head, path, kind, strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace(f.Doc))
			head = ""
		})
	}
	b.WriteString("# Reference\n\n`make generate` writes this page from the code. Each command is also an MCP tool, with `_` between its words. " +
		"[Commands](commands.md) has the errors, and the fields that many share: `project`, `dry_run` and `offset`.\n")
	for _, category := range []action.Category{action.Session, action.Tasks, action.Team, action.Files, action.Memory, action.Setup} {
		fmt.Fprintf(&b, "\n## Commands: %s\n", category)
		for _, a := range app.New().Actions {
			if a.Category == category {
				fmt.Fprintf(&b, "\n### %s\n\n%s\n", strings.TrimSpace(strings.Join(a.Command(), " ")+" "+strings.ToUpper(strings.Join(a.Args, " "))), a.Description())
				table(a.Input(), false)
			}
		}
	}
	for i, of := range []schema.Type{schema.For[config.Config](), schema.For[config.User](), schema.For[mission.Recipe](), schema.For[crew.Team]()} {
		fmt.Fprintf(&b, "\n## The file `%s`\n", []string{config.Path, "~/.config/belay/config.toml", ".belay/recipes/NAME.toml", ".belay/teams/NAME.toml"}[i])
		table(of, true)
	}
	generated(t, "../docs/reference.md", b.String())
}
