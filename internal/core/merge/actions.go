package merge

import (
	"cmp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/term"
)

// maxBytes is the size of the largest version that the action merges.
const maxBytes = 64 << 20

// Actions returns merge.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "merge",
			Summary: "Merge two versions of a file, also where git gives up, and write the result into ours.",
			Help: "By default it merges only what is certainly right: imports, checksums, different keys, and new " +
				"declarations side by side. Exit 4 leaves conflict markers. It needs no project, and serves as git's " +
				"merge driver: belay merge %O %A %B --path %P",
			Category:    action.Files,
			Tier:        action.Standard,
			Effect:      action.Replaces,
			Args:        []string{"base", "ours", "theirs"},
			Anywhere:    true,
			NotForRoles: true,
		}, handle),
	}
}

type input struct {
	Base   string `json:"base" is:"required" doc:"The file that both sides began with"`
	Ours   string `json:"ours" is:"required" doc:"One side's file, which gets the result"`
	Theirs string `json:"theirs" is:"required" doc:"The other side's file"`
	Path   string `json:"path" doc:"The name that tells the language; by default that of ours"`
	Bold   bool   `json:"bold" doc:"Also make the merges that only tests can vouch for"`
}

type merged struct {
	Path string `json:"path"`
	How  string `json:"how"` // plain, certain or bold
}

func (m merged) Print(p *term.Page) {
	if m.How == Bold.String() {
		p.Line("Merged %s boldly, so run the tests.", m.Path)
	} else {
		p.Line("Merged %s.", m.Path)
	}
}

func handle(c *action.Call, in input) (merged, error) {
	v, err := in.versions(c.Origin)
	if err != nil {
		return merged{}, err
	}
	target, err := c.Origin.Locate("ours", in.Ours)
	if err != nil {
		return merged{}, err
	}

	most := Certain
	if in.Bold {
		most = Bold
	}
	result, err := Files(c.Ctx, v, most)
	if err != nil {
		return merged{}, err
	}

	if !c.DryRun {
		if err := fsx.Save(target, result.Text); err != nil {
			return merged{}, err
		}
	}
	if result.Conflict != "" {
		return merged{}, fault.Issues{{Path: v.Path, Message: result.Conflict}}.As(fault.Conflict).
			WithHint("Settle it by hand, keeping what both sides meant.")
	}
	return merged{Path: v.Path, How: result.Daring.String()}, nil
}

func (in input) versions(origin workspace.Origin) (v Versions, err error) {
	v.Path = cmp.Or(in.Path, in.Ours)
	v.Base, err = read(origin, "base", in.Base)
	if err != nil {
		return v, err
	}
	v.Ours, err = read(origin, "ours", in.Ours)
	if err != nil {
		return v, err
	}
	v.Theirs, err = read(origin, "theirs", in.Theirs)
	return v, err
}

// read returns the bytes of the file that a field names.
func read(origin workspace.Origin, field, path string) ([]byte, error) {
	f, err := origin.Open(field, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	data, err := fsx.ReadAll(fsx.Limit(f, maxBytes))
	if fsx.IsTooLarge(err) {
		return nil, fault.Issues{{Path: field, Message: err.Error()}}.Err()
	}
	return data, err
}
