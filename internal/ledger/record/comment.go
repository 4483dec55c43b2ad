package record

import (
	"encoding/json"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Comment is one remark on a record.
type Comment struct {
	Author string    `json:"author"`
	At     time.Time `json:"at"`
	Body   string    `json:"body"`
}

// Quote spells a comment as a value of the field Quotes.
func (c Comment) Quote() string {
	data, _ := schema.Marshal(c) // its time was parsed or read from a clock
	return string(data)
}

// Comments returns those that came with the record, and then those written here, oldest first.
func (r *Record) Comments() []Comment {
	comments, isQuoted := r.quotedComments()
	for _, head := range r.Heads(Comments.Name) {
		// A record that moved, between two projects that were then joined, also has the comment as a quote.
		c := commentOf(head)
		if head.Value != "" && !isQuoted[c] {
			comments = append(comments, c)
		}
	}
	return comments
}

// quotedComments returns the comments that came with an import or a move, as a list and as a set.
func (r *Record) quotedComments() ([]Comment, map[Comment]bool) {
	comments := []Comment{}
	isQuoted := map[Comment]bool{}
	for _, head := range r.Heads(Quotes.Name) {
		if head.Value == "" {
			continue
		}
		c := commentOf(head)
		_ = json.Unmarshal([]byte(head.Value), &c) // it may have been erased

		// Two clones may each have imported it.
		isRepeat := head.Op != r.First.Op && isQuoted[c]
		if !isRepeat {
			comments = append(comments, c)
			isQuoted[c] = true
		}
	}
	return comments, isQuoted
}

func commentOf(head oplog.Head) Comment {
	return Comment{Author: head.Actor.Name, At: head.Time, Body: head.Value}
}
