package oplog

import (
	"encoding/json"
	"slices"
)

// Erasure names a body that no copy of the log may keep. It also says where in that body the secret lay, which tells
// nothing to those who lack the body. Those who have it can then find the secret in writes that nobody else has seen.
type Erasure struct {
	Op     string `json:"op"`
	Body   string `json:"body"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	Record string `json:"record,omitempty"` // the only one in which to look for it
	Whole  bool   `json:"whole,omitempty"`  // any text of that record may hold it
}

// Text is the free text of one body, with the digest by which a header names it.
type Text struct {
	Digest string
	Text   string
}

// Texts returns the free text in an op's line. The op may be of a later format.
func Texts(line []byte) []Text {
	var w wire
	if json.Unmarshal(line, &w) != nil {
		return nil
	}

	texts := make([]Text, len(w.Bodies))
	for i, b := range w.Bodies {
		texts[i] = Text{Digest: b.digest(), Text: b.Text}
	}
	return texts
}

// Strip returns an op's line without the bodies that have some digests, and the texts that it took out. The op keeps
// its id. It may be of a later format.
func Strip(line []byte, digests ...string) (stripped []byte, removed []Text) {
	var w wire
	if json.Unmarshal(line, &w) != nil {
		return line, nil
	}

	kept := []body{}
	for _, b := range w.Bodies {
		sum := b.digest()
		if slices.Contains(digests, sum) {
			removed = append(removed, Text{Digest: sum, Text: b.Text})
		} else {
			kept = append(kept, b)
		}
	}
	if len(removed) == 0 {
		return line, nil
	}

	// The header is copied as it is, since the id covers its exact bytes.
	bodies, _ := json.Marshal(kept) // text always encodes
	return slices.Concat([]byte(`{"header":`), w.Header, []byte(`,"bodies":`), bodies, []byte("}")), removed
}
