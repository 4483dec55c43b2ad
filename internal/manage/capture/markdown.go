package capture

import (
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/core/memory"
)

// commentOrCode matches what holds no rule, which is Belay's own block and comments, and the fenced code in which those
// are only text.
const commentOrCode = "(?ms)<!-- belay:begin -->.*?<!-- belay:end -->|<!--.*?-->|" +
	"^[-*+ \t]*```.*?^[ \t]*```|^[-*+ \t]*~~~.*?^[ \t]*~~~"

// boldOrLiteral matches the marks of bold text, and the code and globs in which those are only text.
const boldOrLiteral = "`[^`]*`|/\\*\\*|\\*\\*/|\\*\\*"

// rulesIn returns the items of a Markdown file's lists. Each starts with its headings and its lead-in, since "Push to
// main" under "Never" must not become an order. An item's fenced code follows on lines of its own.
func rulesIn(markdown string) []string {
	markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(markdown)
	markdown = dropComments(markdown)
	bold := regexp.MustCompile(boldOrLiteral)
	headingLine := regexp.MustCompile(`^(#{1,6}) +(.*)`)
	itemLine := regexp.MustCompile(`^( *)(?:[-*+]|\d+[.)]) +(.*)`)

	var reader listReader
	for line := range strings.Lines(markdown) {
		if reader.block != nil {
			reader.addCode(line)
			continue
		}

		line = strings.ReplaceAll(dropBold(bold, line), "\t", "    ")
		if heading := headingLine.FindStringSubmatch(line); heading != nil {
			reader.addHeading(len(heading[1]), heading[2])
			continue
		}
		if item := itemLine.FindStringSubmatch(line); item != nil {
			reader.addItem(len(item[1]), item[2], line)
			continue
		}
		if fenceOf(line) != "" {
			reader.openBlock(line)
			continue
		}
		reader.addProse(line)
	}

	var rules []string
	for _, item := range reader.items {
		if !item.isTooShort() {
			rules = append(rules, item.String())
		}
	}
	return rules
}

func dropComments(markdown string) string {
	return regexp.MustCompile(commentOrCode).ReplaceAllStringFunc(markdown, func(match string) string {
		if strings.HasPrefix(match, "<!--") {
			return ""
		}
		return match
	})
}

func dropBold(bold *regexp.Regexp, line string) string {
	return bold.ReplaceAllStringFunc(line, func(match string) string {
		if match == "**" {
			return ""
		}
		return match
	})
}

// fenceOf returns the backticks or tildes with which a line opens or closes a block, or "".
func fenceOf(line string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}

	rest := strings.TrimLeft(line, line[:1])
	if strings.Contains(rest, "`") { // it is code within a line
		return ""
	}
	return strings.TrimSuffix(line, rest)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// listItem is an item of a list, with the items that are nested in it.
type listItem struct {
	context string // its headings and its lead-in, each followed by ": "
	text    string
	lines   []string // from its first fenced block on
	indent  int
}

func (i listItem) String() string {
	head := i.text
	if head == "" && len(i.lines) > 1 {
		head = strings.TrimSpace(i.lines[1]) // a fence makes no title
	}
	return strings.Join(append([]string{i.context + head}, i.lines...), "\n")
}

// isTooShort reports whether an item is a name or a label, rather than a rule.
func (i listItem) isTooShort() bool {
	return len(i.lines) == 0 && len(strings.Fields(i.text)) <= 3 && len(i.text) <= 24
}

func (i *listItem) carryOn(line string) {
	if len(i.lines) > 0 {
		i.lines = append(i.lines, line)
	} else {
		i.text += " " + line
	}
}

// codeBlock is a fenced block that has not been closed yet.
type codeBlock struct {
	fence  string
	indent int
	inItem bool
}

// listReader collects the items of a Markdown file, line by line.
type listReader struct {
	items    []listItem
	inList   bool // an indented line would belong to the last item
	inItem   bool // any line of prose would carry the last item on
	block    *codeBlock
	headings [6]string // by level, each followed by ": "
	leadIn   string    // a line such as "Never do this:" before a list
}

// addHeading takes a level from 1 to 6.
func (r *listReader) addHeading(level int, title string) {
	clear(r.headings[level-1:])
	r.leadIn = ""
	r.inList = false
	r.inItem = false

	// A heading of the first level mostly just names the file.
	if level > 1 || memory.Negates(title) {
		r.headings[level-1] = strings.TrimRight(title, " #:") + ": "
	}
}

// addItem starts a new item with the text, or adds the whole line to the item in which it is nested.
func (r *listReader) addItem(indent int, text, line string) {
	isNested := len(r.items) > 0 && indent > r.lastItem().indent+1
	if !isNested {
		r.items = append(r.items, listItem{context: strings.Join(r.headings[:], "") + r.leadIn, indent: indent})
		r.inItem = true
	}
	r.inList = true

	switch {
	case fenceOf(text) != "":
		r.openBlock(strings.Repeat(" ", strings.Index(line, text)) + text)
	case isNested:
		r.lastItem().carryOn(strings.TrimSpace(line))
	default:
		r.lastItem().text = strings.TrimSpace(text)
	}
}

// openBlock gives a block to the last item if it is indented under that, follows it at once, or is announced by it.
func (r *listReader) openBlock(line string) {
	r.block = &codeBlock{fence: fenceOf(line), indent: indentOf(line)}
	if !r.inList {
		return
	}

	item := r.lastItem()
	isAnnounced := len(item.lines) == 0 && strings.HasSuffix(item.text, ":")
	r.inList = r.inItem || isAnnounced || r.block.indent > item.indent
	r.inItem = false
	if r.inList {
		r.block.inItem = true
		item.lines = append(item.lines, strings.TrimSpace(line))
	}
}

// addCode takes a line of the open block, which may close it.
func (r *listReader) addCode(line string) {
	if r.block.inItem {
		code := line[min(indentOf(line), r.block.indent):]
		r.lastItem().carryOn(strings.TrimSuffix(code, "\n"))
	}

	fence := fenceOf(line)
	if fence == strings.TrimSpace(line) && strings.HasPrefix(fence, r.block.fence) {
		r.block = nil
	}
}

// addProse takes any other line.
func (r *listReader) addProse(line string) {
	prose := strings.TrimSpace(line)
	followsBlock := r.inList && len(r.lastItem().lines) > 0 && indentOf(line) > r.lastItem().indent

	switch {
	case prose == "":
		r.inItem = false
	case r.inItem || followsBlock:
		r.lastItem().carryOn(prose)
	default:
		r.inList = r.inList && indentOf(line) > r.lastItem().indent
		r.leadIn = ""
		if isLeadIn(prose) {
			r.leadIn = strings.TrimRight(prose, ":.") + ": "
		}
	}
}

func (r *listReader) lastItem() *listItem { return &r.items[len(r.items)-1] }

// isLeadIn reports whether a line qualifies the list after it: it ends with a colon, or is a short negation.
func isLeadIn(line string) bool {
	return strings.HasSuffix(line, ":") || len(line) < 40 && memory.Negates(line)
}
