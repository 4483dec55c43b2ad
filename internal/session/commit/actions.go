// Package commit commits one caller's lines from a worktree that several share.
//
// A commit is drafted in an index of its own (draft.go), judged by the checks and the user's git hooks (commit.go), and
// then put on the branch together with the real index (land.go). Nothing writes to the worktree.
package commit

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Actions returns commit.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "commit",
			Summary: "Commit your own lines and nobody else's, also from files that others have edited.",
			Help: "The tree and what is staged stay as they are. The user's git hooks run on exactly what is " +
				"committed. Lines that no hook saw you write are left, unless you name their paths. " +
				"It is exit 4 if your lines cannot be parted from another's, and 5 if a check or a git hook refuses. " +
				"A dry run runs no git hook.",
			Category:    action.Files,
			Tier:        action.Core,
			Effect:      action.Adds,
			Args:        []string{"paths"},
			NotInLinked: true,
			NotForRoles: true, // the user's git hooks would run outside the role's runner
		}, func(c *action.Call, in input) (committed, error) { return run(c.Ctx, c.Workspace, in) }),
	}
}

type input struct {
	Message string   `json:"message" is:"required" doc:"The commit's message; -m for short"`
	Paths   []string `json:"paths" is:"pattern" doc:"Commit only these files, folders or globs, with their lines of unknown owner"`
	With    []string `json:"with" is:"word" doc:"Agents whose lines go along"`
}

type committed struct {
	SHA    string   `json:"sha"` // empty in a dry run
	Branch string   `json:"branch,omitempty"`
	Files  []string `json:"files"`
	Likely []string `json:"likely"` // of those, the ones that are the caller's only by a guess
	Left   []left   `json:"left"`
}

// left is a file with work that stays uncommitted.
type left struct {
	Path   string   `json:"path"`
	Owners []string `json:"owners"`

	who       string
	mayBeOurs bool
}

func (c committed) Print(p *term.Page) {
	const most = 30
	files := text.Count(len(c.Files), "file")
	switch {
	case c.SHA == "":
		p.Line("This would commit your lines in %s.", files)
	case c.Branch == "":
		p.Line("Committed your lines in %s as %.12s, on no branch.", files, c.SHA)
	default:
		p.Line("Committed your lines in %s as %.12s, on %s.", files, c.SHA, c.Branch)
	}

	for _, path := range c.Files[:min(len(c.Files), most)] {
		p.Line("took %s", path)
	}
	for _, f := range c.Left[:min(len(c.Left), most)] {
		p.Line("left %s (%s)", f.Path, f.who)
	}
	if more := max(len(c.Files)-most, 0) + max(len(c.Left)-most, 0); more > 0 {
		p.Aside("And %d more.", more)
	}

	if len(c.Likely) > 0 {
		p.Aside("Likely yours, since your command was running when they changed: %s.", text.Some(c.Likely, 10))
	}
	if advice := adviceOnUnknown(c.Left); advice != "" {
		p.Aside("%s", advice)
	}
}

// adviceOnUnknown says how to take the lines that may be the caller's, if there are any.
func adviceOnUnknown(all []left) string {
	var paths []string
	for _, f := range all {
		if f.mayBeOurs {
			paths = append(paths, f.Path)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return "Belay did not see who wrote some lines in " + text.Some(paths, 10) +
		". If you did, name those files: `belay commit -m MESSAGE PATH`."
}
