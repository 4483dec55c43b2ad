package merge

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// The parsers report what the rest of a program can name. Fields, keys, cases and local variables are found by how a
// line begins, and their block by its indentation. A false find refuses a merge that alone has it twice.

var namePatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	const (
		key      = `(?:pub |readonly )?("[^"]+"|'[^']+'|\w+)\??:\s+\S|(case [^:]+):`
		variant  = `([A-Z]\w*),?\s*$`
		goNames  = `(\w+) :=|(?:var|const) (\w+)|(\w+)\s+[*\[]*[\w\[\]]`
		jsNames  = `(?:let|const) (\w+)`
		cNames   = `(?:(?:[A-Z][\w<>\[\],.]*|int|long|bool|boolean|char|float|double|string|var)\s+\*?)(\w+)\s*[=;]`
		cPrefix  = `(?:(?:public|private|protected|static|final|const|unsigned)\s+)*`
		anything = key + `|` + variant
		goEntry  = `([A-Z]\w*)\s*$` // with a comma, it is an item of a list
	)
	compile := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^\s*(?:` + pattern + `)`) }
	script, c := compile(anything+`|`+jsNames), compile(anything+`|`+cPrefix+cNames)
	return map[string]*regexp.Regexp{
		"go": compile(key + `|` + goEntry + `|` + goNames), "javascript": script, "typescript": script,
		"java": c, "c": c, "c++": c, "c#": c, "": compile(anything),
	}
})

// textPatterns find comments and strings. Those of one line only keep their content from opening a longer one.
var textPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	const short = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
	return map[string]*regexp.Regexp{
		"python": regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|#[^\n]*|` + short),
		"":       regexp.MustCompile(`(?s)""".*?"""|/\*.*?\*/|//[^\n]*|` + "`[^`]*`|" + short),
	}
})

// withoutLongTexts leaves only the first line of each comment and string.
func (src source) withoutLongTexts() string {
	pattern := cmp.Or(textPatterns()[src.language], textPatterns()[""])
	return pattern.ReplaceAllStringFunc(src.text, func(text string) string {
		first, _, _ := strings.Cut(text, "\n")
		return first
	})
}

// countRepeatedNames counts the names that one block declares more than once.
func (src source) countRepeatedNames(s shape) {
	pattern, isKnown := namePatterns()[src.language]
	if !isKnown {
		pattern = namePatterns()[""]
	}

	type block struct {
		indent int
		names  map[string]bool
		cases  map[string]bool // which end with their switch, also where that is indented as they are
	}
	var open []block
	for line := range strings.Lines(src.withoutLongTexts()) {
		if lines.IsBlank(line) {
			continue
		}
		indent := lines.Indent(line)
		for len(open) > 0 && open[len(open)-1].indent > indent {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || open[len(open)-1].indent < indent {
			open = append(open, block{indent, map[string]bool{}, map[string]bool{}})
		}

		name := declaredBy(pattern, line)
		inner := open[len(open)-1]
		names := inner.names
		if strings.HasPrefix(name, "case ") {
			names = inner.cases
		} else if strings.HasPrefix(strings.TrimSpace(line), "}") {
			clear(inner.cases)
		}

		if name != "" && indent > 0 {
			if names[name] {
				s.repeats[name]++
			}
			names[name] = true
		}
	}
}

func declaredBy(pattern *regexp.Regexp, line string) string {
	for n, name := range pattern.FindStringSubmatch(line) {
		isKeyword := token.IsKeyword(name) || slices.Contains([]string{"try", "except", "finally"}, name)
		if n > 0 && name != "" && name != "_" && !isKeyword {
			return name
		}
	}
	return ""
}
