package hookrule

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// effect is one thing that a tool does to a path. Inside a Work, its Path starts at the worktree's root.
type effect struct {
	shell.Effect
	part         string // the folder of the submodule or nested repository that has the path
	edit         *harness.Replacement
	hunks        []patch.Hunk
	isFolderCopy bool
}

func newEffect(op shell.Op, path string) effect {
	return effect{Effect: shell.Effect{Op: op, Path: path}}
}

// removes reports whether the effect deletes its path or moves it away.
func (e effect) removes() bool { return e.Op == shell.Delete || e.Op == shell.MoveAway }

// writesFile reports whether the effect writes, moves or deletes the path that it names.
func (e effect) writesFile() bool {
	return !e.isFolderCopy && (e.Op == shell.Edit || e.Op == shell.Replace || e.removes())
}

// effectsOf lists what a tool plainly does to files, by their absolute names.
func effectsOf(event harness.Event) (effects []effect, plan shell.Plan) {
	for _, edit := range event.Tool.Edits {
		e := newEffect(shell.Edit, fsx.Absolute(event.Dir, edit.Path))
		e.edit = &edit
		effects = append(effects, e)
	}

	plan = planOf(event.Tool, event.Dir)
	for i, e := range plan.Effects {
		switch {
		case e.Op == shell.MoveAway:
			effects = append(effects, effect{Effect: e})
			effects = append(effects, destroyedLater(e, plan.Effects[i+1:])...)
		case e.Op == shell.Patch:
			effects = append(effects, patched(e.Path, *e.Text)...)
		case e.Op == shell.Replace && isFolder(e.Source):
			effects = append(effects, effect{Effect: e, isFolderCopy: true})
			effects = append(effects, copied(e.Source, e.Path)...)
		default:
			effects = append(effects, effect{Effect: e})
		}
	}
	return effects, plan
}

// planOf analyses a command. Any other tool is given the plan of the command that would do the same.
func planOf(tool harness.Tool, dir string) shell.Plan {
	path := fsx.Absolute(dir, tool.Path)
	var op shell.Op
	switch tool.Kind {
	case harness.Shell:
		if tool.IsPowerShell {
			return shell.AnalysePowerShell(tool.Text, path)
		}
		return shell.Analyse(tool.Text, path)
	case harness.Move:
		target := fsx.Absolute(dir, tool.Target)
		return shell.Plan{Effects: []shell.Effect{
			{Op: shell.MoveAway, Path: path, Target: target},
			{Op: shell.Replace, Path: target, Source: path},
		}}
	case harness.Read:
		op = shell.Read
	case harness.Write:
		op = shell.Replace
	case harness.Delete:
		op = shell.Delete
	case harness.Patch:
		op = shell.Patch
	default:
		return shell.Plan{}
	}

	if tool.Path == "" && op != shell.Patch { // only a patch names its files itself
		return shell.Plan{}
	}
	return shell.Plan{Effects: []shell.Effect{{Op: op, Path: path, Text: &tool.Text, From: tool.From, To: tool.To}}}
}

// destroyedLater returns the deletions that a move amounts to, where later effects destroy what it has moved.
func destroyedLater(move shell.Effect, later []shell.Effect) (deletions []effect) {
	const slash = string(filepath.Separator)
	if move.Target == "" {
		return nil
	}

	from, at := move.Path, move.Target
	for _, e := range later {
		rest, isAround := strings.CutPrefix(at+slash, e.Path+slash)
		if e.Op == shell.MoveAway && isAround && e.Target != "" { // it is moved on
			from = e.Path
			at = filepath.Join(e.Target, rest)
			continue
		}

		destroys := e.Op == shell.Delete || e.Op == shell.Replace && e.Source != from
		if !destroys {
			continue
		}
		if isAround {
			return append(deletions, newEffect(shell.Delete, move.Path))
		}
		if part, isInside := strings.CutPrefix(e.Path, at+slash); isInside {
			deletions = append(deletions, newEffect(shell.Delete, filepath.Join(move.Path, part)))
		}
	}
	return deletions
}

// patched lists what a patch does, when it is applied in dir.
func patched(dir, text string) (effects []effect) {
	files, err := patch.Parse(text)
	if err != nil {
		effects = namedInPatch(dir, text)
	}

	for _, f := range files {
		from := fsx.Absolute(dir, f.From)
		if f.To == "" {
			effects = append(effects, newEffect(shell.Delete, from))
			continue
		}

		write := newEffect(shell.Replace, fsx.Absolute(dir, f.To))
		write.hunks = f.Hunks
		switch f.From {
		case f.To:
			write.Op = shell.Edit
		case "":
			write.Text = new("")
		default:
			write.Source = from
		}
		effects = append(effects, write)

		if write.Source != "" && !f.Copy {
			effects = append(effects, newEffect(shell.MoveAway, from))
		}
	}
	return effects
}

// namedInPatch finds the paths of a patch that does not parse. A harness may be more lenient, so they still count.
func namedInPatch(dir, text string) (effects []effect) {
	for line := range strings.Lines(text) {
		marker, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		var op shell.Op
		switch marker {
		case "*** Add File", "*** Move to":
			op = shell.Replace
		case "*** Update File":
			op = shell.Edit
		case "*** Delete File":
			op = shell.Delete
		default:
			continue
		}
		effects = append(effects, newEffect(op, fsx.Absolute(dir, strings.TrimSpace(path))))
	}
	return effects
}

// copied lists the files that a copy of a folder writes. What cannot be read cannot be copied.
func copied(from, to string) (effects []effect) {
	_ = filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			e := newEffect(shell.Replace, to+strings.TrimPrefix(name, from))
			e.Source = name
			effects = append(effects, e)
		}
		if len(effects) == maxFiles {
			return filepath.SkipAll
		}
		return nil
	})
	return effects
}
