package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
)

// Made is a commit, with who made it and who wrote its lines.
type Made struct {
	git.Heading
	Makers []Author   // none unless it was made in this clone
	Files  []MadeFile // that it changes

	origin  string
	notedAt time.Time
}

// MadeFile is what a commit did to one file.
type MadeFile struct {
	Path  string
	Was   string      // its path before
	Sum   string      // of its bytes, if it has added lines
	Added []AddedLine // none in a file that is no text, or is larger than MaxBytes
}

// AddedLine is a line that a commit added.
type AddedLine struct {
	Number     int     // from 1, in that commit
	Owner      *Author // nil if nobody is known to have written it
	Step       Seq     // 0 if only the commit says whose it is
	IsReworked bool    // a person made it of an agent's line
}

func (l AddedLine) isPersons() bool { return l.Owner != nil && l.Owner.IsPersons() }

func (m Made) isLocal() bool { return len(m.Makers) > 0 }

// At is when the commit was made. Git counts only seconds, which would put it before the edits that it holds.
func (m Made) At() time.Time {
	if late := m.notedAt.Sub(m.Committed); late > 0 && late < 2*time.Second {
		return m.notedAt
	}
	return m.Committed
}

// knownBy is a time by which a look had seen any line of the commit that was written here.
func (m Made) knownBy() time.Time {
	if m.notedAt.After(m.Committed) {
		return m.notedAt.Add(time.Second)
	}
	return m.Committed.Add(time.Second)
}

// IsBelays reports whether Belay made the commit for an agent, which may then have written any line that no hook saw.
func (m Made) IsBelays() bool {
	return len(m.Agents) > 0 || slices.ContainsFunc(m.Makers, func(a Author) bool { return a.Tool && a.IsAgents() })
}

// Explain returns a line with the agent that answers for it, if it came from outside and Belay committed it for one.
func (m Made) Explain(line AddedLine) AddedLine {
	if line.Owner != nil && line.Owner.IsOutside() && m.IsBelays() {
		line.Owner, line.Step = m.presumed(), 0
	}
	return line
}

// presumed returns whose the commit's work is taken to be, where nothing is known of its lines, or nil.
func (m Made) presumed() *Author {
	var author Author
	for _, name := range m.Agents {
		author.Agents = append(author.Agents, Agent{Name: name})
	}
	if len(m.Makers) == 1 && m.Makers[0].IsAgents() && len(m.Agents) <= 1 {
		if len(m.Agents) == 0 || m.Agents[0] == m.Makers[0].Name() {
			author.Agents = m.Makers[0].Agents
		}
	}

	switch len(author.Agents) {
	case 0:
		return nil
	case 1:
		author.Certainty = Likely
	default:
		author.Certainty = Unknown
	}
	return &author
}

// Writers returns the agents that wrote the commit's lines, each once and as surely as any of its lines is known.
// If there are none, it returns those that made the commit, or that its trailers name.
func (m Made) Writers() []Author {
	var writers []Author
	add := func(a *Author) {
		if a == nil || !a.IsAgents() || a.Cosmetic {
			return
		}
		i := slices.IndexFunc(writers, func(w Author) bool { return w.Name() == a.Name() })
		if i < 0 {
			writers = append(writers, *a)
		} else if a.Certainty == Sure {
			writers[i] = *a
		}
	}

	for _, f := range m.Files {
		for i, line := range f.Added {
			if i == 0 || line.Owner != f.Added[i-1].Owner {
				add(line.Owner)
			}
		}
	}
	if len(writers) == 0 {
		for _, maker := range m.Makers {
			add(&maker)
		}
	}
	if len(writers) == 0 {
		add(m.presumed())
	}
	return writers
}

// Inquiry says which commits EachMade visits, and which of their files it reads.
type Inquiry struct {
	git.Span
	OnlyKnown bool   // leave out the commits that were not made here, and that have no trailer
	File      string // read only this file, under the name that it has in the first commit
}

