package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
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

func TestTheDocsNameOnlyWhatIsThere(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	p := newProject(t)
	all := pages(t)

	helps := map[string]string{}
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
			hasAnchor := m[2] == "" || slices.ContainsFunc(headings.FindAllStringSubmatch(all[target], -1), isThere)
			if !exists("../"+target) || !hasAnchor {
				t.Errorf("%s: the link %s leads nowhere", page, m[0])
			}
		}
	}
}

func anchorOf(heading string) string {
	words := regexp.MustCompile(`[^a-z0-9 _-]`).ReplaceAllString(strings.ToLower(heading), "")
	return strings.ReplaceAll(words, " ", "-")
}
