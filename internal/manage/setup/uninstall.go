package setup

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

type uninstallInput struct {
	Harness []harness.Name `json:"harness" doc:"Default: all"`
	User    bool           `json:"user" doc:"From your own settings, instead of this repository's"`
}

func uninstall(c *action.Call, in uninstallInput) (out report, err error) {
	if c.Repo.Root == "" && !in.User {
		return out, c.Unready
	}
	going := named(in.Harness)
	if len(in.Harness) == 0 {
		going = harness.All()
	}
	var p *plan
	err = alone(c.Ctx, c.Workspace, false, func() error {
		p = &plan{c: c}
		if err := p.uninstall(going, in.User); err != nil {
			return err
		}
		p.restoreOriginals()
		out, err = p.report("uninstall")
		if out.Files = slices.DeleteFunc(out.Files, func(f *file) bool { return f.Status == unchanged }); len(out.Files) == 0 && err == nil {
			c.Warn("there was nothing of Belay's to remove")
		}
		return err
	}, func() error { return p.write() })
	return out, err
}

func (p *plan) uninstall(going []*harness.Harness, fromUser bool) error {
	user := map[*harness.Harness]harness.Files{}
	for _, h := range harness.All() {
		files, err := userFiles(h)
		if user[h] = files; err != nil {
			return err
		}
	}
	if !fromUser {
		p.strip(going, func(h *harness.Harness) harness.Files { return projectFiles(p.c.Repo, h) })
		for _, h := range going {
			// All worktrees share the one list.
			if !slices.ContainsFunc(p.c.Repo.Siblings(), func(other git.Repo) bool {
				hooks := h.In(other.Root).Hooks
				return hooks != projectFiles(p.c.Repo, h).Hooks && has(hooks, h.Hooks()...)
			}) {
				p.remove(p.excludes(), exclusion(h.Project.Hooks))
			}
		}
		if exists(statedir.Of(p.c.Repo).String()) {
			p.then("Your records stay, in %s, and so does .belay.", p.shown(statedir.Of(p.c.Repo).String()))
		}
	}
	going = slices.DeleteFunc(slices.Clone(going), func(h *harness.Harness) bool {
		isLast := p.dropUse(h, fromUser)
		if !isLast && has(user[h].Hooks, h.Hooks()...) {
			p.then("%s still has Belay's hooks in %s. `belay uninstall --user` removes them.", h.Title, user[h].Hooks)
		}
		return !isLast
	})
	p.strip(going, func(h *harness.Harness) harness.Files { return user[h] })
	return nil
}

// dropUse ends this repository's use of a harness's settings in the home folder,
// or all uses. It reports whether that was the last.
func (p *plan) dropUse(h *harness.Harness, all bool) bool {
	marks, _ := os.ReadDir(uses(h)) // usually there are none
	dropped := 0
	for _, mark := range marks {
		if name := filepath.Join(uses(h), mark.Name()); all || name == useMark(h, p.c.Repo.CommonDir) {
			dropped++
			p.edit(name, func(f *file) ([]byte, error) {
				f.unlisted = true
				return nil, nil
			})
		}
	}
	return all || dropped > 0 && dropped == len(marks)
}

// strip removes some harnesses' parts, apart from what another one that stays also reads.
func (p *plan) strip(going []*harness.Harness, filesOf func(*harness.Harness) harness.Files) {
	var needed []string
	for _, h := range harness.All() {
		files := filesOf(h)
		if !slices.Contains(going, h) && (has(files.Server, h.Server(files.Server)) || has(files.Hooks, h.Hooks()...)) {
			needed = append(needed, fsx.Resolve(files.Skills), fsx.Resolve(instructionFile(files)))
		}
	}
	for _, h := range going {
		files := filesOf(h)
		p.remove(files.SharedHooks, h.Hooks()...)
		p.remove(files.Hooks, h.Hooks()...)
		p.remove(files.Server, h.Server(files.Server))
		for _, name := range files.Instructions {
			if !slices.Contains(needed, fsx.Resolve(name)) {
				p.remove(name, instructions)
			}
		}
		for _, s := range skills() {
			if files.Skills != "" && !slices.Contains(needed, fsx.Resolve(files.Skills)) {
				name, part := s.file(files.Skills)
				if exists(name) && !has(name, part) {
					p.c.Warn("%s stays, since it was edited", p.shown(name))
				}
				p.remove(name, part)
			}
		}
	}
}
