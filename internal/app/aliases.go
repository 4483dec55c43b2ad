package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
)

// An MCP server or a shell is not always told its session, and a cleared session
// gets a new id. Only hooks see it all, so they leave aliases for the others.

func aliasName(sort, harness, id string) string {
	return strings.Join([]string{sort, harness, id}, " ")
}

// introduce keeps what an event says of other names for its session.
func introduce(c *action.Call, e harness.Event) error {
	s := e.Session
	isStart := e.Moment == harness.Start && !e.IsSubagent()
	if s.Call == "" && !e.Cleared && (!isStart || s.Process == "") {
		return nil
	}
	return timeline.Of(c.Repo, c.Config).EditAliases(c.Ctx, func(aliases timeline.Aliases) error {
		cleared := aliasName("cleared", s.Harness, cmp.Or(s.Process, c.Repo.Worktree))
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
	if found {
		meant, _ := harness.FromStamp(alias.Session) // Stamp made it
		s.ID, s.Ancestors, s.Process = meant.ID, meant.Ancestors, ""
	}
	return alias.Dir, err
}

// lookUp makes a session the one that it stands for, and returns where its call was made if that is known.
func lookUp(aliases timeline.Aliases, s *harness.Session) (dir string, err error) {
	if s.Call != "" {
		if dir, err = follow(aliases, s, aliasName("call", s.Harness, s.Call)); err != nil {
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
	line := append(slices.Clone(s.Ancestors), s.ID)
	first := harness.Session{ID: line[0]}
	_, err = follow(aliases, &first, aliasName("session", s.Harness, line[0]))
	line[0] = first.ID
	s.ID, s.Ancestors = line[len(line)-1], line[:len(line)-1]
	return dir, err
}
