package oplog

import (
	"encoding/json"
	"slices"
)

// Erasure names a body that no copy of the log may keep. It also says where in
// that body the secret lay, which tells nothing to those who lack the body. Those
// who have it can then find the secret in writes that nobody else has seen yet.
type Erasure struct {
	Op     string `json:"op"`
	Body   string `json:"body"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	Record string `json:"record,omitempty"` // the only one in which to look for it
	Whole  bool   `json:"whole,omitempty"`  // any text of that record may hold it
}

func (e Erasure) malformed() bool {
	return !isDigest(e.Op) || !isDigest(e.Body) || e.From < 0 || e.To < e.From
}

// Strip returns an op's line without some of its bodies, and whether it had any of
// them. The op keeps its id. It may be of a later format.
func Strip(line []byte, drops func(digest, text string) bool) (stripped []byte, had bool) {
	var w wire
	if json.Unmarshal(line, &w) != nil {
		return line, false
	}
	all := len(w.Bodies)
	if w.Bodies = slices.DeleteFunc(w.Bodies, func(b body) bool { return drops(b.digest(), b.Text) }); len(w.Bodies) == all {
		return line, false
	}
	bodies, _ := json.Marshal(w.Bodies) // text always encodes
	return slices.Concat([]byte(`{"header":`), w.Header, []byte(`,"bodies":`), bodies, []byte("}")), true
}
