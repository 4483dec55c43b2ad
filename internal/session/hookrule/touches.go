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

// touchesOf lists what a tool plainly does to files, by their absolute names.
func touchesOf(e harness.Event) (touches []touch, plan shell.Plan) {
	tool := e.Tool
	effect := shell.Effect{Path: fsx.Absolute(e.Dir, tool.Path), From: tool.From, To: tool.To}
	switch tool.Kind {
	case harness.Shell:
		plan = shell.Analyse(tool.Text, effect.Path)
	case harness.Edit:
		for _, edit := range tool.Edits {
			touches = append(touches, touch{Effect: shell.Effect{Op: shell.Edit, Path: fsx.Absolute(e.Dir, edit.Path)}, edit: &edit})
		}
	default:
		ops := map[harness.Kind]shell.Op{harness.Read: shell.Read, harness.Write: shell.Replace, harness.Delete: shell.Delete, harness.Patch: shell.Patch}
		if op, touches := ops[tool.Kind]; touches && (tool.Path != "" || op == shell.Patch) {
			effect.Op, effect.Text = op, &tool.Text
			plan.Effects = []shell.Effect{effect}
		}
	}
	for i, effect := range plan.Effects {
		switch {
		case effect.Op == shell.MoveAway:
			touches = append(append(touches, touch{Effect: effect}), destroyedLater(effect, plan.Effects[i+1:])...)
		case effect.Op == shell.Patch:
			touches = append(touches, patched(effect.Path, *effect.Text)...)
		case effect.Op == shell.Replace && isFolder(effect.Source):
			touches = append(touches, touch{Effect: effect, isFolderCopy: true})
			touches = append(touches, copied(effect.Source, effect.Path)...)
		default:
			touches = append(touches, touch{Effect: effect})
		}
	}
	return touches, plan
}

// destroyedLater returns the deletions that a move amounts to, where later effects destroy what it has moved.
func destroyedLater(move shell.Effect, later []shell.Effect) (deletions []touch) {
	if move.Target == "" {
		return nil
	}
	from, at := move.Path, move.Target
	for _, e := range later {
		part, isInside := strings.CutPrefix(e.Path, at+string(filepath.Separator))
		rest, isAround := strings.CutPrefix(at+string(filepath.Separator), e.Path+string(filepath.Separator))
		switch {
		case e.Op == shell.MoveAway && isAround && e.Target != "":
			from, at = e.Path, filepath.Join(e.Target, rest)
		case e.Op != shell.Delete && (e.Op != shell.Replace || e.Source == from):
		case isAround:
			return append(deletions, touch{Effect: shell.Effect{Op: shell.Delete, Path: move.Path}})
		case isInside:
			deletions = append(deletions, touch{Effect: shell.Effect{Op: shell.Delete, Path: filepath.Join(move.Path, part)}})
		}
	}
	return deletions
}

func patched(dir, text string) (touches []touch) {
	add := func(op shell.Op, path string) *touch {
		touches = append(touches, touch{Effect: shell.Effect{Op: op, Path: fsx.Absolute(dir, path)}})
		return &touches[len(touches)-1]
	}
	files, err := patch.Parse(text)
	if err != nil { // a harness may be more lenient, so its paths still count
		for line := range strings.Lines(text) {
			marker, path, _ := strings.Cut(strings.TrimSpace(line), ":")
			if op, names := map[string]shell.Op{"*** Add File": shell.Replace, "*** Move to": shell.Replace, "*** Update File": shell.Edit, "*** Delete File": shell.Delete}[marker]; names {
				add(op, strings.TrimSpace(path))
			}
		}
	}
	for _, f := range files {
		switch {
		case f.To == "":
			add(shell.Delete, f.From)
		case f.From == f.To:
			add(shell.Edit, f.To).hunks = f.Hunks
		case f.From == "":
			t := add(shell.Replace, f.To)
			t.Text, t.hunks = new(""), f.Hunks
		default:
			t := add(shell.Replace, f.To)
			if t.Source, t.hunks = fsx.Absolute(dir, f.From), f.Hunks; !f.Copy {
				add(shell.MoveAway, f.From)
			}
		}
	}
	return touches
}

// copied lists the files that a copy of a folder writes.
func copied(from, to string) (touches []touch) {
	_ = filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error { // what cannot be read cannot be copied
		if err == nil && !entry.IsDir() {
			touches = append(touches, touch{Effect: shell.Effect{Op: shell.Replace, Path: to + strings.TrimPrefix(name, from), Source: name}})
		}
		if len(touches) == maxFiles {
			return filepath.SkipAll
		}
		return nil
	})
	return touches
}
