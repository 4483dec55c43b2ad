// Package text reads text as people save it and prepares it for display.
package text

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\xef\xbb\xbf"

// NewReader drops a byte order mark and turns UTF-16, which is what Windows
// PowerShell writes, into UTF-8. Other bytes pass unchanged.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(len(BOM)) // a short or failed read shows again on the next one
	switch {
	case string(head) == BOM:
		_, _ = buffered.Discard(len(BOM))
	case isUTF16(head):
		return encoding.UTF16(encoding.LittleEndian, encoding.ExpectBOM).NewDecoder().Reader(buffered)
	}
	return buffered
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// Decode is NewReader for bytes. It copies only UTF-16.
func Decode(data []byte) []byte {
	if isUTF16(data) {
		data, _ = io.ReadAll(NewReader(bytes.NewReader(data))) // memory cannot fail to be read
	}
	return bytes.TrimPrefix(data, []byte(BOM))
}

// Clip cuts s to at most n bytes on a character boundary, and marks the cut.
func Clip(s string, n int) string {
	const mark = "…"
	if len(s) <= n {
		return s
	}
	if n < len(mark) {
		return ""
	}
	n -= len(mark)
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + mark
}

// Line makes s one line that is safe to show.
func Line(s string) string {
	return Safe(strings.Join(strings.Fields(s), " "))
}

// Safe spells out the characters that would steer a terminal or reorder what
// it shows. Line breaks and tabs stay.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, steers) {
		return s
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if steers(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func steers(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' ||
		r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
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
	if n >= 1<<20 && n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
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

// Headline splits free text into a title of at most n bytes and, unless the
// title holds it all, a body.
func Headline(s string, n int) (title, body string) {
	s = strings.TrimSpace(s)
	title, _, _ = strings.Cut(s, "\n")
	if title = Clip(strings.TrimSpace(title), n); title != s {
		body = s
	}
	return title, body
}
