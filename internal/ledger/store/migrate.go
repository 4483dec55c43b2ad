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
	var format int
	inspect := func(tx *Tx) (err error) {
		switch format, err = s.engine.format(tx); {
		case err != nil:
		case format > len(steps):
			err = fault.New(fault.TooNew, "the store has format %d, and this Belay knows formats up to %d", format, len(steps)).
				WithHint("Upgrade Belay. The store was not changed.")
		case format == 0 && newProject == "" && s.Server != "":
			err = fault.New(fault.NotInitialised, "PostgreSQL at %s does not have this project", s.Server).WithHint("Check %s, or run `belay init`.", URLVariable)
		case format == 0 && newProject == "":
			err = fault.New(fault.Damaged, "the store's database is empty, or is not Belay's").
				WithHint("Restore the folder belay in .git from a backup.")
		case format == len(steps):
			s.Project, err = One[string](tx, "SELECT id FROM project")
		}
		return err
	}
	if err := s.View(ctx, inspect); err != nil || format == len(steps) {
		return err
	}
	return s.Update(ctx, Writer{Action: "migrate"}, func(tx *Tx) error {
		if err := inspect(tx); err != nil { // another process may have been first
			return err
		}
		for _, step := range steps[format:] {
			if err := tx.session.script(step); err != nil {
				return err
			}
		}
		if format == 0 {
			if err := tx.Exec("INSERT INTO project (id) VALUES (?)", newProject); err != nil {
				return err
			}
		} else if err := tx.Rebuild(); err != nil {
			return err
		}
		if err := s.engine.setFormat(tx, len(steps)); err != nil {
			return err
		}
		return inspect(tx)
	})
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
