package capture

import (
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/core/memory"
)

// hiddenMarkdown matches what holds no rule: Belay's own block, comments, and fenced code.
const hiddenMarkdown = "(?ms)<!-- belay:begin -->.*?<!-- belay:end -->|<!--.*?-->|^ *```.*?^ *```|^ *~~~.*?^ *~~~"

// rulesIn returns the items of a Markdown file's lists. Each starts with its headings and its lead-in, since "Push to
// main" under "Never" must not become an order.
func rulesIn(markdown string) []string {
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n", "**", "", "\t", "    ").Replace(markdown)
	markdown = regexp.MustCompile(hiddenMarkdown).ReplaceAllString(markdown, "")
	headingLine := regexp.MustCompile(`^(#{1,6}) +(.*)`)
	itemLine := regexp.MustCompile(`^( *)(?:[-*+]|\d+[.)]) +(.*)`)

	var reader listReader
	for line := range strings.Lines(markdown) {
		if heading := headingLine.FindStringSubmatch(line); heading != nil {
			reader.addHeading(len(heading[1]), heading[2])
			continue
		}
		if item := itemLine.FindStringSubmatch(line); item != nil {
			reader.addItem(len(item[1]), item[2], line)
			continue
		}
		reader.addProse(strings.TrimSpace(line))
	}

	var rules []string
	for _, item := range reader.items {
		if !item.isTooShort() {
			rules = append(rules, item.context+item.text)
		}
	}
	return rules
}

// listItem is an item of a list, with the items that are nested in it.
type listItem struct {
	context string // its headings and its lead-in, each followed by ": "
	text    string
	indent  int
}

// isTooShort reports whether an item is a name or a label, rather than a rule.
func (i listItem) isTooShort() bool { return len(strings.Fields(i.text)) <= 3 && len(i.text) <= 24 }

// listReader collects the items of a Markdown file, line by line.
type listReader struct {
	items    []listItem
	inItem   bool      // a line of prose would carry the last item on
	headings [6]string // by level, each followed by ": "
	leadIn   string    // a line such as "Never do this:" before a list
}

// addHeading takes a level from 1 to 6.
func (r *listReader) addHeading(level int, title string) {
	clear(r.headings[level-1:])
	r.leadIn = ""
	r.inItem = false

	// A heading of the first level mostly just names the file.
	if level > 1 || memory.Negates(title) {
		r.headings[level-1] = strings.TrimRight(title, " #:") + ": "
	}
}

// addItem starts a new item with the text, or adds the whole line to the item in which it is nested.
func (r *listReader) addItem(indent int, text, line string) {
	isNested := len(r.items) > 0 && indent > r.lastItem().indent+1
	if isNested {
		r.lastItem().text += " " + strings.TrimSpace(line)
		return
	}

	r.items = append(r.items, listItem{
		context: strings.Join(r.headings[:], "") + r.leadIn,
		text:    strings.TrimSpace(text),
		indent:  indent,
	})
	r.inItem = true
}

// addProse takes any other line, without the space around it.
func (r *listReader) addProse(line string) {
	switch {
	case line == "":
		r.inItem = false
	case r.inItem:
		r.lastItem().text += " " + line
	case isLeadIn(line):
		r.leadIn = strings.TrimRight(line, ":.") + ": "
	default:
		r.leadIn = ""
	}
}

func (r *listReader) lastItem() *listItem { return &r.items[len(r.items)-1] }

// isLeadIn reports whether a line qualifies the list after it: it ends with a colon, or is a short negation.
func isLeadIn(line string) bool {
	return strings.HasSuffix(line, ":") || len(line) < 40 && memory.Negates(line)
}
