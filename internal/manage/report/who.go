package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

type whoInput struct {
	Paths []string `json:"paths" is:"pattern" doc:"Only those who hold, or have lately changed, these files, folders or globs"`
	action.Paging
}

func (m *member) Print(p *term.Page) {
	var parts []string
	for _, task := range m.Tasks {
		parts = append(parts, "on "+task.String())
	}
	if len(m.Leases) > 0 {
		parts = append(parts, "holds "+text.Some(m.Leases, 5))
	}
	if len(m.WaitsFor) > 0 {
		parts = append(parts, "waits for "+text.Some(m.WaitsFor, 5))
	}
	if len(m.Uncommitted) > 0 {
		parts = append(parts, "has uncommitted lines in "+text.Some(m.Uncommitted, 5))
	}
	if len(m.Changed) > 0 {
		parts = append(parts, "changed "+text.Some(m.Changed, 5))
	}
	parts = append(parts, "seen "+m.SeenAt.Local().Format("Jan 2 15:04"))

	role := cmp.Or(m.Model, m.Harness, "agent")
	if m.Person {
		role = "person"
	}
	p.Row(fmt.Sprintf("%-18s", m.Name), role, strings.Join(parts, "; "))
}

func showWho(c *action.Call, tx *store.Tx, in whoInput) (action.List[*member], error) {
	work, err := newFilesModel(c.Workspace).workOn(c.Ctx, c.Console, in.Paths)
	if err != nil {
		return action.List[*member]{}, err
	}
	members, err := newModel(c.Workspace, tx).members(in.Paths, work)
	if err != nil {
		return action.List[*member]{}, err
	}

	list := action.PageOf(members, in.Paging)
	for _, m := range list.Items {
		m.Vendor = review.Vendor(m.Model)
	}
	return list, nil
}
