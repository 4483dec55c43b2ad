package settings

import (
	"fmt"
	"slices"
	"strings"
)

// Block is the text between two lines.
type Block struct{ Begin, Text, End string }

// find returns the block's range of lines, which is empty if there is no block.
func (b Block) find(lines []string) (from, to int, err error) {
	from = indexOfLine(lines, b.Begin)
	if from < 0 {
		return 0, 0, nil
	}

	last := indexOfLine(lines[from:], b.End)
	if last < 0 {
		return 0, 0, fmt.Errorf("line %d begins a block that %s does not end", from+1, b.End)
	}
	return from, from + last + 1, nil
}

func indexOfLine(lines []string, text string) int {
	return slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == text })
}

func (b Block) add(file []byte, newline string) ([]byte, error) {
	lines := splitLines(file)
	from, to, err := b.find(lines)
	if err != nil {
		return nil, err
	}

	block := b.Begin + "\n" + b.Text + b.End + "\n"
	if from == to {
		return appendParagraph(file, block, newline), nil
	}
	return joinLines(slices.Replace(lines, from, to, withNewlines(block, newline))), nil
}

func (b Block) remove(file []byte, _ string) ([]byte, error) {
	lines := splitLines(file)
	from, to, err := b.find(lines)
	if err != nil {
		return nil, err
	}
	if from == to {
		return file, nil
	}

	// The empty line that set the block apart goes with it.
	switch {
	case from > 0 && isBlank(lines[from-1]):
		from--
	case from == 0 && to < len(lines) && isBlank(lines[to]):
		to++
	}
	return joinLines(slices.Delete(lines, from, to)), nil
}
