package gate

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// changeStatus is the reply to change.status.
type changeStatus struct {
	action.List[changeItem]
	Outside      []string      `json:"outside"`
	OutsideTotal int           `json:"outside_total"`
	Begun        []begunChange `json:"begun"`
}

// Print implements term.Printer.
func (s changeStatus) Print(p *term.Page) {
	s.List.Print(p)

	if len(s.Begun) > 0 {
		p.Heading("Begun")
	}
	for _, begun := range s.Begun {
		begun.Print(p)
	}

	if s.OutsideTotal > 0 {
		p.Heading("Edits that are not recorded yet")
	}
	for _, path := range s.Outside {
		p.Line("%s", path)
	}
	if s.OutsideTotal > len(s.Outside) {
		p.Aside("And %d more; --limit shows them.", s.OutsideTotal-len(s.Outside))
	}
}

func handleStatus(c *action.Call, in action.Paging) (changeStatus, error) {
	dirty, err := c.Repo.Dirty(c.Ctx)
	if err != nil {
		return changeStatus{}, err
	}
	begun, err := listBegun(c.Repo, c.Console, in.Limit)
	if err != nil {
		return changeStatus{}, err
	}

	out := changeStatus{Begun: begun}
	err = withPlan(c.Ctx, c.Workspace, func(p *plan) error {
		outside, err := p.listOutside(dirty)
		if err != nil {
			return err
		}
		out.Outside = outside[:min(len(outside), in.Limit)]
		out.OutsideTotal = len(outside)

		out.List, err = listChanges(p.tx, in)
		return err
	})
	return out, err
}

// listOutside returns the files whose current version the gate did not write. It warns of those that it did write, but
// on top of an edit that it never saw.
func (p *plan) listOutside(dirty []git.Entry) ([]string, error) {
	outside := []string{}
	var editedEarlier []string
	for _, entry := range dirty {
		isUnrecorded, err := p.history.IsUnrecorded(p.tree, entry)
		if err != nil {
			return nil, err
		}
		if !isUnrecorded {
			continue
		}

		last, err := p.history.LastChange(entry.Path)
		if err != nil {
			return nil, err
		}
		if last != nil && p.treeHas(last.FileAt[entry.Path]) {
			editedEarlier = append(editedEarlier, entry.Path)
		} else {
			outside = append(outside, entry.Path)
		}
	}

	if len(editedEarlier) > 0 {
		p.ws.Warn("edited with other tools before their last change, and those edits are not recorded yet: %s",
			text.Some(editedEarlier, 10))
	}
	return outside, nil
}
