package oplog

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxWord  = 256     // bytes of an id or a structural value
	maxClock = 1 << 53 // what every JSON reader holds exactly
)

// check refuses a header that is not well-formed, whether it was made here or has arrived.
func (h *Header) check() error {
	hasClock := h.Clock >= 1 && h.Clock <= maxClock
	if h.Project == "" || h.Nonce == "" || h.Actor.ID == "" || !hasClock {
		return errors.New("its header lacks a project, nonce, actor or clock")
	}
	if !isWord(h.Project) || h.termsAreMalformed() {
		return errors.New("its project, adoption or erasures are malformed")
	}

	changed := make(map[string]bool, len(h.Changes))
	for _, change := range h.Changes {
		if change.Record == "" || !isWord(change.Record) || changed[change.Record] {
			return errors.New("a change names no record, or one that another change names")
		}
		changed[change.Record] = true

		if err := change.check(); err != nil {
			return err
		}
	}
	return nil
}

func (h *Header) termsAreMalformed() bool {
	if !isWord(h.Adopts) || slices.ContainsFunc(h.Erases, Erasure.isMalformed) {
		return true
	}

	// An op that erases does nothing else.
	doesMore := len(h.Changes) > 0 || h.Adopts != ""
	return len(h.Erases) > 0 && doesMore
}

func (c Change) check() error {
	for _, id := range c.Saw {
		if !isDigest(id) {
			return errors.New("a change names an op by a malformed id")
		}
	}
	if slices.ContainsFunc(c.Writes, Write.isMalformed) {
		return fmt.Errorf("a write to record %q is malformed", c.Record)
	}
	return nil
}

func (w Write) isMalformed() bool {
	if w.Field == "" || !isWord(w.Value) {
		return true
	}
	if w.Body != "" && (w.Value != "" || !isDigest(w.Body)) {
		return true
	}
	return slices.ContainsFunc(w.Replaces, WriteID.isMalformed)
}

// isMalformed also refuses a second spelling of an id, such as one with a leading zero.
func (id WriteID) isMalformed() bool {
	op, position, _ := strings.Cut(string(id), ".")
	n, err := strconv.Atoi(position)
	return !isDigest(op) || err != nil || n < 0 || writeID(op, n) != id
}

func (e Erasure) isMalformed() bool {
	return !isDigest(e.Op) || !isDigest(e.Body) || e.From < 0 || e.To < e.From
}

func isWord(s string) bool { return len(s) <= maxWord && !strings.Contains(s, "\x00") }

func isDigest(s string) bool { return isHex(s, 2*sha256.Size) }

func isHex(s string, length int) bool {
	// A table, since no branch on the digits of a hash can be predicted.
	var bad byte
	for i := range len(s) {
		bad |= 1 - hexDigits[s[i]]
	}
	return len(s) == length && bad == 0
}

var hexDigits = [256]byte{
	'0': 1, '1': 1, '2': 1, '3': 1, '4': 1, '5': 1, '6': 1, '7': 1, '8': 1, '9': 1,
	'a': 1, 'b': 1, 'c': 1, 'd': 1, 'e': 1, 'f': 1,
}
