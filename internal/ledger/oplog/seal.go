package oplog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
	"unicode/utf8"
)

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
	texts := 1 // the actor's name
	for _, edit := range edits {
		texts += len(edit.Puts)
	}
	b := builder{random: random, bodies: make([]body, 0, texts), texts: make(map[string]string, texts)}
	header, err := b.header(origin, edits)
	if err != nil {
		return nil, fmt.Errorf("making an op: %w", err)
	}

	rawHeader, err := json.Marshal(&header)
	if err != nil {
		return nil, err
	}
	bodies, err := json.Marshal(b.bodies)
	if err != nil {
		return nil, err
	}

	// This spells a wire. Marshalling one would check and copy the header again, which costs more than making it.
	line := slices.Concat([]byte(`{"header":`), rawHeader, []byte(`,"bodies":`), bodies, []byte(`}`))
	return &Op{ID: digest(rawHeader), Header: header, Line: line, texts: b.texts}, nil
}

// builder makes an op's header, and collects the free text that must stay out of it.
type builder struct {
	random  io.Reader
	rawSalt [saltSize]byte
	bodies  []body
	texts   map[string]string // by digest
}

func (b *builder) header(origin Origin, edits []Edit) (Header, error) {
	nonce, err := b.salt()
	if err != nil {
		return Header{}, err
	}
	actor := origin.Actor
	actor.Name, err = b.addBody(actor.Name)
	if err != nil {
		return Header{}, err
	}

	h := Header{
		V:       Version,
		Project: origin.Project,
		Nonce:   nonce,
		Clock:   1,
		Time:    origin.Time.UTC(),
		Action:  origin.Action,
		Actor:   actor,
		Terms:   origin.Terms,
	}
	for _, edit := range edits {
		writes, err := b.writes(edit.Puts)
		if err != nil {
			return Header{}, err
		}

		change := Change{Record: edit.Record, Writes: writes}
		for _, tip := range edit.Base.Tips() {
			change.Saw = append(change.Saw, tip.Op)
			h.Clock = max(h.Clock, tip.Clock+1)
		}
		h.Changes = append(h.Changes, change)
	}

	if err := h.check(); err != nil {
		return Header{}, err
	}
	return h, nil
}

func (b *builder) writes(puts []Put) ([]Write, error) {
	writes := slices.Grow([]Write(nil), len(puts))
	for _, put := range puts {
		if !put.Free || put.Value == "" {
			writes = append(writes, Write{Field: put.Field, Value: put.Value, Replaces: put.Replaces})
			continue
		}

		sum, err := b.addBody(put.Value)
		if err != nil {
			return nil, err
		}
		writes = append(writes, Write{Field: put.Field, Body: sum, Replaces: put.Replaces})
	}
	return writes, nil
}

// addBody keeps a text, and returns the digest that stands for it in the header.
func (b *builder) addBody(text string) (string, error) {
	if !utf8.ValidString(text) { // JSON would alter it, and its digest with it
		return "", errors.New("text is not valid UTF-8")
	}
	salt, err := b.salt()
	if err != nil {
		return "", err
	}

	salted := body{Salt: salt, Text: text}
	sum := salted.digest()
	b.bodies = append(b.bodies, salted)
	b.texts[sum] = text
	return sum, nil
}

func (b *builder) salt() (string, error) {
	if _, err := io.ReadFull(b.random, b.rawSalt[:]); err != nil {
		return "", err
	}
	return hexOf(b.rawSalt[:]), nil
}
