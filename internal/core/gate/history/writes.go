package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
)

// maxChangeWrites is how many changes Writes lists.
const maxChangeWrites = 20

// Write is one writer's step on a file in the caller's worktree. A missing file has the hash "".
type Write struct {
	Agent, Name   string // empty if the writer is not known
	Change        string // the id of the change that made it; empty if a hook saw it
	Before, After string
	At            time.Time

	suspects []timeline.Agent // whose commands were under way
}

// Writes returns a file's latest writes that still stand, latest first.
func (r *Reader) Writes(ctx context.Context, path string) ([]Write, error) {
	touches, err := r.Timeline.Touches(ctx, path, LookBack)
	if err != nil {
		return nil, err
	}
	byChanges, err := r.writesByChanges(path)
	if err != nil {
		return nil, err
	}

	writes := append(writesSeenByHooks(touches), byChanges...)
	slices.SortStableFunc(writes, func(a, b Write) int { return b.At.Compare(a.At) })
	return writes, nil
}

func (r *Reader) writesByChanges(path string) ([]Write, error) {
	var writes []Write
	err := r.walkHere(path, func(change *Change) (stop bool) {
		if !Authored(change.Record) {
			return false
		}

		f := change.FileAt[path]
		writes = append(writes, Write{
			Agent:  change.First.Actor.ID,
			Name:   change.AuthorName(),
			Change: change.ID,
			Before: f.Before.SHA256,
			After:  f.After.SHA256,
			At:     change.CreatedAt(),
		})
		return len(writes) == maxChangeWrites
	})
	return writes, err
}

// writesSeenByHooks picks, from a file's steps, those that agents made without the gate and that no restore has taken
// back. Both lists have the latest first.
func writesSeenByHooks(touches []timeline.Touch) []Write {
	var writes []Write
	for len(touches) > 0 {
		touch := touches[0]
		touches = touches[1:]

		switch {
		case touch.Change != "":
			continue
		case touch.Kind == timeline.Reverting:
			touches = skipTakenBack(touches, touch.After)
		case !touch.Author.IsOutside():
			agent, _ := touch.Author.One()
			writes = append(writes, Write{
				Agent:    agent.ID,
				Name:     agent.Name,
				Before:   touch.Before,
				After:    touch.After,
				At:       touch.At,
				suspects: touch.Author.Agents,
			})
		}
	}
	return writes
}

// skipTakenBack drops the steps since the one that wrote a restored version, if there is such a step.
func skipTakenBack(older []timeline.Touch, restored string) []timeline.Touch {
	i := slices.IndexFunc(older, func(t timeline.Touch) bool { return t.After == restored })
	if i < 0 {
		return older
	}
	return older[i:]
}

// LastWrite returns a file's latest write, or the zero Write.
func (r *Reader) LastWrite(ctx context.Context, path string) (Write, error) {
	writes, err := r.Writes(ctx, path)
	if err != nil || len(writes) == 0 {
		return Write{}, err
	}
	return writes[0], nil
}

// WritesSince returns the writes that came after a version, which a commit has or a later change made.
func (r *Reader) WritesSince(ctx context.Context, path, version, commit string) ([]Write, error) {
	writes, err := r.Writes(ctx, path)
	if err != nil || len(writes) == 0 {
		return nil, err
	}

	for i, w := range writes {
		if w.After == version {
			return writes[:i], nil
		}
		if w.Before == version {
			return writes[:i+1], nil
		}
	}

	// No write knows that version, so the time of the commit decides.
	committed := r.repo.LastCommitted(ctx, commit, path)
	return slices.DeleteFunc(writes, func(w Write) bool { return w.At.Before(committed) }), nil
}

// WhoWrote says, for a message, how a path came to have its current version.
func (r *Reader) WhoWrote(ctx context.Context, path string, now record.Image) (string, error) {
	change, err := r.LastChange(path)
	if err != nil {
		return "", err
	}
	if change != nil && change.FileAt[path].After == now {
		return fmt.Sprintf("by %s (change %s)", change.AuthorName(), change.Item(r.tx.Now)), nil
	}

	w, _ := r.LastWrite(ctx, path) // a failure only costs the name
	if w.Name != "" && w.Change == "" && w.After == now.SHA256 {
		return "by " + w.Name + ", with another tool,", nil
	}
	return "by something other than Belay", nil
}

// OtherWroteLast reports whether someone other than the caller was the last to write a path.
func (r *Reader) OtherWroteLast(ctx context.Context, path string) (bool, error) {
	change, err := r.LastChange(path)
	if err != nil {
		return false, err
	}
	w, err := r.LastWrite(ctx, path)
	if err != nil {
		return false, err
	}

	writeIsLater := change == nil || w.At.After(change.CreatedAt())
	if w.Agent != "" && writeIsLater {
		return w.Agent != r.caller.ID, nil
	}
	return change != nil && change.First.Actor.ID != r.caller.ID, nil
}

// OtherHasWritten reports whether someone other than the caller wrote a path last, or another agent did lately.
func (r *Reader) OtherHasWritten(ctx context.Context, path string) (bool, error) {
	touches, err := r.Timeline.Touches(ctx, path, LookBack)
	if err != nil {
		return false, err
	}
	for _, touch := range touches {
		if agent, isKnown := touch.Author.One(); isKnown && agent.ID != r.caller.ID {
			return true, nil
		}
	}
	return r.OtherWroteLast(ctx, path)
}

// SeenWriter returns the agent that hooks last saw write a file since a commit, or "". If that is not known, but the
// caller had no command under way, it returns one who had.
func (r *Reader) SeenWriter(ctx context.Context, entry git.Entry, commit string) (string, error) {
	latest, err := r.LastWrite(ctx, entry.Path)
	if err != nil {
		return "", err
	}
	if len(latest.suspects) == 0 { // no hook saw it
		return "", nil
	}

	committed, err := tree.FromGit(r.Objects, entry)
	if err != nil {
		return "", err
	}
	writes, err := r.WritesSince(ctx, entry.Path, committed.SHA256, commit)
	if err != nil || len(writes) == 0 {
		return "", err
	}

	last := writes[0]
	mayBeCallers := slices.ContainsFunc(last.suspects, timeline.AgentOf(r.caller).Leads)
	if last.Agent == "" && len(last.suspects) > 0 && !mayBeCallers {
		return last.suspects[0].ID, nil
	}
	return last.Agent, nil
}
