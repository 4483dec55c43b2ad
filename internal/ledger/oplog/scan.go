package oplog

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// Nearly every line is spelled exactly as Seal spells it. Reading just that spelling takes a fifth of the time of
// encoding/json, which goes over a header four times. Any other line is left to that, so it decides what is valid.

// scanSealed reads a line of UTF-8, and reports whether it could. It knows no Terms, which are rare.
func scanSealed(line []byte) (w wire, h Header, ok bool) {
	s := scanner{rest: line}

	s.expect(`{"header":`)
	atHeader := s.rest
	h = s.header()
	w.Header = atHeader[:len(atHeader)-len(s.rest)]

	s.expect(`,"bodies":`)
	w.Bodies = scanList(&s, s.body)
	s.expect(`}`)
	return w, h, !s.failed && len(s.rest) == 0
}

// scanner reads on after a failure, but then finds nothing.
type scanner struct {
	rest   []byte
	failed bool
}

func (s *scanner) header() Header {
	var h Header
	s.expect(`{"v":` + strconv.Itoa(Version))
	h.V = Version
	h.Project = s.textAfter(`,"project":`)
	h.Nonce = s.textAfter(`,"nonce":`)

	s.expect(`,"clock":`)
	h.Clock = s.number()
	s.expect(`,"time":`)
	literal, hasEscapes := s.literal()
	if hasEscapes || h.Time.UnmarshalJSON(literal) != nil {
		s.fail()
	}

	h.Action = s.textAfter(`,"action":`)
	s.expect(`,"actor":`)
	h.Actor = s.actor()
	s.expect(`,"changes":`)
	h.Changes = scanList(s, s.change)
	s.expect(`}`)
	return h
}

func (s *scanner) actor() Actor {
	var a Actor
	a.ID = s.textAfter(`{"id":`)
	a.Name = s.textAfter(`,"name":`)
	a.Person = s.skip(`,"person":true`)
	if s.skip(`,"harness":`) {
		a.Harness = s.text()
	}
	if s.skip(`,"model":`) {
		a.Model = s.text()
	}
	s.expect(`}`)
	return a
}

func (s *scanner) change() Change {
	var c Change
	c.Record = s.textAfter(`{"record":`)
	if s.skip(`,"saw":`) {
		c.Saw = scanList(s, s.text)
	}
	s.expect(`,"writes":`)
	c.Writes = scanList(s, s.write)
	s.expect(`}`)
	return c
}

func (s *scanner) write() Write {
	var w Write
	w.Field = s.textAfter(`{"field":`)
	if s.skip(`,"value":`) {
		w.Value = s.text()
	}
	if s.skip(`,"body":`) {
		w.Body = s.text()
	}
	if s.skip(`,"replaces":`) {
		w.Replaces = scanList(s, func() WriteID { return WriteID(s.text()) })
	}
	s.expect(`}`)
	return w
}

func (s *scanner) body() body {
	var b body
	b.Salt = s.textAfter(`{"salt":`)
	b.Text = s.textAfter(`,"text":`)
	s.expect(`}`)
	return b
}

// scanList reads a list that is not empty.
func scanList[T any](s *scanner, item func() T) []T {
	s.expect(`[`)
	items := append(make([]T, 0, 8), item())
	for s.skip(`,`) {
		items = append(items, item())
	}
	s.expect(`]`)
	return items
}

func (s *scanner) textAfter(prefix string) string {
	s.expect(prefix)
	return s.text()
}

func (s *scanner) text() string {
	literal, hasEscapes := s.literal()
	if s.failed {
		return ""
	}
	if !hasEscapes {
		return string(literal[1 : len(literal)-1])
	}

	var text string
	if json.Unmarshal(literal, &text) != nil {
		s.fail()
	}
	return text
}

// literal returns a string with its quotes.
func (s *scanner) literal() (literal []byte, hasEscapes bool) {
	data := s.rest
	s.expect(`"`)
	for i := 1; i < len(data) && !s.failed; i++ {
		c := data[i]
		switch {
		case c == '"':
			s.rest = data[i+1:]
			return data[:i+1], hasEscapes
		case c == '\\':
			hasEscapes = true
			i++
		case c < ' ':
			s.fail()
		}
	}

	s.fail()
	return nil, false
}

// number reads one that is above zero.
func (s *scanner) number() int64 {
	rest := bytes.TrimLeft(s.rest, "0123456789")
	digits := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest

	n, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil || digits[0] == '0' {
		s.fail()
	}
	return n
}

// skip passes over some bytes if they come next, and reports whether they did.
func (s *scanner) skip(prefix string) bool {
	if len(s.rest) < len(prefix) || string(s.rest[:len(prefix)]) != prefix {
		return false
	}
	s.rest = s.rest[len(prefix):]
	return true
}

func (s *scanner) expect(prefix string) {
	if !s.skip(prefix) {
		s.fail()
	}
}

func (s *scanner) fail() {
	s.failed = true
	s.rest = nil
}
