package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type compactInput struct {
	IDs       []string      `json:"ids" is:"word" doc:"The notes"`
	Tag       string        `json:"tag" is:"word" doc:"Or those with this tag"`
	OlderThan time.Duration `json:"older_than" doc:"Or those of this age, like 90d"`
	Token     string        `json:"token" is:"word" doc:"For the second call: that of the first"`
	Summary   string        `json:"summary" doc:"For the second call: the new note. Its first line is the title"`
}

// Check implements action.Checker.
func (in *compactInput) Check(issues *fault.Issues) {
	if (in.Token == "") != (strings.TrimSpace(in.Summary) == "") {
		issues.Add("token", "and summary go together; the first call takes neither")
	} else if in.Token == "" && len(in.IDs) == 0 && in.Tag == "" && in.OlderThan == 0 {
		issues.Add("ids", "is needed, or tag or older_than")
	}
}

type fullNote struct {
	record.Item
	Body  string `json:"body"`
	Stale bool   `json:"stale"`
}

type compaction struct {
	Notes []fullNote `json:"notes"`
	Token string     `json:"token,omitempty"`
	*Outcome
}

func (r compaction) Print(p *term.Page) {
	if r.Outcome != nil {
		r.Outcome.Print(p)
		return
	}
	for _, n := range r.Notes {
		p.Heading(record.Short(n.ID) + " " + n.Title)
		if p.Text(n.Body); n.Stale {
			p.Line("This one is STALE: check it against the code.")
		}
	}
	p.Heading("Write one note that keeps what still matters")
	p.Line("belay memory compact --token %s --summary TEXT", r.Token)
}

// A token names the notes and their versions, so a summary cannot replace what its writer has not read.
const (
	maxCompacted = 20 // notes at once
	tokenPrefix  = 10 // digits of each id
)

func tokenOf(records []*record.Record) (token string) {
	var versions []byte
	for _, r := range records {
		token, versions = token+r.ID[:min(len(r.ID), tokenPrefix)]+"-", fmt.Append(versions, r.ID, r.Get(record.Title), r.Get(record.Body), r.Standing())
	}
	return token + fsx.Sum(versions)[:tokenPrefix]
}

func (in compactInput) choose(tx *store.Tx) (records []*record.Record, err error) {
	if parts := strings.Split(in.Token, "-"); in.Token != "" {
		in.IDs = parts[:len(parts)-1]
	}
	for _, id := range in.IDs {
		r, err := tx.Get(id, record.Notes)
		if err != nil {
			return nil, err
		} else if !slices.ContainsFunc(records, func(have *record.Record) bool { return have.ID == r.ID }) {
			records = append(records, r)
		}
	}
	if len(in.IDs) == 0 && in.Token == "" {
		before := tx.Now.Add(time.Millisecond - in.OlderThan) // born also counts a record's place in its op
		q := liveNotes(tx).And("born <= ? AND num NOT IN (SELECT num FROM labels WHERE name IN (?, ?, ?))", before.UnixMicro(), store.LabelPrivate, store.LabelCheck, store.LabelFor)
		if q.Limit = maxCompacted; in.Tag != "" {
			q = q.And("num IN (SELECT num FROM labels WHERE name = ? AND value = ?)", store.LabelTag, fsx.Fold(in.Tag))
		}
		records, err = tx.Records(q)
	}
	switch unfit := func(r *record.Record) bool {
		return r.Standing() != record.Active || r.Get(record.Private) != records[0].Get(record.Private) || !sameAudience(r, records[0])
	}; {
	case err != nil:
	case in.Token != "" && in.Token != tokenOf(records):
		err = fault.New(fault.Stale, "those notes have changed since that token was given").WithHint("Make the first call again, and read them.")
	case len(records) < 2 || len(records) > maxCompacted:
		err = fault.New(fault.Invalid, "that is %s, and compact takes 2 to %d", text.Count(len(records), "note"), maxCompacted)
	case slices.ContainsFunc(records, unfit):
		err = fault.New(fault.Invalid, "the notes must all be active, for the same agents, and all shared or all private")
	}
	return records, err
}

func compact(c *action.Call, in compactInput) (out compaction, err error) {
	var records []*record.Record
	err = c.View(c.Ctx, func(tx *store.Tx) (err error) {
		records, err = in.choose(tx)
		for _, r := range records {
			out.Notes = append(out.Notes, fullNote{r.Item(tx.Now), text.Clip(r.Get(record.Body), 20_000), Stale(c.Ctx, c.Workspace, r)})
		}
		return err
	})
	if err != nil || in.Token == "" {
		out.Token = tokenOf(records)
		return out, err
	}
	title, body := text.Headline(in.Summary, record.TitleLength)
	p := Proposal{Kind: records[0].Kind}
	var ids, tags, paths []string
	for _, r := range records {
		if ids, tags, paths = append(ids, r.ID), append(tags, r.List(record.Tags)...), append(paths, r.List(record.Paths)...); r.Kind != p.Kind {
			p.Kind = record.KindOf("fact")
		}
	}
	var expires string // with the last of them, if they all do
	if !slices.ContainsFunc(records, func(r *record.Record) bool { return r.ExpiresAt().IsZero() }) {
		expires = slices.MaxFunc(records, func(a, b *record.Record) int { return a.ExpiresAt().Compare(b.ExpiresAt()) }).Get(record.Expires)
	}
	p.Values = record.Values{
		record.Title.Given(title), record.Body.Given(strings.TrimSpace(strings.TrimPrefix(body, title))), record.Supersedes.Given(ids...),
		record.Tags.Given(tags...), record.Paths.Given(paths...), record.Private.Given(records[0].Get(record.Private)), record.Expires.Given(expires),
	}
	outcome, err := Offer(c.Ctx, c.Workspace, p.forAudienceOf(records[0]), func(tx *store.Tx, _ Outcome) error { // the drafts are not sealed yet
		_, err := in.choose(tx)
		return err
	})
	out.Outcome = &outcome
	return out, err
}
