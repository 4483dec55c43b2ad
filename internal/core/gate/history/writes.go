package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Write is one writer's step on a file in the caller's worktree. A missing file has the hash "".
type Write struct {
	Agent, Name   string // empty if the writer is not known
	Change        string // the id of the change that made it; empty if a hook saw it
	Before, After string
	At            time.Time

	suspects []timeline.Agent // whose commands were under way
}

// Writes returns a file's latest writes that still stand, latest first.
func (p *Past) Writes(path string) (writes []Write, err error) {
	touches, err := p.Timeline.Touches(p.c.Ctx, path, LookBack)
	if err != nil {
		return nil, err
	}
	writes = agentsEdits(touches)
	most := len(writes) + 20 // other worktrees' changes do not count, or they could hide this one's
	err = p.Walk(path, LookBack, func(change *Change, f record.File) bool {
		if p.c.Place().Made(change.Record) && Authored(change.Record) {
			writes = append(writes, Write{
				Agent: change.First.Actor.ID, Name: change.AuthorName(), Change: change.ID,
				Before: f.Before.SHA256, After: f.After.SHA256, At: change.CreatedAt(),
			})
		}
		return len(writes) == most
	})
	slices.SortStableFunc(writes, func(a, b Write) int { return b.At.Compare(a.At) })
	return writes, err
}

// agentsEdits picks the steps that agents made without the gate, and that no restore has taken back.
func agentsEdits(touches []timeline.Touch) (writes []Write) {
	for i := 0; i < len(touches); i++ {
		t := touches[i]
		if t.Kind == timeline.Reverting && t.Change == "" {
			i += max(slices.IndexFunc(touches[i+1:], func(older timeline.Touch) bool { return older.After == t.After }), 0)
			continue
		}
		if t.Change != "" || t.Author.IsOutside() {
			continue
		}
		agent, _ := t.Author.One()
		writes = append(writes, Write{Agent: agent.ID, Name: agent.Name, Before: t.Before, After: t.After, At: t.At, suspects: t.Author.Agents})
	}
	return writes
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
// If that is not known, but the caller had no command under way, it returns one who had.
func (p *Past) SeenWriter(entry git.Entry, commit string) (string, error) {
	if last, err := p.Last(entry.Path); len(last.suspects) == 0 {
		return "", err
	}
	committed, err := tree.FromGit(p.Objects, entry)
	if err != nil {
		return "", err
	}
	writes, err := p.Since(entry.Path, committed.SHA256, commit)
	if len(writes) == 0 || err != nil {
		return "", err
	}
	last := writes[0]
	if last.Agent == "" && len(last.suspects) > 0 && !slices.ContainsFunc(last.suspects, timeline.AgentOf(p.c.Caller).Leads) {
		return last.suspects[0].ID, nil
	}
	return last.Agent, nil
}
