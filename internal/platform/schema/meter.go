package schema

import (
	"bytes"
	"errors"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxName    = 32   // bytes of a string that are kept, in case it names the next
	maxOutline = 4096 // bytes
)

// ErrLongString refuses JSON with a string that no field could take. It reads as the end of a sentence about the input.
var ErrLongString = errors.New("holds a string that is longer than the limit of " + text.Size(MaxContent))

// Meter follows a JSON object while it is being read, so that one with too long a string is refused before it is whole,
// and is never parsed. Only a parser finds the strings of any other text, so all of that may be as long as one.
type Meter struct {
	hasBegun, isJSON    bool
	otherBytes          int // of a text that is not JSON
	inString, isEscaped bool
	isPast              bool
	room                int // for the rest of the string, in decoded bytes
	depth               int
	name                []byte // the start of the latest string
	outline             []byte
}

// Write takes the next bytes. It fails with ErrLongString from the first string that is too long, but still follows.
func (m *Meter) Write(p []byte) (int, error) {
	if start := bytes.TrimSpace(bytes.TrimPrefix(p, []byte(text.BOM))); !m.hasBegun && len(start) > 0 {
		m.hasBegun = true
		m.isJSON = start[0] == '{'
	}
	if !m.isJSON {
		m.otherBytes += len(p)
		if m.otherBytes > MaxContent {
			return len(p), fsx.TooLargeError{Limit: MaxContent}
		}
		return len(p), nil
	}

	for i := 0; i < len(p); i++ {
		i += m.skipText(p[i : len(p)-1])

		b := p[i]
		wasOuter := m.depth <= 1
		if m.inString {
			m.followString(b)
		} else {
			m.followStructure(b)
		}
		if (wasOuter || m.depth <= 1) && len(m.outline) < maxOutline {
			m.outline = append(m.outline, b)
		}
	}
	if m.isPast {
		return len(p), ErrLongString
	}
	return len(p), nil
}

// Outline returns the object so far, with all objects and lists in it empty. It is cut short if even that is long.
func (m *Meter) Outline() []byte { return bytes.TrimPrefix(m.outline, []byte(text.BOM)) }

// skipText counts the plain bytes with which p begins, if they are in a string and none of them is kept.
func (m *Meter) skipText(p []byte) int {
	isKept := len(m.name) < maxName || m.depth <= 1 && len(m.outline) < maxOutline
	if !m.inString || m.isEscaped || isKept {
		return 0
	}

	n := 0
	for n < len(p) && p[n] != '"' && p[n] != '\\' {
		n++
	}
	m.room -= n
	m.isPast = m.isPast || m.room < 0
	return n
}

func (m *Meter) followStructure(b byte) {
	switch b {
	case '{', '[':
		m.depth++
	case '}', ']':
		m.depth--
	case '"':
		m.inString = true
		m.room = MaxContent
		if bytes.HasSuffix(m.name, []byte("_base64")) {
			m.room = Content.Limit()
		}
		m.name = m.name[:0]
	}
}

// followString counts an escape as one byte, which is the least that it stands for.
func (m *Meter) followString(b byte) {
	switch {
	case m.isEscaped:
		m.isEscaped = false
		if b == 'u' {
			m.room += len("0000")
		}
	case b == '"':
		m.inString = false
	default:
		m.isEscaped = b == '\\'
		m.room--
		m.isPast = m.isPast || m.room < 0
		if len(m.name) < maxName {
			m.name = append(m.name, b)
		}
	}
}
