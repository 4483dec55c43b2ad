package settings

import (
	"bytes"
	"slices"
	"strings"
)

// splitLines keeps each line's ending.
func splitLines(file []byte) []string { return slices.Collect(strings.Lines(string(file))) }

func joinLines(lines []string) []byte { return []byte(strings.Join(lines, "")) }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// withNewlines gives text a file's line endings.
func withNewlines(text, newline string) string { return strings.ReplaceAll(text, "\n", newline) }

// terminated returns a file whose last line, if it has one, ends in a line break.
func terminated(file []byte, newline string) []byte {
	if len(file) == 0 || bytes.HasSuffix(file, []byte("\n")) {
		return file
	}
	return slices.Concat(file, []byte(newline))
}

// appendParagraph adds lines at a file's end, with an empty one before them.
func appendParagraph(file []byte, paragraph, newline string) []byte {
	if len(file) > 0 {
		paragraph = "\n" + paragraph
	}
	return slices.Concat(terminated(file, newline), []byte(withNewlines(paragraph, newline)))
}
