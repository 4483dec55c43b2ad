package recordcmd

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// The budgets of one view.
const (
	commentBudget = 1 << 20 // bytes, spent on the newest
	maxLinks      = 1000
)

// view is a whole record as callers see it. Its kind's own fields stand
// beside the common ones.
type view struct {
	record.Item
	Body          string            `json:"body"`
	Version       int               `json:"version"`
	Author        string            `json:"author"`
	Provenance    string            `json:"provenance"`
	Confirmations int               `json:"confirmations,omitempty"`
	CreatedAt     time.Time         `json:"created_at"`
	UpdatedAt     time.Time         `json:"updated_at"`
	Claim         *claim            `json:"claim,omitempty"`
	Comments      []record.Comment  `json:"comments"`
	Links         []edge            `json:"links"`
	Conflicts     []record.Conflict `json:"conflicts"`
	Stale         bool              `json:"stale"`

	record *record.Record
}

type claim struct {
	Agent     string    `json:"agent"`
	ExpiresAt time.Time `json:"expires_at"`
}

func viewOf(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, r *record.Record) (out view, err error) {
	out = view{
		Item: r.Item(tx.Now), Body: r.Get(record.Body), Version: r.Version, Author: r.AuthorName(), CreatedAt: r.CreatedAt(),
		Provenance: r.Provenance(), Confirmations: r.Confirmations(),
		UpdatedAt: r.UpdatedAt(), Comments: []record.Comment{}, Conflicts: r.Conflicts(), record: r,
	}
	if out.Stale, err = isStale(ctx, ws, tx, r); err != nil {
		return out, err
	}
	if held, live := r.LiveClaim(tx.Now); live {
		out.Claim = &claim{held.Name, held.ExpiresAt}
	}
	if home := r.Get(record.Home); home != "" {
		ws.Warn("this only stands in for the record, which `--project %s` reaches", ws.NameOf(ctx, home))
	}
	budget := commentBudget
	for i, comment := range slices.Backward(r.Comments()) {
		if budget -= len(comment.Body); budget < 0 {
			ws.Warn("the oldest %s did not fit; `belay record history` has them", text.Count(i+1, "comment"))
			break
		}
		out.Comments = append(out.Comments, comment)
	}
	slices.Reverse(out.Comments)

	if out.Links, err = edges(tx, r.ID, maxLinks+1); err != nil {
		return out, err
	}
	if len(out.Links) > maxLinks {
		out.Links = out.Links[:maxLinks]
		ws.Warn("only the first %d links are listed", maxLinks)
	}
	rivals, err := tx.Rivals(r)
	if len(rivals) > 0 {
		conflict := record.Conflict{Field: record.Supersedes.Name, Shown: r.ID}
		for _, id := range rivals {
			rival, err := tx.Load(id)
			if err != nil {
				return out, err
			}
			conflict.Values = append(conflict.Values, record.Rival{Value: id, Author: rival.AuthorName(), At: rival.CreatedAt()})
		}
		out.Conflicts = append(out.Conflicts, conflict)
	}
	return out, err
}

// MarshalJSON adds the kind's fields.
func (v view) MarshalJSON() ([]byte, error) {
	var own schema.Object
	for _, f := range v.record.Kind.Fields {
		var value any
		switch s := v.record.Get(f); {
		case f.Internal, s == "" && !f.Many:
			continue
		case f.Many:
			value = v.record.List(f)
		case f.Kind == schema.Boolean:
			value = s == "true"
		case f.Kind == schema.Integer:
			value = v.record.Int(f)
		case f.JSON && json.Valid([]byte(s)):
			value = json.RawMessage(s)
		default:
			value = s
		}
		own = append(own, schema.Member{Name: f.Name, Value: value})
	}
	type plain view
	common, err := schema.Marshal(plain(v))
	if err != nil {
		return nil, err
	}
	rest, err := own.MarshalJSON() // never empty: every kind has tags
	if err != nil {
		return nil, err
	}
	return slices.Concat(common[:len(common)-1], []byte(","), rest[1:]), nil
}

const minute = "2006-01-02 15:04"

func (v view) Print(p *term.Page) {
	p.Heading(v.Title)
	p.Field("id", v.ID)
	p.Field("ref", v.Ref)
	p.Field(v.Kind, v.Status)
	if v.Claim != nil {
		p.Field("held by", v.Claim.Agent+" until "+v.Claim.ExpiresAt.Local().Format(time.TimeOnly))
	}
	if v.Stale && v.record.Kind.Family != record.Notes {
		p.Field("stale", "its files have changed, so the verdict has lapsed")
	} else if v.Stale {
		p.Field("stale", "its code has changed; if it still holds, `belay memory confirm` it")
	}
	if v.Confirmations > 0 {
		p.Field("confirmed", text.Count(v.Confirmations, "time"))
	}
	for _, f := range v.record.Kind.Fields {
		switch values := v.record.List(f); {
		case f.Internal, f.Link, f == record.Files, f == record.Hashes, f == record.StepsDone:
		case f == record.Steps:
			for _, step := range v.record.Steps() {
				p.Field("step", step.String())
			}
		case f.Many && f.Format == schema.Text:
			for _, value := range values {
				p.Field(strings.TrimSuffix(f.Name, "s"), value)
			}
		default:
			p.Field(f.Name, strings.Join(values, ", "))
		}
	}
	p.Field("written", fmt.Sprintf("by %s (%s), %s; version %d", v.Author, v.Provenance, v.CreatedAt.Local().Format(minute), v.Version))
	for _, file := range v.record.Files() {
		p.Field("file", file.Path)
	}
	for _, conflict := range v.Conflicts {
		for _, rival := range conflict.Values {
			p.Field("conflict", fmt.Sprintf("%s is %q according to %s, %s", conflict.Field, text.Clip(rival.Value, 200), rival.Author, rival.At.Local().Format(minute)))
		}
		p.Field("conflict", "any write to "+conflict.Field+" settles it, as with `belay record update`")
	}
	if v.Body != "" {
		p.Text("\n" + v.Body)
	}
	if len(v.Links) > 0 {
		p.Heading("Links")
	}
	for _, link := range v.Links {
		link.Print(p)
	}
	for _, c := range v.Comments {
		p.Heading(c.Author + ", " + c.At.Local().Format(minute))
		p.Text(c.Body)
	}
}

func isStale(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, r *record.Record) (bool, error) {
	lapsed, err := review.Stale(ctx, ws, tx, r)
	return lapsed || memory.Stale(ctx, ws, r), err
}
