package capture

import (
	"regexp"
	"strings"
)

// frontMatter holds the values of each key, which is in lower case.
type frontMatter map[string][]string

func (f frontMatter) says(key, value string) bool {
	return len(f[key]) == 1 && strings.EqualFold(f[key][0], value)
}

// cutFrontMatter returns a rule file's front matter, or nil, and the rest. A YAML parser will not do: Cursor writes
// `globs: *.sql`, which is no YAML.
func cutFrontMatter(content string) (frontMatter, string) {
	match := regexp.MustCompile(`(?ms)\A\s*---[ \t\r]*\n(.*?)^---[ \t\r]*$`).FindStringSubmatch(content)
	if match == nil {
		return nil, content
	}
	keyLine := regexp.MustCompile(`^(\w[\w-]*) *:(.*)`)

	front := frontMatter{}
	key := ""
	for line := range strings.Lines(match[1]) {
		if pair := keyLine.FindStringSubmatch(line); pair != nil {
			key = strings.ToLower(pair[1])
			line = pair[2]
		}
		if key != "" {
			front[key] = append(front[key], valuesIn(line)...)
		}
	}
	return front, content[len(match[0]):]
}

// valuesIn reads one line of a list, whether that is written as YAML, as JSON or with commas.
func valuesIn(line string) []string {
	line, _, _ = strings.Cut(" "+line, " #")
	line = strings.TrimPrefix(strings.TrimSpace(line), "- ")
	line, opensList := strings.CutPrefix(line, "[")
	if opensList || strings.Count(line, "]") > strings.Count(line, "[") {
		line = strings.TrimSuffix(line, "]")
	}

	var values []string
	for _, item := range regexp.MustCompile(`(?:\{[^}]*\}|[^,])+`).FindAllString(line, -1) { // {a,b} is one
		value := strings.Trim(item, ` "'`)
		if value != "" && value != "null" {
			values = append(values, value)
		}
	}
	return values
}
