package hookrule

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

// othersWork holds the other agents that have uncommitted lines in each file, by its path.
type othersWork map[string][]timeline.Author

// findOthersWork passes over a person's lines, and those of the agents that started the caller. The caller works for
// them, and may well have been asked to mend those very lines.
func (h *hook) findOthersWork(rec *timeline.Recorder) othersWork {
	if !h.work.runs || !h.work.command.Opaque() || h.event.Mute { // no build or test ran, or nobody would hear
		return nil
	}

	isOwnSide := func(owner timeline.Author) bool {
		leadsCaller := slices.ContainsFunc(owner.Agents, func(a timeline.Agent) bool {
			return a.Person || a.Leads(h.agent)
		})
		return leadsCaller || owner.MayBePerson() || owner.Concerns(h.agent)
	}
	others := othersWork{}
	for _, f := range rec.Uncommitted() {
		owners := slices.DeleteFunc(f.Work(), isOwnSide)
		if len(owners) > 0 && !f.Ignored {
			others[f.Path] = owners
		}
	}
	return others
}

// tellWhoseLines says whose uncommitted lines are in the files that a failed command names. It says so again only
// after they have changed.
func (h *hook) tellWhoseLines(ctx context.Context) error {
	if len(h.others) == 0 {
		return nil
	}
	result := h.event.Result()
	output := withoutEscapes(result.Output)
	if !result.Failed && !showsFailure(output) {
		return nil
	}

	var paths, subjects []string
	var owners []timeline.Author
	for _, file := range h.namedIn(ctx, output) {
		subject, err := h.stateOfOthersLines(ctx, file)
		if err != nil {
			return err
		}
		untold, err := h.timeline.Untold(ctx, h.agent, time.Time{}, subject)
		if err != nil {
			return err
		}
		if len(untold) > 0 {
			paths = append(paths, text.Clip(file, 200))
			subjects = append(subjects, subject)
			owners = append(owners, h.others[file]...)
		}
	}
	if len(paths) == 0 {
		return nil
	}

	h.say(sentence(fmt.Sprintf("this failure names %s, with uncommitted lines of %s, which `belay test` leaves out",
		text.Some(paths, 5), timeline.Who(owners))))
	return h.timeline.Tell(ctx, h.agent, subjects...)
}

// stateOfOthersLines returns a subject that changes when another writes a file, and not when the caller does.
func (h *hook) stateOfOthersLines(ctx context.Context, file string) (string, error) {
	const most = 200
	touches, err := h.timeline.Touches(ctx, file, most)
	if err != nil {
		return "", err
	}

	var latest timeline.Seq
	for _, touch := range touches {
		if !touch.Author.Concerns(h.agent) && !touch.Author.MayBePerson() {
			latest = max(latest, touch.Step)
		}
	}
	return "failure " + fsx.Sum(fmt.Appendln(nil, h.ws.Repo.Worktree, file, latest)), nil
}

// namedIn returns the files with others' lines that an output names, in order of path.
func (h *hook) namedIn(ctx context.Context, output string) []string {
	var dirs []string // where the command's programs ran
	for _, dir := range h.work.command.Dirs() {
		dirs = append(dirs, fsx.Resolve(dir))
	}

	spellings := map[string][]string{}
	for file := range h.others {
		name := h.ws.Repo.Path(file)
		spellings[file] = []string{name, file}
		for _, dir := range dirs {
			spellings[file] = append(spellings[file], relative(dir, name))
		}
		spellings[file] = append(spellings[file], path.Base(file))
	}

	r := nameResolver{root: h.ws.Repo.Root, dirs: dirs}
	r.files = sync.OnceValue(func() []string {
		files, _ := h.ws.Repo.Files(ctx, ".") // without them, only full names count
		return slices.Compact(slices.Sorted(slices.Values(append(files, slices.Collect(maps.Keys(h.others))...))))
	})

	named := map[string]bool{}
	for _, m := range mentionsOf(output, spellings) {
		if !named[m.path] && r.means(m) {
			named[m.path] = true
		}
	}
	return slices.Sorted(maps.Keys(named))
}

// nameResolver works out which file of a worktree a command meant by a name.
type nameResolver struct {
	root  string
	dirs  []string        // where the command ran
	files func() []string // all of the worktree's
}

// means reports whether a mention is of its file, and of no other with such a name.
func (r nameResolver) means(m mention) bool {
	name := filepath.Join(r.root, m.path)
	if filepath.IsAbs(m.written) {
		return fsx.Resolve(filepath.Clean(m.written)) == name
	}

	if m.goPackage == "" {
		isAnother := false
		for _, dir := range r.dirs {
			there := filepath.Join(dir, m.written)
			if there == name {
				return true
			}
			isAnother = isAnother || fsx.Exists(there)
		}
		if isAnother {
			return false
		}
	}

	// The tool has gone to a folder of its own choice, as make and workspaces do.
	tail := path.Clean(m.written)
	ranHere := slices.ContainsFunc(r.dirs, func(dir string) bool { return fsx.Inside(r.root, dir) })
	if !ranHere || !hasTail(m.path, tail) {
		return false
	}
	var alike []string
	for _, file := range r.files() {
		if hasTail(file, tail) {
			alike = append(alike, file)
		}
	}
	if m.goPackage != "" {
		alike = inGoPackage(alike, m.goPackage)
	}
	return slices.Equal(alike, []string{m.path})
}
