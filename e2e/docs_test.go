package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	fenced   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	shell    = regexp.MustCompile(`(?m)^(.*\\\n)*.+\n`) // a command, with the lines that continue it
	mentions = regexp.MustCompile("`belay((?: [a-z]+)+)([^`]*)`")
	flags    = regexp.MustCompile(` (--[a-z-]+)`)
	links    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	headings = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// pages returns the text of each page of the docs, by its path from the root.
func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob("../docs/*.md")
	check(t, err)
	all := map[string]string{}
	for _, name := range append(names, "../README.md", "../CONTRIBUTING.md", "../CHANGELOG.md") {
		data, err := os.ReadFile(name)
		check(t, err)
		all[strings.TrimPrefix(name, "../")] = string(data)
	}
	return all
}

// testdata/examples.txtar explains how a page becomes a script.
func TestTheExamplesInTheDocsWork(t *testing.T) {
	t.Parallel()
	long(t)
	offline := "unshare --net" // the examples name addresses
	if os.Getuid() != 0 {
		offline += " --map-root-user"
	}
	if err := exec.Command("sh", "-c", offline+" true").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skip("unshare: ", err)
	}
	stage, err := txtar.ParseFile("testdata/examples.txtar")
	check(t, err)
	cues := stage.Files
	take := func(page, example string) (script string, skip bool) {
		i := slices.IndexFunc(cues, func(cue txtar.File) bool { return strings.HasPrefix(page+": "+example, cue.Name) })
		if i >= 0 {
			script = string(cues[i].Data)
			cues = slices.Delete(cues, i, i+1)
		}
		return script, strings.HasPrefix(script, "# Not run:")
	}
	for page, text := range pages(t) {
		var script strings.Builder
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			language, example := block[1], block[2]
			if language == "sh" {
				for _, command := range shell.FindAllString(example, -1) {
					if before, skip := take(page, command); !skip {
						script.WriteString(before + command + "test $? = 0\n") // set -e overlooks the left of an &&
					}
				}
			} else if use, skip := take(page, example); language != "text" && !skip {
				if use == "" {
					use = "use_" + language + "\n"
				}
				fmt.Fprintf(&script, "cat >\"$example\" <<'EXAMPLE'\n%sEXAMPLE\n%stest $? = 0\n", example, use)
			}
		}
		if script.Len() > 0 {
			t.Run(page, func(t *testing.T) {
				t.Parallel()
				p := newProject(t, "SERVER="+server.Get(t).URL)
				p.write("../page.sh", string(stage.Comment)+script.String())
				p.sh(offline + " sh ../page.sh")
			})
		}
	}
	for _, cue := range cues {
		t.Errorf("no example starts with %q", cue.Name)
	}
}

func TestTheDocsNameOnlyWhatIsThere(t *testing.T) {
	t.Parallel()
	long(t)
	p, all, helps := newProject(t), pages(t), map[string]string{}
	for page, text := range all {
		text = fenced.ReplaceAllString(text, "")
		for _, m := range mentions.FindAllStringSubmatch(text, -1) {
			if helps[m[1]] == "" {
				helps[m[1]] = p.sh("belay" + m[1] + " --help")
			}
			for _, flag := range flags.FindAllStringSubmatch(m[2], -1) {
				if !strings.Contains(helps[m[1]], flag[1]) && flag[1] != "--help" {
					t.Errorf("%s: %s has no flag %s", page, m[0], flag[1])
				}
			}
		}
		for _, m := range links.FindAllStringSubmatch(text, -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			isThere := func(heading []string) bool { return anchorOf(heading[1]) == m[2] }
			if _, err := os.Stat("../" + target); err != nil || m[2] != "" && !slices.ContainsFunc(headings.FindAllStringSubmatch(all[target], -1), isThere) {
				t.Errorf("%s: the link %s leads nowhere", page, m[0])
			}
		}
	}
}

func anchorOf(heading string) string {
	return strings.ReplaceAll(regexp.MustCompile(`[^a-z0-9 _-]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}
