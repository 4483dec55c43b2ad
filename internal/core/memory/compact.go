package memory

import (
	"fmt"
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

const (
	maxCompacted  = 20     // notes at once
	maxShownBody  = 20_000 // bytes of each
	tokenIDDigits = 10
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
	hasToken := in.Token != ""
	hasSummary := strings.TrimSpace(in.Summary) != ""
	namesNotes := len(in.IDs) > 0 || in.Tag != "" || in.OlderThan != 0

	switch {
	case hasToken != hasSummary:
		issues.Add("token", "and summary go together; the first call takes neither")
	case !hasToken && !namesNotes:
		issues.Add("ids", "is needed, or tag or older_than")
	}
}

type fullNote struct {
	record.Item
	Body  string `json:"body"`
	Stale bool   `json:"stale"`
}

// compaction has a Token after the first call, and an Outcome after the second.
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

	for _, note := range r.Notes {
		p.Heading(record.Short(note.ID) + " " + note.Title)
		p.Text(note.Body)
		if note.Stale {
			p.Line("This one is STALE: check it against the code.")
		}
	}
	p.Heading("Write one note that keeps what still matters")
	p.Line("belay memory compact --token %s --summary TEXT", r.Token)
}

func compact(c *action.Call, in compactInput) (compaction, error) {
	var out compaction
	var notes []*record.Record
	err := c.View(c.Ctx, func(tx *store.Tx) error {
		var err error
		notes, err = notesToCompact(tx, in)
		if err != nil {
			return err
		}

		for _, note := range notes {
			out.Notes = append(out.Notes, fullNote{
				Item:  note.Item(tx.Now),
				Body:  text.Clip(note.Get(record.Body), maxShownBody),
				Stale: Stale(c.Ctx, c.Workspace, note),
			})
		}
		return nil
	})
	if err != nil {
		return compaction{}, err
	}

	if in.Token == "" {
		out.Token = tokenOf(notes)
		return out, nil
	}

	// The token is checked again under the write lock. The new note is only a draft at that point, so the old ones
	// still read as they were.
	checkToken := func(tx *store.Tx, _ Outcome) error {
		_, err := notesToCompact(tx, in)
		return err
	}
	outcome, err := OfferThen(c.Ctx, c.Workspace, summaryOf(notes, in.Summary), checkToken)
	if err != nil {
		return compaction{}, err
	}
	out.Outcome = &outcome
	return out, nil
}

// tokenOf names the notes and their contents, so that a summary cannot replace what its writer has not read. A token
// is the start of each id and then a hash, with "-" between them.
func tokenOf(notes []*record.Record) string {
	var parts []string
	var contents []byte
	for _, note := range notes {
		parts = append(parts, note.ID[:min(len(note.ID), tokenIDDigits)])
		contents = fmt.Append(contents, note.ID, note.Get(record.Title), note.Get(record.Body), note.Standing())
	}

	parts = append(parts, fsx.Sum(contents)[:tokenIDDigits])
	return strings.Join(parts, "-")
}

// idsInToken returns the starts of ids that tokenOf wrote.
func idsInToken(token string) []string {
	parts := strings.Split(token, "-")
	return parts[:len(parts)-1]
}

// notesToCompact returns the notes that the input names, if one note can replace them.
func notesToCompact(tx *store.Tx, in compactInput) ([]*record.Record, error) {
	notes, err := namedNotes(tx, in)
	if err != nil {
		return nil, err
	}

	if in.Token != "" && in.Token != tokenOf(notes) {
		return nil, fault.New(fault.Stale, "those notes have changed since that token was given").
			WithHint("Make the first call again, and read them.")
	}
	if len(notes) < 2 || len(notes) > maxCompacted {
		count := text.Count(len(notes), "note")
		return nil, fault.New(fault.Invalid, "that is %s, and compact takes 2 to %d", count, maxCompacted)
	}

	for _, note := range notes {
		sameReaders := note.Get(record.Private) == notes[0].Get(record.Private) && sameAudience(note, notes[0])
		if note.Standing() != record.Active || !sameReaders {
			return nil, fault.New(fault.Invalid,
				"the notes must all be active, for the same agents, and all shared or all private")
		}
	}
	return notes, nil
}

func namedNotes(tx *store.Tx, in compactInput) ([]*record.Record, error) {
	switch {
	case in.Token != "":
		return getNotes(tx, idsInToken(in.Token))
	case len(in.IDs) > 0:
		return getNotes(tx, in.IDs)
	default:
		q := compactableNotes(tx, in.OlderThan, in.Tag)
		q.Limit = maxCompacted
		return tx.Records(q)
	}
}

// getNotes returns each note once, however often it is named.
func getNotes(tx *store.Tx, names []string) ([]*record.Record, error) {
	var notes []*record.Record
	for _, name := range names {
		note, err := tx.Get(name, record.Notes)
		if err != nil {
			return nil, err
		}
		if !containsRecord(notes, note.ID) {
			notes = append(notes, note)
		}
	}
	return notes, nil
}

// summaryOf proposes the note that replaces the others. It has their kind if they agree on one, and all their tags
// and paths.
func summaryOf(notes []*record.Record, summary string) Proposal {
	kind := notes[0].Kind
	var ids, tags, paths []string
	for _, note := range notes {
		ids = append(ids, note.ID)
		tags = append(tags, note.List(record.Tags)...)
		paths = append(paths, note.List(record.Paths)...)
		if note.Kind != kind {
			kind = record.KindOf(factKind)
		}
	}

	title, body := text.Headline(summary, record.TitleLength)
	body = strings.TrimSpace(strings.TrimPrefix(body, title))

	proposal := Proposal{Kind: kind, Values: record.Values{
		record.Title.Given(title),
		record.Body.Given(body),
		record.Supersedes.Given(ids...),
		record.Tags.Given(tags...),
		record.Paths.Given(paths...),
		record.Private.Given(notes[0].Get(record.Private)),
		record.Expires.Given(lastExpiry(notes)),
	}}
	return proposal.forAudienceOf(notes[0])
}

// lastExpiry returns when the last of the notes expires, or "" if one never does.
func lastExpiry(notes []*record.Record) string {
	last := notes[0]
	for _, note := range notes {
		if note.ExpiresAt().IsZero() {
			return ""
		}
		if note.ExpiresAt().After(last.ExpiresAt()) {
			last = note
		}
	}
	return last.Get(record.Expires)
}
