package merge

import (
	"go/token"
	"regexp"
	"sync"

	"github.com/belay-dev/belay/internal/core/timeline/lines"
)

// The parsers report what the rest of a program can name. Fields, keys, cases and local variables are found by how a
// line begins, and their block by its indentation. A false find is harmless unless only the merge has it twice.

var namePatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	const (
		key      = `(?:pub |readonly )?("[^"]+"|'[^']+'|\w+)\??:\s+\S|(case [^:]+):`
		variant  = `([A-Z]\w*),?\s*$`
		goNames  = `(\w+) :=|(?:var|const) (\w+)|(\w+)\s+[\w*\[]`
		jsNames  = `(?:let|const) (\w+)`
		cNames   = `(?:(?:[A-Z][\w<>\[\],.]*|int|long|bool|boolean|char|float|double|string|var)\s+\*?)(\w+)\s*[=;]`
		cPrefix  = `(?:(?:public|private|protected|static|final|const|unsigned)\s+)*`
		anything = key + `|` + variant
	)
	compile := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^\s*(?:` + pattern + `)`) }
	script, c := compile(anything+`|`+jsNames), compile(anything+`|`+cPrefix+cNames)
	return map[string]*regexp.Regexp{
		"go": compile(anything + `|` + goNames), "javascript": script, "typescript": script,
		"java": c, "c": c, "c++": c, "c#": c, "": compile(anything),
	}
})

// countRepeatedNames counts the names that one block declares more than once.
func (src source) countRepeatedNames(s shape) {
	pattern, isKnown := namePatterns()[src.language]
	if !isKnown {
		pattern = namePatterns()[""]
	}

	type block struct {
		indent int
		names  map[string]bool
	}
	var open []block
	for _, line := range src.lines {
		if lines.IsBlank(line) {
			continue
		}
		indent := lines.Indent(line)
		for len(open) > 0 && open[len(open)-1].indent > indent {
			open = open[:len(open)-1]
		}
		if len(open) == 0 || open[len(open)-1].indent < indent {
			open = append(open, block{indent, map[string]bool{}})
		}

		name := declaredBy(pattern, line)
		if names := open[len(open)-1].names; name != "" && indent > 0 {
			if names[name] {
				s.repeats[name]++
			}
			names[name] = true
		}
	}
}

func declaredBy(pattern *regexp.Regexp, line string) string {
	for n, name := range pattern.FindStringSubmatch(line) {
		if n > 0 && name != "" && !token.IsKeyword(name) {
			return name
		}
	}
	return ""
}
