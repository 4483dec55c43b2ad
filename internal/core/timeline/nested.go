package timeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// unpushed is the commits of a nested repository that no remote has. They would go with its folder.
type unpushed struct {
	Bundle Version  `cbor:"1,keyasint"`
	Tips   []string `cbor:"2,keyasint"`
	Owners []Author `cbor:"3,keyasint"`
}

// isNested reports whether a part has its objects in its own folder, as a submodule or a linked worktree has not.
func (p *partLook) isNested() bool {
	return p.folder != "" && !p.isGone && fsx.Inside(p.repo.Root, p.repo.CommonDir)
}

// gitDirOf is the path under which steps and losses have a nested repository's commits.
func gitDirOf(folder string) string { return folder + "/.git" }

// bundles returns the copies of the nested repositories' commits, by path.
func (w worktree) bundles() map[string]Version {
	bundles := map[string]Version{}
	for folder, p := range w.Parts {
		if p.Unpushed != nil {
			bundles[gitDirOf(folder)] = p.Unpushed.Bundle
		}
	}
	return bundles
}

// Unpushed returns, by folder, the owners of the commits that only a nested repository has. It is whole after Look.
func (r *Recorder) Unpushed() map[string][]Author {
	owners := map[string][]Author{}
	for folder, p := range r.tree.Parts {
		if p.Unpushed != nil {
			owners[folder] = p.Unpushed.Owners
		}
	}
	return owners
}

// followNested copies the nested repositories' unpushed commits, and records those that have gone with their folder.
func (l *look) followNested(ctx context.Context) error {
	for _, p := range l.sortedParts() {
		if !p.isNested() {
			continue
		}
		p.now.Unpushed, p.now.Maker = p.was.Unpushed, p.was.Maker
		lacksCopy := p.was.Unpushed != nil && p.was.Unpushed.Bundle.Unkept && !p.was.Unpushed.Bundle.IsLarge()
		if p.hasSameRefs() && !lacksCopy {
			continue
		}
		if err := l.keepUnpushed(ctx, p); err != nil {
			return err
		}
		if err := l.closeCommitLosses(ctx, p); err != nil {
			return err
		}
	}

	for _, folder := range slices.Sorted(maps.Keys(l.tree.Parts)) {
		was := l.tree.Parts[folder]
		p := l.parts[folder]
		if was.Unpushed == nil || p != nil && !p.isGone && p.hasSameRefs() {
			continue
		}
		if l.isSomewhere(ctx, folder, was.Unpushed.Tips) {
			continue
		}
		l.loseCommits(folder, was)
		_ = l.keep(ctx, nil, []string{was.Unpushed.Bundle.Sum}) // or else the copy may not last as long as its step
	}
	return ctx.Err()
}

func (p *partLook) hasSameRefs() bool { return p.was.Refs == p.now.Refs && p.was.Head == p.now.Head }

// keepUnpushed makes a new copy of a part's unpushed commits. If it cannot, they are recorded as not kept.
func (l *look) keepUnpushed(ctx context.Context, p *partLook) error {
	const most = 10_000
	p.now.Unpushed = nil
	ids, err := p.repo.Unpushed(ctx, most)
	if err != nil { // a broken repository must not blind the look at the rest
		p.now.Unpushed = p.was.Unpushed
		return ctx.Err()
	}
	if p.was.Refs == "" {
		if err := l.noteNewRepository(ctx, p, ids); err != nil {
			return err
		}
	}
	if len(ids) == 0 {
		return nil
	}

	known, err := l.commitsOf(ctx, ids...)
	if err != nil {
		return err
	}
	var all Commit
	for _, id := range ids {
		all.addAuthors(known[id].Authors...)
		switch {
		case len(known[id].Authors) > 0:
		case p.now.Maker != nil:
			all.addAuthors(*p.now.Maker)
		default:
			all.addAuthors(outside())
		}
	}

	tips := append(slices.Collect(maps.Values(p.now.Tips)), p.now.Head)
	tips = slices.DeleteFunc(tips, func(tip string) bool { return !slices.Contains(ids, tip) })
	slices.Sort(tips)
	p.now.Unpushed = &unpushed{Bundle: l.copyBundle(ctx, p), Tips: slices.Compact(tips), Owners: all.Authors}
	return nil
}

