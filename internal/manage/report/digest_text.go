package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// maxPerSection is how many entries a section of the digest names. It counts the rest.
const maxPerSection = 15

func (d digest) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Since %s\n", d.since.Local().Format("2006-01-02 15:04"))
	if len(d.sections) == 0 {
		b.WriteString("\nNothing has happened, and nothing waits for a person.\n")
	}

	for _, h := range headings {
		entries := d.sections[h]
		if len(entries) == 0 {
			continue
		}

		fmt.Fprintf(&b, "\n## %s (%s)\n\n", h, d.count(h, len(entries)))
		for _, e := range firstFew(entries, maxPerSection) {
			fmt.Fprintf(&b, "- `%s` %s (%s)\n", e.id, escapeMarkdown(e.title), escapeMarkdown(e.by))
		}
		if len(entries) > maxPerSection {
			fmt.Fprintf(&b, "- and %s more\n", d.count(h, len(entries)-maxPerSection))
		}
	}
	return b.String()
}

// count spells a number of a section's entries.
func (d digest) count(h heading, n int) string {
	if d.isCapped[h] {
		return fmt.Sprint("over ", n)
	}
	return fmt.Sprint(n)
}

// spoken returns the digest as sentences for a speech engine.
func (d digest) spoken() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Since %s.\n", d.since.Local().Format("Monday, January 2, 15:04"))
	if len(d.sections) == 0 {
		b.WriteString("Nothing has happened.\n")
	}

	for _, h := range headings {
		entries := d.sections[h]
		if len(entries) == 0 {
			continue
		}

		fmt.Fprintf(&b, "%s: %s.\n", h, d.count(h, len(entries)))
		for _, e := range firstFew(entries, maxPerSection) {
			fmt.Fprintf(&b, "%s, by %s.\n", speakable(e.title), speakable(e.by))
		}
	}
	return b.String()
}

// escapeMarkdown keeps a line of text from being read as Markdown, HTML or a link.
func escapeMarkdown(s string) string {
	markup := regexp.MustCompile("[\\\\`*_\\[\\]<>&!|~#@$]|://|(?i:www)\\.")
	return markup.ReplaceAllStringFunc(text.Line(s), func(found string) string {
		if www, ok := strings.CutSuffix(found, "."); ok {
			return www + `\.`
		}
		return `\` + found
	})
}

// speakable takes out the brackets that a speech engine may read as commands.
func speakable(s string) string {
	return strings.NewReplacer("[", " ", "]", " ", "<", " ", ">", " ").Replace(text.Line(s))
}
