package settings

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Whole is a file of Belay's own. Its last line holds a checksum, so that one which somebody has edited is theirs,
// and is left alone.
type Whole struct {
	Text    string
	Comment string // with %s for the checksum
}

func (w Whole) withChecksum(text string) string {
	const digits = 12
	checksum := "belay:" + fsx.Sum([]byte(text))[:digits]
	return text + fmt.Sprintf(w.Comment, checksum) + "\n"
}

// isUnedited reports whether a file is as this or another release wrote it.
func (w Whole) isUnedited(file []byte) bool {
	text := strings.ReplaceAll(string(file), "\r\n", "\n")
	lastLine := strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n') + 1
	return text == w.withChecksum(text[:lastLine])
}

func (w Whole) add(file []byte, newline string) ([]byte, error) {
	if len(file) > 0 && !w.isUnedited(file) {
		return file, nil
	}
	return []byte(withNewlines(w.withChecksum(w.Text), newline)), nil
}

func (w Whole) remove(file []byte, _ string) ([]byte, error) {
	if w.isUnedited(file) {
		return nil, nil // nothing is left of the file
	}
	return file, nil
}
