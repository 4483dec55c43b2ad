package oplog

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// saltSize is the number of random bytes in a salt or a nonce.
const saltSize = 16

// ErrNewer marks a well-formed op of a later format. Parse returns it along with the op's id and line, so that the op
// can be kept and passed on.
var ErrNewer = errors.New("the op has a newer format")

// wire is an op as one line of JSON.
type wire struct {
	Header json.RawMessage `json:"header"`
	Bodies []body          `json:"bodies"`
}

// body is free text with its salt. Erasing it leaves the op's id intact and leaves nothing to guess the text from.
type body struct {
	Salt string `json:"salt"`
	Text string `json:"text"`
}

func (b body) digest() string {
	salted := make([]byte, 0, 1024) // on the stack, and enough for most
	salted = append(salted, b.Salt...)
	return digest(append(salted, b.Text...))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hexOf(sum[:])
}

// hexOf is hex.EncodeToString with one allocation instead of two.
func hexOf(data []byte) string { return string(hex.AppendEncode(make([]byte, 0, 2*sha256.Size), data)) }

// Parse reads and verifies an op. It accepts fields and kinds that it does not know, and bodies that are absent.
func Parse(line []byte) (*Op, error) {
	if !utf8.Valid(line) || bytes.ContainsRune(line, '\n') {
		return nil, errors.New("it is not one line of UTF-8")
	}
	w, header, err := decode(line)
	op := &Op{ID: digest(w.Header), Header: header, Line: line}
	if errors.Is(err, ErrNewer) {
		return op, err
	}
	if err != nil {
		return nil, err
	}

	op.texts, err = matchBodies(&op.Header, w.Bodies)
	if err != nil {
		return nil, err
	}
	return op, nil
}

// MayWrite reports whether an op's line can hold a write to a field, whose name is in lower-case letters. It costs a
// hundredth of Parse, which matters for the large ops of an import.
func MayWrite(line []byte, field string) bool {
	for _, spelling := range []string{`"` + field + `"`, `\u006`, `\u007`} { // JSON may escape any letter
		if bytes.Contains(line, []byte(spelling)) {
			return true
		}
	}
	return false
}

// decode returns a line's parts, and its header once that is checked.
func decode(line []byte) (wire, Header, error) {
	if w, h, ok := scanSealed(line); ok {
		return w, h, h.check()
	}

	var w wire
	if err := json.Unmarshal(line, &w); err != nil {
		return wire{}, Header{}, err
	}
	var h Header
	err := parseHeader(w.Header, &h)
	return w, h, err
}

func parseHeader(raw []byte, h *Header) error {
	const unknown = "its header is not of a known format"

	err := json.Unmarshal(raw, h)
	switch {
	case err == nil && h.V == Version:
		return h.check()
	case isNewer(raw):
		return ErrNewer
	case err != nil:
		return fmt.Errorf("%s\n%w", unknown, err)
	default:
		return errors.New(unknown)
	}
}

// isNewer reads only a header's version, since a later format may give the other fields other types.
func isNewer(header []byte) bool {
	var version struct {
		V int `json:"v"`
	}
	return json.Unmarshal(header, &version) == nil && version.V > Version
}

// matchBodies returns the bodies' texts by digest. It refuses a body that the header does not name.
func matchBodies(h *Header, bodies []body) (map[string]string, error) {
	named := make(map[string]bool, len(bodies)+1)
	named[h.Actor.Name] = true
	for _, change := range h.Changes {
		for _, write := range change.Writes {
			named[write.Body] = true
		}
	}

	texts := make(map[string]string, len(bodies))
	for _, b := range bodies {
		sum := b.digest()
		if !named[sum] || !isHex(b.Salt, 2*saltSize) {
			return nil, errors.New("a body does not match its header")
		}
		texts[sum] = b.Text
	}
	return texts, nil
}
