package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Write is one writer's step on a file in the caller's worktree. A missing file has the hash "".
type Write struct {
	Agent, Name   string // empty if the writer is not known
	Change        string // the id of the change that made it; empty if a hook saw it
	Before, After string
	At            time.Time
}

// Note keeps a write that was made outside the gate. lessee is the other agent that leased the file, if any.
func (p *Past) Note(path string, w Write, lessee string) error {
	return p.note(path, w, lessee, false)
}

// Suspect keeps a write that was refused, in case it is made anyway.
func (p *Past) Suspect(path string, w Write, lessee string) error {
	return p.note(path, w, lessee, true)
}

func (p *Past) note(path string, w Write, lessee string, refused bool) error {
	return p.Tx.Exec(`INSERT INTO writes (num, worktree, path, agent, name, was, became, at, lessee, refused)
		VALUES ((SELECT COALESCE(MAX(num), 0) + 1 FROM writes), ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		p.c.Here(), path, w.Agent, w.Name, w.Before, w.After, p.Tx.Micros(), lessee, refused)
}

// Writes returns a file's latest writes that still stand, latest first.
func (p *Past) Writes(path string) (writes []Write, err error) {
	var (
		w  Write
		at int64
	)
	err = p.Tx.Each("SELECT agent, name, was, became, at FROM writes WHERE worktree = ? AND path = ? AND NOT refused ORDER BY num DESC LIMIT ?",
		[]any{p.c.Here(), path, LookBack}, []any{&w.Agent, &w.Name, &w.Before, &w.After, &at}, func() error {
			w.At = time.UnixMicro(at)
			writes = append(writes, w)
			return nil
		})
	if err != nil {
		return nil, err
	}
	most := len(writes) + 20 // other worktrees' changes do not count, or they could hide this one's
	err = p.Walk(path, LookBack, func(change *Change, f record.File) bool {
		if p.c.MadeHere(change.Record) && Authored(change.Record) {
			writes = append(writes, Write{change.First.Actor.ID, change.AuthorName(), change.ID, f.Before.SHA256, f.After.SHA256, change.CreatedAt()})
		}
		return len(writes) == most
	})
	slices.SortStableFunc(writes, func(a, b Write) int { return b.At.Compare(a.At) })
	return writes, err
}

// Last returns a file's latest write, or the zero Write.
func (p *Past) Last(path string) (Write, error) {
	writes, err := p.Writes(path)
	return append(writes, Write{})[0], err
}

// WhoWrote says, for a message, how a path came to have its current version.
func (p *Past) WhoWrote(path string, now record.Image) (string, error) {
	last, err := p.Latest(path)
	if err == nil && last != nil && last.FileAt[path].After == now {
		return fmt.Sprintf("by %s (change %s)", last.AuthorName(), last.Item(p.Tx.Now)), nil
	}
	if w, _ := p.Last(path); w.Name != "" && w.Change == "" && w.After == now.SHA256 { // a failure only costs the name
		return "by " + w.Name + ", outside the gate,", err
	}
	return "outside the gate", err
}

// OtherWriter reports whether someone other than the caller was the last to write a path.
func (p *Past) OtherWriter(path string) (bool, error) {
	change, err := p.Latest(path)
	if w, lastErr := p.Last(path); w.Agent != "" && (change == nil || w.At.After(change.CreatedAt())) || lastErr != nil {
		return w.Agent != p.c.Caller.ID, lastErr
	}
	return change != nil && change.First.Actor.ID != p.c.Caller.ID, err
}

// Since returns the writes that came after a version, which a commit has or a later change made.
func (p *Past) Since(path, version, commit string) ([]Write, error) {
	writes, err := p.Writes(path)
	for i, w := range writes {
		if w.After == version {
			return writes[:i], err
		} else if w.Before == version {
			return writes[:i+1], err
		}
	}
	if len(writes) > 0 {
		committed := p.c.Repo.LastCommitted(p.c.Ctx, commit, path)
		writes = slices.DeleteFunc(writes, func(w Write) bool { return w.At.Before(committed) })
	}
	return writes, err
}

// SeenWriter returns the agent that hooks last saw write a file since a commit, or "".
func (p *Past) SeenWriter(entry git.Entry, commit string) (string, error) {
	if last, err := p.Last(entry.Path); last.Agent == "" || last.Change != "" {
		return "", err
	}
	committed, err := tree.FromGit(p.Objects, entry)
	if err != nil {
		return "", err
	}
	writes, err := p.Since(entry.Path, committed.SHA256, commit)
	return append(writes, Write{})[0].Agent, err
}

// WrittenBy returns the files in the caller's worktree that hooks saw some agents write, latest first.
func (p *Past) WrittenBy(agents []string, limit int) ([]string, error) {
	among, args := store.In(agents)
	return store.Column[string](p.Tx, "SELECT path FROM writes WHERE agent IN "+among+" AND worktree = ? AND NOT refused GROUP BY path ORDER BY MAX(num) DESC LIMIT ?",
		append(args, p.c.Here(), limit)...)
}
