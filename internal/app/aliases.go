package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// An MCP server or a shell is not always told its session, and a cleared session
// gets a new id. Only hooks see it all, so they leave aliases for the others.

// aliasKey names the clone, since process ids repeat from machine to machine.
func aliasKey(c *action.Call, sort, harness, id string) string {
	return strings.Join([]string{c.Clone, sort, harness, id}, " ")
}

// introduce keeps what an event says of other names for its session.
func introduce(c *action.Call, e harness.Event) error {
	s := e.Session
	isStart := e.Moment == harness.Start && !e.IsSubagent()
	if s.Call == "" && !e.Cleared && (!isStart || s.Process == "") {
		return nil
	}
	return c.Update(func(tx *store.Tx) error {
		cleared := aliasKey(c, "cleared", s.Harness, cmp.Or(s.Process, c.Repo.Worktree))
		switch {
		case s.Call != "":
			return setAlias(tx, aliasKey(c, "call", s.Harness, s.Call), s, e.Dir)
		case !isStart:
			return setAlias(tx, cleared, s, "")
		case e.Cleared:
			earlier := harness.Session{Harness: s.Harness, Process: s.Process}
			if _, err := follow(tx, &earlier, cleared); err != nil {
				return err
			}
			if _, err := lookUp(c, tx, &earlier); err != nil {
				return err
			}
			if earlier.ID != "" && earlier.ID != s.ID {
				if err := cmp.Or(setAlias(tx, aliasKey(c, "session", s.Harness, s.ID), earlier, ""), tx.Exec("DELETE FROM aliases WHERE key = ?", cleared)); err != nil {
					return err
				}
			}
		}
		if s.Process == "" {
			return nil
		}
		return setAlias(tx, aliasKey(c, "process", s.Harness, s.Process), s, "")
	})
}

func setAlias(tx *store.Tx, key string, s harness.Session, dir string) error {
	return tx.Exec(`INSERT INTO aliases (key, session, dir, at) VALUES (?, ?, ?, ?)
		ON CONFLICT (key) DO UPDATE SET session = excluded.session, dir = excluded.dir, at = excluded.at`, key, s.Stamp(), dir, tx.Micros())
}

// follow makes a session the one that a key stands for, if any.
func follow(tx *store.Tx, s *harness.Session, key string) (dir string, err error) {
	var stamp string
	err = tx.Each("SELECT session, dir FROM aliases WHERE key = ?", []any{key}, []any{&stamp, &dir}, func() error {
		meant, _ := harness.FromStamp(stamp) // Stamp made it
		s.ID, s.Ancestors, s.Process = meant.ID, meant.Ancestors, ""
		return nil
	})
	return dir, err
}

// lookUp makes a session the one that it stands for, and returns where its call was made if that is known.
func lookUp(c *action.Call, tx *store.Tx, s *harness.Session) (dir string, err error) {
	if s.Call != "" {
		dir, err = follow(tx, s, aliasKey(c, "call", s.Harness, s.Call))
	}
	if s.Process != "" && err == nil {
		_, err = follow(tx, s, aliasKey(c, "process", s.Harness, s.Process))
	}
	if s.ID == "" || err != nil {
		return dir, err
	}
	line := append(slices.Clone(s.Ancestors), s.ID)
	first := harness.Session{ID: line[0]}
	_, err = follow(tx, &first, aliasKey(c, "session", s.Harness, line[0]))
	line[0] = first.ID
	s.ID, s.Ancestors = line[len(line)-1], line[:len(line)-1]
	return dir, err
}
