package settings

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

func terminated(file []byte, newline string) []byte {
	if len(file) > 0 && !bytes.HasSuffix(file, []byte("\n")) {
		return append(file, newline...)
	}
	return file
}

func appendParagraph(file []byte, paragraph, newline string) []byte {
	if len(file) > 0 {
		file = append(terminated(file, newline), newline...)
	}
	return append(file, strings.ReplaceAll(paragraph, "\n", newline)...)
}

// Block is the text between two lines.
type Block struct{ Begin, Text, End string }

// find returns the block's lines. from is -1 if there is none.
func (b Block) find(file []byte) (lines []string, from, to int, err error) {
	lines = slices.Collect(strings.Lines(string(file)))
	is := func(mark string) func(string) bool {
		return func(line string) bool { return strings.TrimSpace(line) == mark }
	}
	if from = slices.IndexFunc(lines, is(b.Begin)); from < 0 {
		return lines, from, from, nil
	}
	length := slices.IndexFunc(lines[from:], is(b.End))
	if length < 0 {
		err = fmt.Errorf("line %d begins a block that %s does not end", from+1, b.End)
	}
	return lines, from, from + length + 1, err
}

func (b Block) add(file []byte, newline string) ([]byte, error) {
	block := b.Begin + "\n" + b.Text + b.End + "\n"
	lines, from, to, err := b.find(file)
	if from < 0 || err != nil {
		return appendParagraph(file, block, newline), err
	}
	return []byte(strings.Join(slices.Replace(lines, from, to, strings.ReplaceAll(block, "\n", newline)), "")), nil
}

func (b Block) remove(file []byte, _ string) ([]byte, error) {
	lines, from, to, err := b.find(file)
	switch {
	case from < 0 || err != nil:
		return file, err
	case from > 0 && isBlank(lines[from-1]):
		from--
	case from == 0 && to < len(lines) && isBlank(lines[to]):
		to++
	}
	return []byte(strings.Join(slices.Delete(lines, from, to), "")), nil
}

// Whole is a file of Belay's own. Its last line holds a checksum, so that one
// which somebody has edited is theirs, and is left alone.
type Whole struct {
	Text    string
	Comment string // with %s for the checksum
}

func (w Whole) sealed(text string) string {
	return text + fmt.Sprintf(w.Comment, "belay:"+fsx.Sum([]byte(text))[:12]) + "\n"
}

func (w Whole) isOurs(file []byte) bool {
	text := strings.ReplaceAll(string(file), "\r\n", "\n")
	return text == w.sealed(text[:strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n')+1])
}

func (w Whole) add(file []byte, newline string) ([]byte, error) {
	if len(file) > 0 && !w.isOurs(file) {
		return file, nil
	}
	return []byte(strings.ReplaceAll(w.sealed(w.Text), "\n", newline)), nil
}

func (w Whole) remove(file []byte, _ string) ([]byte, error) {
	if w.isOurs(file) {
		return nil, nil
	}
	return file, nil
}
