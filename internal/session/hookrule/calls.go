package hookrule

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
)

// describe returns the event's call as the timeline keeps it, apart from what a verdict adds.
func (w *watcher) describe() timeline.Call {
	call := timeline.Call{ID: w.e.Tool.Call, Agent: w.agent, Kind: w.kind(), Via: w.via()}
	for _, t := range w.work.touches {
		switch {
		case t.Op == shell.Read && len(call.Reads) < maxFiles:
			if file, ok := w.observe(t.Path); ok {
				call.Reads = append(call.Reads, timeline.Read{Path: t.Path, Was: file.SHA256, From: t.From, To: t.To})
			}
		case t.Op == shell.PopStash, t.Op == shell.DropStash, t.Stashes:
			call.Stashes = true
		case t.Op == shell.Delete, t.Op == shell.MoveAway, t.isFolderCopy:
			call.Folders = append(call.Folders, t.Path)
		}
	}
	if call.Kind == timeline.Running {
		call.Purpose, call.Names = w.work.command.Purpose(), w.work.mentionsIn(w.c.Repo.Root)
		call.Digest = fsx.Sum([]byte(w.source()))[:16]
	}
	return call
}

// source returns a command together with the scripts that it runs, since agents reuse a script's name.
func (w *watcher) source() string {
	const most = 256 << 10
	source := w.e.Tool.Text
	for _, name := range w.work.command.Scripts() {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= most {
			script, _ := fsx.Read(name, info.Size()) // then its name must do
			source += "\n" + string(script)
		}
	}
	return source
}

func (w *watcher) kind() timeline.Kind {
	writes := slices.ContainsFunc(w.work.touches, func(t touch) bool { return t.Op != shell.Read })
	switch {
	case w.work.runs:
		return timeline.Running
	case !writes:
		return timeline.Reading
	case w.e.Tool.Kind == harness.Shell && !w.work.isPatch():
		return timeline.Running
	}
	return timeline.Editing
}

// via names the tool, or the command without what it may hold of credentials and local files.
func (w *watcher) via() string {
	const most = 300
	if w.e.Tool.Kind != harness.Shell {
		return w.e.Tool.Name
	}
	command := text.Clip(w.e.Tool.Text, 10*most)
	writesLocal := slices.ContainsFunc(w.work.touches, func(t touch) bool { return t.Op != shell.Read && w.timeline.IsLocal(t.Path) })
	if writesLocal || slices.ContainsFunc(w.work.command.Mentions(), timeline.HasLocalName) {
		command = timeline.Unquoted(command)
	}
	return text.Clip(text.Line(secret.MaskCommand(command)), most)
}

// expectWrites notes what the call will do to each file, which reserves those files.
func (v *verdict) expectWrites() error {
	for _, s := range v.steps {
		write := timeline.Write{Path: s.Path, Was: s.Before.SHA256, Expected: s.After.SHA256, Rough: s.rough, Whole: s.whole}
		write.Known = s.whole && !s.isCopy || !s.Before.Exists() && !s.isCopy
		if !write.Known && !s.isCopy && v.sights[s.Path].Sum != "" { // an edit keeps what its agent has not seen
			missed, err := v.sinceSeen(s)
			if err != nil {
				return err
			}
			write.Known = missed == nil
		}
		v.call.Writes = append(v.call.Writes, write)
	}
	if v.work.command.DeletesBranch {
		v.call.Branches, _ = v.c.Repo.BranchTips(v.c.Ctx) // git's own reflog is then all that keeps them
	}
	return nil
}

// beginNearby looks at the other worktrees that a program may reach, since they lie in this one, or it or its script names them.
func (w *watcher) beginNearby(call timeline.Call) (err error) {
	if !w.work.command.Opaque() || !w.work.runs {
		return nil
	}
	mentions, source := w.work.command.Mentions(), w.source()
	for _, other := range w.c.Repo.Siblings() {
		isNamed := slices.ContainsFunc(mentions, func(name string) bool {
			return fsx.Inside(other.Root, name) && !fsx.Inside(w.c.Repo.Root, name) || name == filepath.Dir(other.Root)
		})
		for _, sign := range []string{"git worktree", relative(w.c.Repo.Root, other.Root), other.Root + "/", other.Root + " "} {
			isNamed = isNamed || !fsx.Inside(other.Root, w.c.Repo.Root) && strings.Contains(source+" ", sign)
		}
		if other == w.c.Repo || slices.Contains(w.work.alsoIn, other.Root) || !isNamed && !fsx.Inside(w.c.Repo.Root, other.Root) {
			continue
		}
		err = errors.Join(err, w.beginIn(other, call))
	}
	return err
}

func (w *watcher) beginIn(other git.Repo, call timeline.Call) error {
	return w.record(w.timeline.In(other), func(rec *timeline.Recorder) error {
		err := rec.Look(w.c.Ctx)
		rec.Begin(timeline.Call{
			ID: call.ID, Agent: call.Agent, Kind: timeline.Running, Via: call.Via, Purpose: call.Purpose, Tasks: call.Tasks,
			Names: w.work.mentionsIn(other.Root), Digest: call.Digest, Indirect: true,
		})
		return err
	})
}

// Withdraw forgets an event's call in a worktree that allowed it, after another has refused it.
func Withdraw(ws *workspace.Workspace, e harness.Event) error {
	return timeline.Of(ws.Repo, ws.Config).Withdraw(func(call timeline.Call) bool {
		return call.Agent.ID == ws.Caller.ID && call.ID == e.Tool.Call && !call.Refused
	})
}

// closeCalls ends those calls that pass a test, in every worktree, after a last look for what they did.
func (w *watcher) closeCalls(passes func(timeline.Call) bool, end func(*timeline.Recorder, *timeline.Call)) error {
	open, err := w.timeline.Calls(passes)
	if err != nil {
		return err
	}
	var worktrees []string
	for _, c := range open {
		worktrees = append(worktrees, c.Worktree)
	}
	slices.Sort(worktrees)
	for _, name := range slices.Compact(worktrees) {
		repo, exists := w.c.Repo.Sibling(name)
		if !exists { // a look at this one records its removal
			err = errors.Join(err, w.record(w.timeline, func(rec *timeline.Recorder) error { return rec.Look(w.c.Ctx) }))
			continue
		}
		err = errors.Join(err, w.record(w.timeline.In(repo), func(rec *timeline.Recorder) error {
			closing := slices.DeleteFunc(rec.UnderWay(), func(c *timeline.Call) bool { return !passes(*c) })
			err := rec.LookAfter(w.c.Ctx, closing...)
			for _, c := range closing {
				end(rec, c)
			}
			return err
		}))
	}
	return err
}
