package capture

import (
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/memory"
)

// rulesIn returns the items of a Markdown file's lists. Each starts with its headings and its lead-in, since
// "Push to main" under "Never" must not become an order.
func rulesIn(markdown string) (rules []string) {
	hidden := regexp.MustCompile("(?ms)<!-- belay:begin -->.*?<!-- belay:end -->|<!--.*?-->|^ *```.*?^ *```|^ *~~~.*?^ *~~~")
	item, heading := regexp.MustCompile(`^( *)(?:[-*+]|\d+[.)]) +(.*)`), regexp.MustCompile(`^(#{1,6}) +(.*)`)
	type rule struct{ context, said string }
	var (
		all     []rule
		context [7]string // by the heading's level, and last the lead-in
		open    bool      // the last item may go on
		indent  int
	)
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n", "**", "", "\t", "    ").Replace(markdown)
	for line := range strings.Lines(hidden.ReplaceAllString(markdown, "")) {
		plain, marked, titled := strings.TrimSpace(line), item.FindStringSubmatch(line), heading.FindStringSubmatch(line)
		switch isNested := len(all) > 0 && marked != nil && len(marked[1]) > indent+1; {
		case titled != nil:
			level := len(titled[1]) - 1
			if clear(context[level:]); level > 0 || memory.Negates(titled[2]) { // the first level names the file
				context[level] = strings.TrimRight(titled[2], " #:") + ": "
			}
			open = false
		case marked != nil && !isNested:
			all, open, indent = append(all, rule{strings.Join(context[:], ""), strings.TrimSpace(marked[2])}), true, len(marked[1])
		case isNested || open && plain != "":
			all[len(all)-1].said += " " + plain
		case plain == "":
			open = false
		case strings.HasSuffix(plain, ":") || memory.Negates(plain) && len(plain) < 40:
			context[6] = strings.TrimRight(plain, ":.") + ": "
		default:
			context[6] = ""
		}
	}
	for _, r := range slices.DeleteFunc(all, func(r rule) bool { return len(strings.Fields(r.said)) <= 3 && len(r.said) <= 24 }) {
		rules = append(rules, r.context+r.said)
	}
	return rules
}
