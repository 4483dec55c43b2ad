package recordcmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// view is a whole record as callers see it. In JSON, its kind's own fields stand beside the common ones.
type view struct {
	record.Item
	Body          string           `json:"body"`
	Version       int              `json:"version"`
	Author        string           `json:"author"`
	Provenance    string           `json:"provenance"`
	Confirmations int              `json:"confirmations,omitempty"`
	CreatedAt     time.Time        `json:"created_at"`
	UpdatedAt     time.Time        `json:"updated_at"`
	Claim         *claim           `json:"claim,omitempty"`
	Comments      []record.Comment `json:"comments"`
	Links         []edge           `json:"links"`
	Conflicts     []conflict       `json:"conflicts"`
	Stale         bool             `json:"stale"`

	Decision     *mail.Decision  `json:"decision,omitempty"`      // a request's
	PendingCheck json.RawMessage `json:"pending_check,omitempty"` // what promoting a note adds to the policy

	record *record.Record
}

type claim struct {
	Agent     string    `json:"agent"`
	ExpiresAt time.Time `json:"expires_at"`
}

// MarshalJSON adds the kind's fields after the common ones.
func (v view) MarshalJSON() ([]byte, error) {
	type withoutMethods view
	common, err := schema.Marshal(withoutMethods(v))
	if err != nil {
		return nil, err
	}
	own, err := kindFields(v.record).MarshalJSON()
	if err != nil {
		return nil, err
	}

	// The two objects are joined into one. Neither is empty, since every kind has tags.
	head := bytes.TrimSuffix(common, []byte("}"))
	tail := bytes.TrimPrefix(own, []byte("{"))
	return slices.Concat(head, []byte(","), tail), nil
}

// kindFields returns the fields of a record's kind that are shown: every list, and the others if they have a value.
func kindFields(r *record.Record) schema.Object {
	var fields schema.Object
	for _, field := range r.Kind.Fields {
		isShown := !field.Internal && (field.Many || r.Get(field) != "")
		if isShown {
			fields = append(fields, schema.Member{Name: field.Name, Value: typedValue(r, field)})
		}
	}
	return fields
}

// typedValue returns a field, which is stored as text, with the type that it has in JSON.
func typedValue(r *record.Record, field *record.Field) any {
	if field.Many {
		return r.List(field)
	}

	value := r.Get(field)
	switch {
	case field.Kind == schema.Boolean:
		return value == "true"
	case field.Kind == schema.Integer:
		return r.Int(field)
	case field.JSON && json.Valid([]byte(value)):
		return json.RawMessage(value)
	default:
		return value
	}
}

func (v view) Print(p *term.Page) {
	p.Heading(v.Title)
	v.printState(p)
	for _, field := range v.record.Kind.Fields {
		printField(p, v.record, field)
	}
	p.Field("written",
		fmt.Sprintf("by %s (%s), %s; version %d", v.Author, v.Provenance, localMinute(v.CreatedAt), v.Version))
	for _, file := range v.record.Files() {
		p.Field("file", file.Path)
	}
	for _, conflict := range v.Conflicts {
		printConflict(p, v.ID, conflict)
	}

	if v.Body != "" {
		p.Text("\n" + v.Body)
	}
	term.Group(p, "Links", v.Links)
	for _, comment := range v.Comments {
		p.Heading(comment.Author + ", " + localMinute(comment.At))
		p.Text(comment.Body)
	}
}

// printState says which record it is, and where that stands.
func (v view) printState(p *term.Page) {
	p.Field("id", v.ID)
	p.Field("ref", v.Ref)
	p.Field(v.Kind, v.Status)
	if v.Claim != nil {
		p.Field("held by", v.Claim.Agent+" until "+v.Claim.ExpiresAt.Local().Format(time.TimeOnly))
	}

	switch {
	case v.Stale && v.record.Kind.Family == record.Notes:
		p.Field("stale", "its code has changed; if it still holds, `belay memory confirm` it")
	case v.Stale:
		p.Field("stale", "its files have changed, so the verdict has lapsed")
	}
	if v.Confirmations > 0 {
		p.Field("confirmed", text.Count(v.Confirmations, "time"))
	}
}

func printField(p *term.Page, r *record.Record, field *record.Field) {
	isShownElsewhere := field.Link || field == record.Files || field == record.StepsDone
	if field.Internal || isShownElsewhere || field == record.Hashes {
		return
	}

	switch {
	case field == record.Steps:
		for _, step := range r.Steps() {
			p.Field("step", step.String())
		}
	case field.Many && field.Format == schema.Text:
		singular := strings.TrimSuffix(field.Name, "s")
		for _, value := range r.List(field) {
			p.Field(singular, value)
		}
	default:
		p.Field(field.Name, strings.Join(r.List(field), ", "))
	}
}

func printConflict(p *term.Page, id string, c conflict) {
	for i, side := range c.Values {
		p.Field("conflict", fmt.Sprintf("%s is %q according to %s, %s (side %d)",
			c.Field, text.Clip(side.Value, 200), side.Author, localMinute(side.At), i+1))
	}

	if c.DecidedBy != "" {
		p.Field("conflict", "a person decides it once more, as with `belay "+c.DecidedBy+"`")
		return
	}
	p.Field(
		"conflict",
		fmt.Sprintf("any write to %s settles it; a person keeps a side with `belay record settle %s %s SIDE`",
			c.Field, record.Short(id), c.Field),
	)
}

func localMinute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