// EachMade visits some commits, the latest first, until visit returns false. It is as recent as the last look.
func (t Timeline) EachMade(ctx context.Context, q Inquiry, visit func(Made) bool) error {
	const page = 50
	all, err := t.listMade(ctx, q)
	if err != nil {
		return err
	}

	r := madeReader{loader: t.newLoader(), credits: map[string][]credit{}, only: q.File}
	defer r.close()
	for some := range slices.Chunk(all, page) {
		ids := make([]string, len(some))
		for i, m := range some {
			ids[i] = m.ID
		}
		changes, err := t.repo.ChangesOf(ctx, ids)
		if err != nil {
			return err
		}

		for _, m := range some {
			m.Files, err = r.files(ctx, m, changes[m.ID])
			if err != nil {
				return err
			}
			if !visit(m) {
				return nil
			}
		}
	}
	return nil
}

func (t Timeline) listMade(ctx context.Context, q Inquiry) ([]Made, error) {
	headings, err := t.repo.Headings(ctx, q.Span)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(headings))
	for i, h := range headings {
		ids[i] = h.ID
	}
	known, err := t.Commits(ctx, ids...)
	if err != nil {
		return nil, err
	}

	var all []Made
	for _, h := range headings {
		c := known[h.ID]
		m := Made{Heading: h, Makers: c.Authors, origin: c.Origin, notedAt: c.At}
		if !q.OnlyKnown || m.isLocal() || len(m.Agents) > 0 {
			all = append(all, m)
		}
	}
	return all, nil
}

// madeReader finds the writers of commits' lines.
type madeReader struct {
	*loader
	credits map[string][]credit // by path
	only    string
}

func (r *madeReader) files(ctx context.Context, m Made, changes []git.Difference) ([]MadeFile, error) {
	var files []MadeFile
	for _, d := range changes {
		if r.only != "" && d.To.Path != r.only {
			continue
		}
		f, err := r.file(ctx, m, d)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}

	if r.only != "" && len(files) > 0 {
		r.only = files[0].Was
	}
	return files, nil
}

func (r *madeReader) file(ctx context.Context, m Made, d git.Difference) (MadeFile, error) {
	f := MadeFile{Path: d.To.Path, Was: d.From.Path}
	if d.From.ID == d.To.ID {
		return f, nil
	}
	after, err := r.load(ctx, "", versionOf(d.To))
	if err != nil || !after.Exists() || after.isWhole {
		return f, err
	}
	before, err := r.load(ctx, "", versionOf(d.From))
	if err != nil || before.isUnread {
		return f, err
	}
	known, err := r.creditsOf(ctx, f.Was, f.Path)
	if err != nil {
		return f, err
	}

	a := newAddition(before.lines, after.lines)
	isRecorded := a.attribute(known, m)
	f.Sum, f.Added = after.Sum, a.lines
	if isRecorded || m.IsCutOff {
		return f, nil
	}

	presumed := m.presumed()
	for i := range f.Added {
		if f.Added[i].Owner == nil {
			f.Added[i].Owner = presumed
		}
	}
	return f, nil
}

// creditsOf returns those of a file with one name or two, the oldest first.
func (r *madeReader) creditsOf(ctx context.Context, paths ...string) (all []credit, err error) {
	const mostHeld = 1000 // files
	for _, path := range slices.Compact(paths) {
		found, isRead := r.credits[path]
		if !isRead {
			found, err = read(
				ctx,
				r.Timeline,
				func(tx *kv.Tx) ([]credit, error) { return credits.All(tx, kv.Key(path)) },
			)
			if err != nil {
				return nil, err
			}
			if len(r.credits) == mostHeld {
				clear(r.credits)
			}
			r.credits[path] = found
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b credit) int { return a.At.Compare(b.At) })
	return all, nil
}

// MadeLine finds the commit that added a line of a file in the worktree. The line has no owner if there is none.
func (t Timeline) MadeLine(ctx context.Context, path string, number int) (made Made, line AddedLine, err error) {
	origin, isCommitted := t.repo.Blame(ctx, path, number)
	if !isCommitted {
		return made, line, ctx.Err()
	}

	q := Inquiry{Span: git.Span{Tips: []string{origin.Commit}, Most: 1}, File: origin.Path}
	err = t.EachMade(ctx, q, func(m Made) bool {
		made = m
		return false
	})
	for _, f := range made.Files {
		i := slices.IndexFunc(f.Added, func(l AddedLine) bool { return l.Number == origin.Line })
		if i >= 0 {
			line = f.Added[i]
		}
	}
	return made, line, err
}
