package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
)

// An MCP server or a shell is not always told its session, and a cleared session
// gets a new id. Only hooks see it all, so they leave aliases for the others.

func aliasName(kind, harness, id string) string {
	return strings.Join([]string{kind, harness, id}, " ")
}

// introduce keeps what an event says of other names for its session.
func introduce(ctx context.Context, ws *workspace.Workspace, e harness.Event) error {
	if e.NamesParent {
		return introduceSubagent(ctx, ws, e.Session)
	}

	s := e.Session
	isStart := e.Moment == harness.Start && !e.IsSubagent()
	startsProcess := isStart && s.Process != ""
	if s.Call == "" && !e.Cleared && !startsProcess {
		return nil
	}

	return timeline.Of(ws.Repo, ws.Config).EditAliases(ctx, func(aliases timeline.Aliases) error {
		cleared := aliasName("cleared", s.Harness, cmp.Or(s.Process, ws.Repo.Worktree))
		switch {
		case s.Call != "":
			return aliases.Set(aliasName("call", s.Harness, s.Call), s.Stamp(), e.Dir)
		case !isStart:
			return aliases.Set(cleared, s.Stamp(), "")
		case e.Cleared:
			if err := succeed(aliases, s, cleared); err != nil {
				return err
			}
		}
		if s.Process == "" {
			return nil
		}
		return aliases.Set(aliasName("process", s.Harness, s.Process), s.Stamp(), "")
	})
}

// introduceSubagent makes a subagent's own id stand for its whole line. It writes only the first time.
func introduceSubagent(ctx context.Context, ws *workspace.Workspace, s harness.Session) error {
	name := aliasName("session", s.Harness, s.ID)
	history := timeline.Of(ws.Repo, ws.Config)

	var isKnown bool
	err := history.ReadAliases(ctx, func(aliases timeline.Aliases) (err error) {
		_, isKnown, err = aliases.Get(name)
		return err
	})
	if err != nil || isKnown {
		return err
	}

	return history.EditAliases(ctx, func(aliases timeline.Aliases) error {
		if _, err := lookUp(aliases, &s); err != nil {
			return err
		}
		return aliases.Set(name, s.Stamp(), "")
	})
}

// succeed makes a new session stand for the one that was cleared.
func succeed(aliases timeline.Aliases, s harness.Session, cleared string) error {
	earlier := harness.Session{Harness: s.Harness, Process: s.Process}
	if _, err := follow(aliases, &earlier, cleared); err != nil {
		return err
	}
	if _, err := lookUp(aliases, &earlier); err != nil {
		return err
	}
	if earlier.ID == "" || earlier.ID == s.ID {
		return nil
	}
	if err := aliases.Set(aliasName("session", s.Harness, s.ID), earlier.Stamp(), ""); err != nil {
		return err
	}
	return aliases.Delete(cleared)
}

// follow makes a session the one that a name stands for, if any.
func follow(aliases timeline.Aliases, s *harness.Session, name string) (dir string, err error) {
	alias, found, err := aliases.Get(name)
	if err != nil || !found {
		return "", err
	}

	meant, _ := harness.FromStamp(alias.Session) // Stamp made it
	s.ID = meant.ID
	s.Ancestors = meant.Ancestors
	s.Process = ""
	return alias.Dir, nil
}

// lookUp makes a session the one that it stands for, and returns where its call was made if that is known.
func lookUp(aliases timeline.Aliases, s *harness.Session) (dir string, err error) {
	if s.Call != "" {
		dir, err = follow(aliases, s, aliasName("call", s.Harness, s.Call))
		if err != nil {
			return "", err
		}
	}
	if s.Process != "" {
		if _, err := follow(aliases, s, aliasName("process", s.Harness, s.Process)); err != nil {
			return "", err
		}
	}
	if s.ID == "" {
		return dir, nil
	}

	// Only the top of a line needs an alias: it was cleared, or is itself a subagent whose harness did not say so.
	line := append(slices.Clone(s.Ancestors), s.ID)
	top := harness.Session{ID: line[0]}
	if _, err := follow(aliases, &top, aliasName("session", s.Harness, top.ID)); err != nil {
		return dir, err
	}
	line = slices.Concat(top.Ancestors, []string{top.ID}, line[1:])
	s.ID = line[len(line)-1]
	s.Ancestors = line[:len(line)-1]
	return dir, nil
}
