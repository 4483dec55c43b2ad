package store

import (
	"context"
	"embed"
	"io/fs"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// migrate brings the store to the current format in one transaction, and
// reads its project. Given a project, it sets up an empty database for it.
func (s *Store) migrate(ctx context.Context, newProject string) error {
	steps := s.engine.migrations()

	// Nearly always there is nothing to do, and a snapshot finds that out without waiting for a writer.
	var isCurrent bool
	err := s.View(ctx, func(tx *Tx) error {
		format, err := s.readFormat(tx, len(steps), newProject)
		if err != nil || format < len(steps) {
			return err
		}
		isCurrent = true
		return s.readProject(tx)
	})
	if err != nil || isCurrent {
		return err
	}

	return s.Update(ctx, Writer{Action: "migrate"}, func(tx *Tx) error {
		format, err := s.readFormat(tx, len(steps), newProject) // another process may have been first
		if err != nil {
			return err
		}
		if err := s.upgrade(tx, steps, format, newProject); err != nil {
			return err
		}
		return s.readProject(tx)
	})
}

// readUnmigrated reads the project of a store that cannot be written, and so stays in its format. Every format so far
// has the same tables but for those that formats 3 and 4 added, so its queries work, and give what its own release
// would have.
func (s *Store) readUnmigrated(ctx context.Context) error {
	latest := len(s.engine.migrations())
	return s.View(ctx, func(tx *Tx) error {
		format, err := s.readFormat(tx, latest, "")
		if err != nil {
			return err
		}
		s.isUnmigrated = format < latest
		return s.readProject(tx)
	})
}

// Format returns the number of the store's format.
func (tx *Tx) Format() int { return len(tx.store.engine.migrations()) }

// readFormat refuses a format that is too new, and an empty database for which no project is given.
func (s *Store) readFormat(tx *Tx, latest int, newProject string) (int, error) {
	format, err := s.engine.format(tx)
	if err != nil {
		return 0, err
	}

	isMissing := format == 0 && newProject == ""
	switch {
	case format > latest:
		return 0, fault.New(fault.TooNew, "the store has format %d, and this Belay knows formats up to %d",
			format, latest).
			WithHint("Upgrade Belay. The store was not changed.")
	case isMissing && s.isOnServer():
		return 0, fault.New(fault.NotInitialised, "PostgreSQL at %s does not have this project", s.Server).
			WithHint("Check %s, or run `belay init`.", URLVariable)
	case isMissing:
		return 0, fault.New(fault.Damaged, "the store's database is empty, or is not Belay's").
			WithHint(RecoverHint)
	default:
		return format, nil
	}
}

// upgrade runs the steps that follow a format, and fills the tables that they leave.
func (s *Store) upgrade(tx *Tx, steps []string, format int, newProject string) error {
	if format == len(steps) {
		return nil
	}
	for _, step := range steps[format:] {
		if err := tx.session.script(step); err != nil {
			return err
		}
	}
	if err := s.engine.setFormat(tx, len(steps)); err != nil {
		return err
	}

	if format == 0 {
		return tx.Exec("INSERT INTO project (id) VALUES (?)", newProject)
	}
	return tx.Rebuild()
}

func (s *Store) readProject(tx *Tx) error {
	return tx.Scan("SELECT id FROM project", nil, &s.Project)
}

func readMigrations(files embed.FS, dir string) []string {
	names, _ := fs.Glob(files, dir+"/*.sql") // embedded, so reading cannot fail
	steps := make([]string, len(names))
	for i, name := range names {
		data, _ := files.ReadFile(name)
		steps[i] = string(data)
	}
	return steps
}
