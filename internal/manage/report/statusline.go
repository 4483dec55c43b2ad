package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type statusLine struct {
	Line string `json:"line"`
}

func (s statusLine) Print(p *term.Page) {
	if s.Line != "" {
		p.Line("%s", s.Line)
	}
}

// showStatusLine is empty where Belay is not set up, since a status line shows in every folder. While the store is
// down, it shows only the losses.
func showStatusLine(c *action.Call, _ struct{}) (statusLine, error) {
	if c.Repo.Root == "" || !c.Home.IsSetUp() {
		return statusLine{}, nil
	}

	parts, err := lossParts(c.Ctx, newFilesModel(c.Workspace))
	if err != nil {
		return statusLine{}, err
	}
	if c.Store == nil {
		return joinParts(parts), nil
	}

	err = c.View(c.Ctx, func(tx *store.Tx) error {
		m := newModel(c.Workspace, tx)
		agents, err := agentParts(m, c.Caller)
		if err != nil {
			return err
		}
		counts, err := countParts(m)
		if err != nil {
			return err
		}

		parts = slices.Concat(parts, agents, counts)
		return nil
	})
	if err != nil {
		return statusLine{}, err
	}
	return joinParts(parts), nil
}

func joinParts(parts []string) statusLine {
	return statusLine{Line: text.Line(strings.Join(parts, " · "))}
}

// lossParts names the latest loss with its way back, and counts the others.
func lossParts(ctx context.Context, files filesModel) ([]string, error) {
	lost, total, err := files.losses(ctx)
	if err != nil || total == 0 {
		return nil, err
	}

	where := text.Clip(text.Some(lost[0].Paths, 1), 60)
	parts := []string{fmt.Sprintf("work lost in %s: belay restore %s", where, lost[0].ID)}
	if total > 1 {
		parts = append(parts, fmt.Sprintf("%d more lost", total-1))
	}
	return parts, nil
}

// agentParts says who the caller is, what it holds, and how many others are at work.
func agentParts(m *model, caller workspace.Caller) ([]string, error) {
	agents, err := m.agentsAtWork()
	if err != nil {
		return nil, err
	}
	parts := []string{"belay " + text.Clip(caller.Name, 30)}
	others := len(agents)

	if slices.ContainsFunc(agents, func(a agent.Agent) bool { return a.ID == caller.ID }) {
		others--
		held, err := m.holdingsOf(caller.ID)
		if err != nil {
			return nil, err
		}
		if len(held.tasks) > 0 {
			parts = append(parts, text.Clip(held.tasks[0].Title, 40))
		}
		if len(held.paths) > 0 {
			parts = append(parts, text.Count(len(held.paths), "lease"))
		}
	}

	if others > 0 {
		parts = append(parts, text.Count(others, "other agent"))
	}
	return parts, nil
}

// countParts gives the counts that are not zero.
func countParts(m *model) ([]string, error) {
	counters := []struct {
		label string
		count func() (int, error)
	}{
		{label: "ready", count: m.countReady},
		{label: "unsent", count: m.countUnsentOps},
		{label: "unread", count: m.countUnreadMail},
	}

	var parts []string
	for _, counter := range counters {
		n, err := counter.count()
		if err != nil {
			return nil, err
		}
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, counter.label))
		}
	}
	return parts, nil
}
