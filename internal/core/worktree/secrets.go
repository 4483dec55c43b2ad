package worktree

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Secrets are the values in a worktree's included files that must not be repeated. Most have no shape by which a scan
// would know them elsewhere.
type Secrets []string

// SecretsOf reads those of a worktree, as its files are now.
func SecretsOf(repo git.Repo) Secrets { return loadGiven(repo).secrets() }

func (g *given) secrets() Secrets {
	const largest = 64 << 10

	var found Secrets
	for _, file := range g.Private {
		info, err := os.Stat(g.repo.Path(file))
		if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
			continue
		}
		data, _ := os.ReadFile(g.repo.Path(file)) // then no program has read it either
		found = append(found, secretsIn(string(data))...)
	}
	return found
}

// Hide returns a text without the secrets.
func (s Secrets) Hide(text string) string {
	longestFirst := slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) })

	var pairs []string
	for _, value := range longestFirst {
		pairs = append(pairs, value, "[redacted]")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

var (
	// settingLine matches a line of one long word, or a name and its value as .env files, JSON, YAML and TOML have them.
	settingLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?m)^([\w+/.-]{16,}=*)\r?$|([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\\\n]+)|'([^'"\\\n]+)|([^\s"'\\]+))`)
	})
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)secret|passw|pass$|pwd|token|key|credential|auth|salt|dsn`)
	})
	// randomValue matches one word of letters and digits together, and an address with a password.
	randomValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\w+/=-]*([a-zA-Z][_-]?\d|\d[_-]?[a-zA-Z])[\w+/=.-]*$|://[^/]*:[^/]*@`)
	})
)

// secretsIn passes over values that are short or ordinary, such as "development", since hiding those would garble text.
func secretsIn(content string) []string {
	const shortestNamed, shortestRandom = 6, 12

	var values []string
	for _, match := range settingLine().FindAllStringSubmatch(content, -1) {
		if word := match[1]; word != "" {
			isUnsetVariable := word == strings.ToUpper(word) && strings.HasSuffix(word, "=")
			if !isUnsetVariable {
				values = append(values, word)
			}
			continue
		}

		name := match[2]
		value := cmp.Or(match[3:]...)
		isNamed := len(value) >= shortestNamed && secretName().MatchString(name)
		isRandom := len(value) >= shortestRandom && randomValue().MatchString(value)
		if isNamed || isRandom {
			values = append(values, value)
		}
	}
	return values
}
