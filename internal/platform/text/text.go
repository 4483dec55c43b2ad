// Package text reads text as people save it and prepares it for display.
package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clip cuts s to at most n bytes on a character boundary, and marks the cut.
func Clip(s string, n int) string {
	const mark = "…"
	if len(s) <= n {
		return s
	}
	if n < len(mark) {
		return ""
	}

	end := n - len(mark)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}

// Abridge is Clip for what a program has printed, whose end says why it failed. It cuts out of the middle.
func Abridge(s string, n int) string {
	if len(s) <= n {
		return s
	}

	head := Clip(s, n/4)
	start := len(s) - (n - len(head))
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return head + s[start:]
}

// Uncoloured drops the sequences with which a program sets colours, or moves the cursor.
func Uncoloured(s string) string {
	if !strings.Contains(s, "\x1b[") {
		return s
	}
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`).ReplaceAllString(s, "")
}

// Line makes s one line that is safe to show.
func Line(s string) string {
	return Safe(strings.Join(strings.Fields(s), " "))
}

// Safe spells out the characters that would steer a terminal or reorder what it shows. Line breaks and tabs stay.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnsafe) {
		return s
	}

	var safe strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if isUnsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isUnsafe(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}

	overridesDirection := r >= 0x202a && r <= 0x202e
	isolatesDirection := r >= 0x2066 && r <= 0x2069
	return unicode.IsControl(r) || overridesDirection || isolatesDirection
}

// Count returns "1 file" or "3 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Size spells a limit in bytes as the docs do.
func Size(n int) string {
	const mib = 1 << 20
	if n >= mib && n%mib == 0 {
		return fmt.Sprintf("%d MiB", n/mib)
	}
	return Count(n, "byte")
}

// Some joins the first n items, and counts the rest.
func Some(items []string, n int) string {
	if len(items) <= n {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:n], ", "), len(items)-n)
}

// Headline splits free text into a title of at most n bytes and, unless the title holds it all, a body.
func Headline(s string, n int) (title, body string) {
	whole := strings.TrimSpace(s)
	firstLine, _, _ := strings.Cut(whole, "\n")

	title = Clip(strings.TrimSpace(firstLine), n)
	if title == whole {
		return title, ""
	}
	return title, whole
}
