package oplog

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	saltSize = 16
	maxWord  = 256     // bytes of an id or a structural value
	maxClock = 1 << 53 // what every JSON reader holds exactly
)

// ErrNewer marks a well-formed op of a later format. Parse returns it along
// with the op's id and line, so that the op can be kept and passed on.
var ErrNewer = errors.New("the op has a newer format")

// wire is an op as one line of JSON.
type wire struct {
	Header json.RawMessage `json:"header"`
	Bodies []body          `json:"bodies"`
}

// body is free text with its salt. Erasing it leaves the op's id intact and
// leaves nothing to guess the text from.
type body struct {
	Salt string `json:"salt"`
	Text string `json:"text"`
}

func (b body) digest() string { return digest([]byte(b.Salt + b.Text)) }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Edit is a change that is not yet part of an op.
type Edit struct {
	Record string
	Base   *State // what the writer saw
	Puts   []Put
}

// Put is a write that is not yet part of an op.
type Put struct {
	Field    string
	Value    string
	Free     bool // free text, which goes in a body
	Replaces []WriteID
}

// Origin is what an op says about its own making.
type Origin struct {
	Project string
	Action  string
	Actor   Actor
	Time    time.Time
	Terms
}

// Seal makes one op of edits. Its nonce and salts come from random.
func Seal(origin Origin, edits []Edit, random io.Reader) (*Op, error) {
	var failure error
	salt := func() string {
		raw := make([]byte, saltSize)
		_, err := io.ReadFull(random, raw)
		failure = errors.Join(failure, err)
		return hex.EncodeToString(raw)
	}
	op := &Op{texts: map[string]string{}}
	var line wire
	hide := func(text string) string {
		if !utf8.ValidString(text) { // JSON would alter it, and its digest with it
			failure = errors.Join(failure, errors.New("text is not valid UTF-8"))
		}
		b := body{Salt: salt(), Text: text}
		sum := b.digest()
		line.Bodies, op.texts[sum] = append(line.Bodies, b), text
		return sum
	}

	h := Header{V: Version, Project: origin.Project, Nonce: salt(), Clock: 1, Time: origin.Time.UTC(), Action: origin.Action, Actor: origin.Actor, Terms: origin.Terms}
	h.Actor.Name = hide(h.Actor.Name)
	for _, edit := range edits {
		change := Change{Record: edit.Record}
		for _, tip := range edit.Base.Tips() {
			change.Saw, h.Clock = append(change.Saw, tip.Op), max(h.Clock, tip.Clock+1)
		}
		for _, put := range edit.Puts {
			w := Write{Field: put.Field, Value: put.Value, Replaces: put.Replaces}
			if put.Free && put.Value != "" {
				w.Value, w.Body = "", hide(put.Value)
			}
			change.Writes = append(change.Writes, w)
		}
		h.Changes = append(h.Changes, change)
	}
	if err := errors.Join(failure, h.check()); err != nil {
		return nil, fmt.Errorf("sealing an op: %w", err)
	}
	var err error
	if line.Header, err = json.Marshal(h); err != nil {
		return nil, err
	}
	op.ID, op.Header = digest(line.Header), h
	op.Line, err = json.Marshal(line)
	return op, err
}

// Parse reads and verifies an op. It accepts fields and kinds that it does
// not know, and bodies that are absent.
func Parse(line []byte) (*Op, error) {
	var (
		w       wire
		version struct {
			V int `json:"v"`
		}
	)
	if !utf8.Valid(line) || bytes.ContainsRune(line, '\n') {
		return nil, errors.New("it is not one line of UTF-8")
	}
	if err := json.Unmarshal(line, &w); err != nil {
		return nil, err
	}
	op := &Op{ID: digest(w.Header), Line: line, texts: make(map[string]string, len(w.Bodies))}
	if err := json.Unmarshal(w.Header, &op.Header); err != nil || op.Header.V != Version {
		if json.Unmarshal(w.Header, &version) == nil && version.V > Version {
			return op, ErrNewer
		}
		return nil, errors.Join(errors.New("its header is not of a known format"), err)
	}
	if err := op.Header.check(); err != nil {
		return nil, err
	}
	named := map[string]bool{op.Header.Actor.Name: true}
	for _, change := range op.Header.Changes {
		for _, write := range change.Writes {
			named[write.Body] = true
		}
	}
	for _, b := range w.Bodies {
		sum := b.digest()
		if !named[sum] || !isHex(b.Salt, 2*saltSize) {
			return nil, errors.New("a body does not match its header")
		}
		op.texts[sum] = b.Text
	}
	return op, nil
}

func (h *Header) check() error {
	if h.Project == "" || h.Nonce == "" || h.Actor.ID == "" || h.Clock < 1 || h.Clock > maxClock {
		return errors.New("its header lacks a project, nonce, actor or clock")
	}
	if !isWord(h.Project) || !isWord(h.Adopts) || slices.ContainsFunc(h.Erases, Erasure.malformed) || len(h.Erases) > 0 && (len(h.Changes) > 0 || h.Adopts != "") {
		return errors.New("its project, adoption or erasures are malformed")
	}
	records := make(map[string]bool, len(h.Changes))
	for _, change := range h.Changes {
		if change.Record == "" || !isWord(change.Record) || records[change.Record] {
			return errors.New("a change names no record, or one that another change names")
		}
		records[change.Record] = true
		if slices.ContainsFunc(change.Saw, func(id string) bool { return !isDigest(id) }) {
			return errors.New("a change names an op by a malformed id")
		}
		for _, w := range change.Writes {
			if w.Field == "" || !isWord(w.Value) || w.Body != "" && (w.Value != "" || !isDigest(w.Body)) || slices.ContainsFunc(w.Replaces, WriteID.malformed) {
				return fmt.Errorf("a write to record %q is malformed", change.Record)
			}
		}
	}
	return nil
}

func (id WriteID) malformed() bool {
	op, position, _ := strings.Cut(string(id), ".")
	n, err := strconv.Atoi(position)
	return !isDigest(op) || err != nil || n < 0 || writeID(op, n) != id
}

func isWord(s string) bool { return len(s) <= maxWord && !strings.Contains(s, "\x00") }

func isDigest(s string) bool { return isHex(s, 2*sha256.Size) }

func isHex(s string, length int) bool {
	return len(s) == length && strings.Trim(s, "0123456789abcdef") == ""
}
