package exchange

import (
	"slices"
	"strings"
)

// adrParts is what a decision record's Markdown says, outside its code blocks.
type adrParts struct {
	title       string
	body        string // all but the title
	date        string
	statusLines []string
}

func (p adrParser) split(markdown string) adrParts {
	var parts adrParts
	var body strings.Builder
	section := "" // the heading above, in lower case

	for _, line := range markdownLines(markdown) {
		isTitle := !line.isCode && parts.title == "" && strings.HasPrefix(line.text, "# ")
		if isTitle {
			parts.title = strings.TrimSpace(strings.TrimPrefix(line.text, "#"))
			continue
		}
		body.WriteString(line.raw)
		if line.isCode || line.text == "" {
			continue
		}

		field, value := p.fieldIn(line.text)
		isHeading := strings.HasPrefix(line.text, "#")
		switch {
		case isHeading && field == "status":
			parts.statusLines = append(parts.statusLines, value)
		case isHeading:
			section = strings.ToLower(strings.Trim(line.text, "#: "))
		case section == "status":
			parts.statusLines = append(parts.statusLines, line.text)
		case section == "" && field == "status":
			parts.statusLines = append(parts.statusLines, value)
		case section == "" && field == "date":
			parts.date = value
		}
	}

	parts.body = strings.TrimSpace(body.String())
	return parts
}

// fieldIn returns "status" or "date" and its value, if a line gives one.
func (p adrParser) fieldIn(line string) (name, value string) {
	match := p.field.FindStringSubmatch(line)
	if match == nil {
		return "", ""
	}
	return strings.ToLower(match[1]), match[2]
}

// markdownLine is a line of Markdown. An underlined heading is one too, with its underline.
type markdownLine struct {
	raw    string
	text   string // without the spaces around it; a heading always begins with #
	isCode bool   // it is in a fenced block, or is the fence
}

func markdownLines(markdown string) []markdownLine {
	rawLines := slices.Collect(strings.Lines(markdown))

	var lines []markdownLine
	fence := "" // that opened the present code block
	for i := 0; i < len(rawLines); i++ {
		line := markdownLine{raw: rawLines[i], text: strings.TrimSpace(rawLines[i])}

		if fence != "" {
			if strings.HasPrefix(line.text, fence) {
				fence = ""
			}
			line.isCode = true
			lines = append(lines, line)
			continue
		}

		if i+1 < len(rawLines) {
			if marks, ok := headingMarks(line.text, rawLines[i+1]); ok {
				line.text = marks + line.text
				line.raw += rawLines[i+1]
				i++
			}
		}
		fence = fenceOf(line.text)
		line.isCode = fence != ""
		lines = append(lines, line)
	}
	return lines
}

// headingMarks returns the marks for a line's level of heading, if the next line underlines it.
func headingMarks(text, next string) (string, bool) {
	underline := strings.TrimSpace(next)
	isPlainText := text != "" && !strings.ContainsAny(text[:1], "#*-|`")

	switch {
	case !isPlainText || len(underline) < 3:
		return "", false
	case strings.Trim(underline, "=") == "":
		return "# ", true
	case strings.Trim(underline, "-") == "":
		return "## ", true
	default:
		return "", false
	}
}

// fenceOf returns the backticks or tildes with which a line opens a code block, or "".
func fenceOf(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	return strings.TrimSuffix(text, info)
}
