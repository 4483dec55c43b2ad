package gate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/unapplied"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const pruneEvery = 24 * time.Hour

type pruneInput struct {
	OlderThan time.Duration `json:"older_than" doc:"Like 7d. Default: keep, under [gate] in the config"`
}

type pruned struct {
	Removed int   `json:"removed"`
	Bytes   int64 `json:"bytes"`
}

// Print implements term.Printer.
func (r pruned) Print(p *term.Page) {
	p.Line("Removed %s, with %d bytes.", text.Count(r.Removed, "old item"), r.Bytes)
}

func handlePrune(c *action.Call, in pruneInput) (pruned, error) {
	if !c.DryRun {
		if err := history.MoveOldCopies(c.Ctx, timeline.Of(c.Repo, c.Config)); err != nil {
			return pruned{}, err
		}
	}

	p := pruner{age: cmp.Or(in.OlderThan, c.Config.Gate.Keep), thorough: true, dryRun: c.DryRun}
	if err := p.prune(c.Ctx, timeline.Of(c.Repo, c.Config)); err != nil {
		return pruned{}, err
	}
	return p.total, nil
}

// PruneIfDue keeps the copies bounded without a daemon: once a day, a writer prunes.
func PruneIfDue(ctx context.Context, ws *workspace.Workspace) {
	if history.HasOldCopies(ws.Repo) {
		moveSomeOldCopies(ctx, timeline.Of(ws.Repo, ws.Config))
	}

	mark := statedir.Of(ws.Repo).PruneMark()
	info, err := os.Stat(mark)
	if err == nil && time.Since(info.ModTime()) < pruneEvery {
		return
	}

	// The mark is set after a failure too, or every write would try again.
	p := pruner{age: ws.Config.Gate.Keep}
	pruneErr := p.prune(ctx, timeline.Of(ws.Repo, ws.Config))
	markErr := os.WriteFile(mark, []byte("\n"), 0o666)
	if err := errors.Join(pruneErr, markErr); err != nil {
		ws.Warn("old copies could not be pruned: %v", err)
	}
}

// moveSomeOldCopies spends a second at most. The next writer goes on, and the copies can be read meanwhile.
func moveSomeOldCopies(ctx context.Context, t timeline.Timeline) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = history.MoveOldCopies(ctx, t)
}

// pruner removes old steps, copies, guards' output and previews. It removes nothing that exists only here: records
// stay, and so do changes that were begun, and the copies of what is uncommitted or lost.
type pruner struct {
	age      time.Duration
	thorough bool // give the room back to the disk even if that is slow
	dryRun   bool

	total    pruned
	failures []error
}

// prune tries every place, whatever becomes of the others.
func (p *pruner) prune(ctx context.Context, t timeline.Timeline) error {
	trimmed, err := t.Prune(ctx, p.age, p.thorough, p.dryRun)
	if err != nil {
		p.failures = append(p.failures, err)
	}
	p.total = pruned{Removed: trimmed.Steps + trimmed.Copies, Bytes: trimmed.Bytes}

	p.pruneFolder(statedir.Of(t.Repo()).Evidence(), p.age)
	for _, previews := range unapplied.AllPreviews(t.Repo()) {
		p.pruneFolder(string(previews), min(p.age, previewLife))
	}
	return errors.Join(p.failures...)
}

// pruneFolder removes the entries of a folder that have reached an age.
func (p *pruner) pruneFolder(dir string, age time.Duration) {
	entries, err := os.ReadDir(dir)
	if err != nil && !fsx.Missing(err) {
		p.failures = append(p.failures, err)
	}

	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < age {
			continue
		}

		name := filepath.Join(dir, entry.Name())
		p.total.Removed++
		p.total.Bytes += fsx.SizeOnDisk(name)
		if p.dryRun {
			continue
		}
		if err := os.RemoveAll(name); err != nil {
			p.failures = append(p.failures, err)
		}
	}
}
