package hookrule

import (
	"context"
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

// describe returns the event's call as the timeline keeps it, apart from what a decision adds.
func (h *hook) describe() timeline.Call {
	call := timeline.Call{ID: h.event.Tool.Call, Agent: h.agent, Kind: h.kind(), Via: h.via()}
	for _, e := range h.work.effects {
		switch {
		case e.Op == shell.Read && len(call.Reads) < maxFiles:
			if file, changed, ok := h.observeWithTime(e.Path); ok {
				read := timeline.Read{Path: e.Path, Was: file.SHA256, From: e.From, To: e.To, Changed: changed}
				call.Reads = append(call.Reads, read)
			}
		case e.Op == shell.PopStash, e.Op == shell.DropStash, e.Stashes:
			call.Stashes = true
		case e.removes(), e.isFolderCopy:
			call.Folders = append(call.Folders, e.Path)
		}
	}

	if call.Kind == timeline.Running {
		call.MovesRefs = h.work.command.MovesRefs
		call.MovesAway = h.work.movesAway()
		call.Purpose = h.work.command.Purpose()
		call.Names = h.work.mentionsIn(h.ws.Repo.Root)
		call.Digest = fsx.Sum([]byte(h.source()))[:16]
	}
	return call
}

// source returns a command together with the scripts that it runs, since agents reuse a script's name.
func (h *hook) source() string {
	const most = 256 << 10
	source := h.event.Tool.Text
	for _, name := range h.work.command.Scripts() {
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > most {
			continue
		}
		script, _ := fsx.Read(name, info.Size()) // then its name must do
		source += "\n" + string(script)
	}
	return source
}

func (h *hook) kind() timeline.Kind {
	writes := slices.ContainsFunc(h.work.effects, func(e effect) bool { return e.Op != shell.Read })
	switch {
	case h.work.runs:
		return timeline.Running
	case !writes:
		return timeline.Reading
	case h.event.Tool.Kind == harness.Shell && !h.work.isPatch():
		return timeline.Running
	}
	return timeline.Editing
}

// via names the tool, or the command without what it may hold of credentials and local files.
func (h *hook) via() string {
	const most = 300
	if h.event.Tool.Kind != harness.Shell {
		return h.event.Tool.Name
	}

	command := text.Clip(h.event.Tool.Text, 10*most)
	writesLocal := slices.ContainsFunc(h.work.effects, func(e effect) bool {
		return e.Op != shell.Read && h.timeline.IsLocal(e.Path)
	})
	if writesLocal || slices.ContainsFunc(h.work.command.Mentions(), timeline.HasLocalName) {
		command = timeline.Unquoted(command)
	}
	return text.Clip(text.Line(secret.MaskCommand(command)), most)
}

// beginNearby begins a call in the other worktrees that its program may reach.
func (h *hook) beginNearby(ctx context.Context, call timeline.Call) error {
	if !h.work.command.Opaque() || !h.work.runs {
		return nil
	}

	mentions := h.work.command.Mentions()
	source := h.source()
	var errs []error
	for _, other := range h.ws.Repo.Siblings() {
		isHandled := other == h.ws.Repo || slices.Contains(h.work.alsoIn, other.Root)
		if !isHandled && mayReach(h.ws.Repo.Root, other.Root, mentions, source) {
			errs = append(errs, h.beginIn(ctx, other, call))
		}
	}
	return errors.Join(errs...)
}

// mayReach reports whether a program that runs in one worktree may write in another: that one lies inside its own, or
// the program's arguments or its source name it.
func mayReach(own, other string, mentions []string, source string) bool {
	if fsx.Inside(own, other) {
		return true
	}
	for _, name := range mentions {
		isInOther := fsx.Inside(other, name) && !fsx.Inside(own, name)
		if isInOther || name == filepath.Dir(other) {
			return true
		}
	}

	if fsx.Inside(other, own) { // each of its own paths would seem to name the other
		return false
	}
	source += " "
	signs := []string{"git worktree", relative(own, other), other + "/", other + " "}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(source, sign) })
}

func (h *hook) beginIn(ctx context.Context, other git.Repo, call timeline.Call) error {
	return h.timeline.In(other).Within(ctx, lookWait, func(rec *timeline.Recorder) error {
		lookErr := rec.Look(ctx)
		rec.Begin(timeline.Call{
			ID:       call.ID,
			Agent:    call.Agent,
			Kind:     timeline.Running,
			Via:      call.Via,
			Purpose:  call.Purpose,
			Tasks:    call.Tasks,
			Names:    h.work.mentionsIn(other.Root),
			Digest:   call.Digest,
			Indirect: true,
		})
		return lookErr
	})
}

// Withdraw forgets an event's call in a worktree that allowed it, after another has refused it.
func Withdraw(ws *workspace.Workspace, e harness.Event) error {
	return timeline.Of(ws.Repo, ws.Config).Withdraw(func(call timeline.Call) bool {
		return call.Agent.ID == ws.Caller.ID && call.ID == e.Tool.Call && !call.Refused
	})
}

// callEnder ends a call, or lets it run on in the background.
type callEnder func(*timeline.Recorder, *timeline.Call)

// closeCalls ends the calls that are over, in every worktree, after a last look for what they did.
func (h *hook) closeCalls(ctx context.Context, isOver func(timeline.Call) bool, end callEnder) error {
	calls, err := h.timeline.Calls(isOver)
	if err != nil {
		return err
	}

	var worktrees []string
	for _, c := range calls {
		worktrees = append(worktrees, c.Worktree)
	}
	slices.Sort(worktrees)

	var errs []error
	for _, worktree := range slices.Compact(worktrees) {
		errs = append(errs, h.closeCallsIn(ctx, worktree, isOver, end))
	}
	return errors.Join(errs...)
}

func (h *hook) closeCallsIn(ctx context.Context, name string, isOver func(timeline.Call) bool, end callEnder) error {
	worktree, exists := h.ws.Repo.Sibling(name)
	if !exists { // a look at the caller's own records its removal
		return h.timeline.Within(ctx, lookWait, func(rec *timeline.Recorder) error { return rec.Look(ctx) })
	}

	return h.timeline.In(worktree).Within(ctx, lookWait, func(rec *timeline.Recorder) error {
		closing := slices.DeleteFunc(rec.UnderWay(), func(c *timeline.Call) bool { return !isOver(*c) })
		lookErr := rec.LookAfter(ctx, closing...)
		for _, c := range closing {
			end(rec, c)
		}
		return lookErr
	})
}
