package mission

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
)

//go:embed recipes
var shipped embed.FS

func recipes() role.Finder {
	files, _ := fs.Sub(shipped, "recipes") // the name is valid
	return role.Finder{Noun: "recipe", Shipped: files}
}

// readRecipe also returns what it could read of a faulty one.
func readRecipe(e role.Entry) (r Recipe, source string, err error) {
	source, err = e.Read()
	if err != nil {
		return Recipe{}, "", err
	}
	r, err = parseRecipe(e.Origin, source)
	return r, source, err
}

// findRecipe takes a file, its name, or the name inside it.
func findRecipe(ws *workspace.Workspace, given string) (r Recipe, source string, err error) {
	e, notFound := recipes().Find(ws, given)
	if notFound == nil {
		return readRecipe(e)
	}

	for _, e := range recipes().All(ws.Repo, ws.Console) {
		r, source, err := readRecipe(e)
		if strings.EqualFold(r.Name, given) {
			return r, source, err
		}
	}
	return Recipe{}, "", notFound
}

// CheckFiles returns the first fault in the project's recipes and teams.
func CheckFiles(repo git.Repo, console *workspace.Console) error {
	recipeFiles := recipes().All(repo, console)
	teamFiles := role.Teams().All(repo, console)

	for _, e := range recipeFiles {
		if _, _, err := readRecipe(e); err != nil {
			return err
		}
	}
	for _, e := range teamFiles {
		if _, err := role.ReadTeam(e); err != nil {
			return err
		}
	}
	return nil
}

// Programs lists what a person is asked to trust: the commands of the project's recipes, of one more recipe if it is
// named, and of the missions that have not ended.
func Programs(ctx context.Context, ws *workspace.Workspace, also string) ([]config.Program, error) {
	var all []Recipe
	for _, e := range recipes().All(ws.Repo, ws.Console) {
		r, _, err := readRecipe(e)
		if err != nil {
			ws.Warn("%v", err)
			continue
		}
		all = append(all, r)
	}

	if also != "" {
		r, _, err := findRecipe(ws, also)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}

	inUse, err := recipesInUse(ctx, ws)
	return distinctPrograms(append(all, inUse...)), err
}

// recipesInUse returns the copies that unfinished missions keep.
func recipesInUse(ctx context.Context, ws *workspace.Workspace) ([]Recipe, error) {
	var all []Recipe
	err := ws.View(ctx, func(tx *store.Tx) error {
		missions, err := tx.Records(store.Of(record.Mission, record.Drafted, record.Running, record.Blocked))
		if err != nil {
			return err
		}

		for _, m := range missions {
			r, err := parseRecipe("", m.Get(record.Recipe))
			if err != nil {
				continue // then it cannot run either
			}
			all = append(all, r)
		}
		return nil
	})
	return all, err
}

func distinctPrograms(all []Recipe) []config.Program {
	var programs []config.Program
	seen := map[string]bool{}
	for _, r := range all {
		for _, p := range r.programs() {
			key := fmt.Sprintf("%q", p)
			if !seen[key] {
				seen[key] = true
				programs = append(programs, p)
			}
		}
	}
	return programs
}
