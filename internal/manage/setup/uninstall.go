package setup

import (
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

type uninstallInput struct {
	Harness []harness.Name `json:"harness" doc:"Default: all"`
	User    bool           `json:"user" doc:"From your own settings, instead of this repository's"`
}

// harnessFiles holds the files of every harness, either in the worktree or in the home folder.
type harnessFiles map[*harness.Harness]harness.Files

func uninstall(c *action.Call, in uninstallInput) (report, error) {
	if c.Repo.Root == "" && !in.User {
		return report{}, c.Unready
	}

	p, out, err := planUninstall(c.Workspace, in)
	if err != nil || c.DryRun {
		return out, err
	}
	if !in.User && len(in.Harness) == 0 { // from now on, deleting the records is no damage
		err := os.Remove(statedir.Of(c.Repo).InitMark())
		if err != nil && !fsx.Missing(err) {
			return report{}, err
		}
		if err := guard.RemoveCopies(c.Ctx, c.Repo); err != nil {
			c.Warn("the guards' copies of the tree could not be removed: %v", err)
		}
	}

	hasStateDir := c.Repo.Root != "" && fsx.Exists(statedir.Of(c.Repo).String())
	if !hasStateDir { // taking the lock would create it
		return out, p.write()
	}

	unlock, err := lockSettings(c.Ctx, c.Repo)
	if err != nil {
		return report{}, err
	}
	defer unlock()

	p, out, err = planUninstall(c.Workspace, in)
	if err != nil {
		return report{}, err
	}
	return out, p.write()
}

// planUninstall works out what uninstall will do, and writes nothing.
func planUninstall(ws *workspace.Workspace, in uninstallInput) (*plan, report, error) {
	leaving := harness.All()
	if len(in.Harness) > 0 {
		leaving = namedHarnesses(in.Harness)
	}
	user, err := allUserFiles()
	if err != nil {
		return nil, report{}, err
	}

	p := newPlan(ws)
	if in.User {
		p.uninstallForUser(leaving, user)
	} else {
		p.uninstallFromProject(leaving)
		p.releaseUserSettings(leaving, user)
	}
	p.restoreOriginals()

	out, err := p.report("uninstall")
	if err != nil {
		return nil, report{}, err
	}
	out.Files = slices.DeleteFunc(out.Files, func(f fileReport) bool { return f.Status == unchanged })
	if len(out.Files) == 0 {
		ws.Warn("there was nothing of Belay's to remove")
	}
	return p, out, nil
}

func allUserFiles() (harnessFiles, error) {
	all := harnessFiles{}
	for _, h := range harness.All() {
		files, err := userFiles(h)
		if err != nil {
			return nil, err
		}
		all[h] = files
	}
	return all, nil
}

func (p *plan) uninstallForUser(leaving []*harness.Harness, user harnessFiles) {
	for _, h := range leaving {
		p.removeAllUseMarks(h)
	}
	p.removeHarnesses(leaving, user)
}

func (p *plan) uninstallFromProject(leaving []*harness.Harness) {
	project := harnessFiles{}
	for _, h := range harness.All() {
		project[h] = projectFiles(p.repo, h)
	}
	p.removeHarnesses(leaving, project)

	for _, h := range leaving {
		if !otherWorktreeHasHooks(p.repo, h, project[h].Hooks) { // all worktrees share the one exclude file
			p.remove(gitExcludeFile(p.repo), hooksExclusion(h))
		}
	}

	stateDir := statedir.Of(p.repo).String()
	if fsx.Exists(stateDir) {
		p.advise("Your records stay, in %s, and so does .belay.", p.shown(stateDir))
	}
}

func otherWorktreeHasHooks(repo git.Repo, h *harness.Harness, ownFile string) bool {
	return slices.ContainsFunc(repo.Siblings(), func(other git.Repo) bool {
		name := h.In(other.Root).Hooks
		return name != ownFile && fileHas(name, h.Hooks()...)
	})
}

// releaseUserSettings takes Belay out of the settings in the home folder on which only this repository relied.
func (p *plan) releaseUserSettings(leaving []*harness.Harness, user harnessFiles) {
	var unused []*harness.Harness
	for _, h := range leaving {
		wasLast := p.removeOwnUseMark(h)
		if wasLast {
			unused = append(unused, h)
		} else if fileHas(user[h].Hooks, h.Hooks()...) {
			p.advise("%s still has Belay's hooks in %s. `belay uninstall --user` removes them.", h.Title, user[h].Hooks)
		}
	}
	p.removeHarnesses(unused, user)
}

// removeHarnesses removes some harnesses' parts, apart from what another one that stays also reads.
func (p *plan) removeHarnesses(leaving []*harness.Harness, all harnessFiles) {
	needed := stillNeeded(leaving, all)

	for _, h := range leaving {
		files := all[h]
		p.remove(files.SharedHooks, h.Hooks()...)
		p.remove(files.Hooks, h.Hooks()...)
		p.remove(files.Server, h.Server(files.Server))
		p.remove(files.EditorServer, h.Server(files.EditorServer))

		for _, name := range files.Instructions {
			if !needed[fsx.Resolve(name)] {
				p.remove(name, instructions)
			}
		}
		if files.Skills != "" && !needed[fsx.Resolve(files.Skills)] {
			p.removeSkills(files.Skills)
		}
	}
}

// stillNeeded returns the real names of the skill folders and instruction files of the harnesses that keep Belay.
func stillNeeded(leaving []*harness.Harness, all harnessFiles) map[string]bool {
	needed := map[string]bool{}
	for h, files := range all {
		if slices.Contains(leaving, h) {
			continue
		}
		if fileHas(files.Server, h.Server(files.Server)) || fileHas(files.Hooks, h.Hooks()...) {
			needed[fsx.Resolve(files.Skills)] = true
			needed[fsx.Resolve(instructionFile(files))] = true
		}
	}
	return needed
}

func (p *plan) removeSkills(dir string) {
	for _, s := range skills() {
		name, content := s.asSkill(dir)
		if fsx.Exists(name) && !fileHas(name, content) {
			p.console.Warn("%s stays, since it was edited", p.shown(name))
		}
		p.remove(name, content)
	}
}