// noteNewRepository gives a repository that a command has just made, and its new commits, to that command's agent.
func (l *look) noteNewRepository(ctx context.Context, p *partLook, ids []string) error {
	made := fsx.LastChange(filepath.Join(p.repo.CommonDir, "config"))
	running := pick(l.calls, func(c *Call) bool { return c.runsCommand() && !made.Before(c.At) })
	if len(running) == 0 {
		return nil
	}
	maker, _ := runBy(running, pick(running, func(c *Call) bool { return c.MovesRefs }))
	p.now.Maker = &maker

	revisions, err := p.repo.RevisionsOf(ctx, ids[:min(len(ids), mostCommits)])
	if err != nil {
		return ctx.Err() // they are its maker's all the same
	}
	known, err := l.commitsOf(ctx, idsOf(revisions)...)
	if err != nil {
		return err
	}
	for _, r := range revisions {
		if known[r.ID].Origin == "" && !r.Committed.Before(running[0].At.Truncate(time.Second)) {
			l.noteCommit(r, Commit{Authors: []Author{maker}, Origin: r.ID})
		}
	}
	return nil
}

func (l *look) copyBundle(ctx context.Context, p *partLook) Version {
	bundle := Version{Mode: tree.DefaultMode, Unkept: true}
	data, err := p.repo.Bundle(ctx, MaxBytes)
	if errors.Is(err, git.ErrTooLarge) {
		bundle.Size = MaxBytes + 1
		return bundle
	}
	if err == nil {
		bundle.Sum, bundle.Size = fsx.Sum(data), int64(len(data))
		err = l.Keep(ctx, blob.Blob{Sum: bundle.Sum, Data: data})
	}
	if err != nil {
		l.copyErr = fault.From(fmt.Errorf("the commits of %s: %w", p.folder, err))
		return bundle
	}
	bundle.Unkept = false
	return bundle
}

// isSomewhere reports whether the commits that a folder had are still there, or have only been moved.
func (l *look) isSomewhere(ctx context.Context, folder string, tips []string) bool {
	places := []string{l.repo.Root}
	if !l.isGone {
		places = append(places, l.repo.Path(folder))
	}
	for _, p := range l.parts {
		if p.isNested() && p.folder != folder {
			places = append(places, p.repo.Root)
		}
	}
	for _, c := range l.calls {
		for from, to := range c.MovesAway {
			if IsUnder(folder, from) {
				places = append(places, to+strings.TrimPrefix(folder, from))
			}
		}
	}

	return slices.ContainsFunc(places, func(dir string) bool { return git.Repo{Root: dir}.Has(ctx, tips) })
}

// loseCommits records that a nested repository has gone, with commits that nobody else has.
func (l *look) loseCommits(folder string, was part) {
	path := gitDirOf(folder)
	step := l.stepOfEvent(func(c *Call) bool { return c.names(path) })
	change := Change{
		Path: path, Part: folder, Place: InCommits, Before: was.Unpushed.Bundle, Branch: was.Branch, At: time.Now(),
	}
	step.Files = append(step.Files, change)

	for _, owner := range was.Unpushed.Owners {
		agent, isKnown := owner.One()
		isFixture := owner.Purpose == shell.Test && step.Author.builds()
		switch {
		case step.Author.IsOutside() && isKnown:
			const format = "someone outside the hooks, probably a person, removed the repository %s, " +
				"which had commits of yours. %s"
			said := fmt.Sprintf(format, folder, wayBack(step.Seq, []Loss{{Path: path, Version: change.Before}}))
			l.leave(agent, notice{Step: step.Seq, Subject: "removed " + folder, Text: said})
		case !step.Author.IsOutside() && !owner.isOwnTo(step.Author) && !isFixture:
			l.lose(step, change, owner, missing{})
			l.found[len(l.found)-1].Tips = was.Unpushed.Tips
		}
	}
}

// closeCommitLosses closes the losses whose commits a nested repository has again, by whatever means.
func (l *look) closeCommitLosses(ctx context.Context, p *partLook) error {
	open, err := read(ctx, l.Timeline, func(tx *kv.Tx) ([]Loss, error) { return losses.All(tx, l.key()) })
	for _, loss := range open {
		if loss.Place == InCommits && p.repo.Holds(ctx, loss.Tips) {
			losses.Unset(&l.batch, loss.key())
		}
	}
	return err
}
