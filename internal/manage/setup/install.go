package setup

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// installHarnesses plans the settings of the harnesses that are named or detected, and returns their names.
func (p *plan) installHarnesses(ctx context.Context, in initInput) ([]string, error) {
	areNamed := len(in.Harness) > 0
	chosen := namedHarnesses(in.Harness)
	if !areNamed {
		chosen = detectedHarnesses(p.repo)
	}

	installed := []string{}
	for _, h := range chosen {
		user, err := userFiles(h)
		if err != nil {
			return nil, err
		}

		hasOnlyUserHooks := h.Project.Hooks == ""
		switch {
		case in.User:
			p.installForUser(h, user, everyRepository)
		case hasOnlyUserHooks && !areNamed:
			p.advise("%s has settings only in your home folder. `belay init --harness %s` edits them.", h.Title, h.Name)
			continue
		case hasOnlyUserHooks:
			p.installForUser(h, user, p.repo.CommonDir)
			p.installInProject(ctx, h, user, in.Shared)
		default:
			p.installInProject(ctx, h, user, in.Shared)
		}
		installed = append(installed, h.Name)
		p.advise("%s", h.Trust)
	}

	p.adviseFirstSteps(len(installed) > 0)
	return installed, nil
}

func (p *plan) adviseFirstSteps(hasHarness bool) {
	switch {
	case !hasHarness:
		p.advise("No harness is connected. Name yours, as in `belay init --harness claude,codex`.")
	case !isOnPath("belay"):
		p.console.Warn("belay is not on PATH, so no harness can start its server or its hooks")
	default:
		p.advise("`belay doctor` proves that it all works.")
	}
	p.advise("File work with `belay task add`. An agent begins with `belay start --next`.")
}

// installForUser plans a harness's settings in the home folder, with a mark for the owner that relies on them.
func (p *plan) installForUser(h *harness.Harness, user harness.Files, owner string) {
	p.installAllButHooks(h, user)
	p.add(user.Hooks, h.Hooks()...)
	p.addUseMark(h, owner)
}

func (p *plan) installInProject(ctx context.Context, h *harness.Harness, user harness.Files, shareHooks bool) {
	files := projectFiles(p.repo, h)
	p.installAllButHooks(h, files)

	switch {
	case h.Project.Hooks == "":
		// It reads no hooks from a repository.
	case shareHooks:
		p.installSharedHooks(h, files)
	default:
		p.installPrivateHooks(ctx, h, files, user)
	}
	p.advise("Commit the other files that `git status` shows, if your team uses Belay too. " +
		"Each clone runs `belay init` once.")
}

func (p *plan) installAllButHooks(h *harness.Harness, files harness.Files) {
	p.add(files.Server, h.Server(files.Server))
	p.add(files.EditorServer, h.Server(files.EditorServer))
	p.add(instructionFile(files), instructions)

	if files.Skills == "" {
		return
	}
	for _, s := range skills() {
		p.add(s.asSkill(files.Skills))
	}
}

// installSharedHooks puts the hooks into a file that is committed, and undoes what kept them private.
func (p *plan) installSharedHooks(h *harness.Harness, files harness.Files) {
	shared := sharedHooksFile(files)
	p.add(shared, h.Hooks()...)

	if shared != files.Hooks && fileHas(files.Hooks, h.Hooks()...) {
		p.remove(files.Hooks, h.Hooks()...)
	}
	if fileHas(gitExcludeFile(p.repo), hooksExclusion(h)) {
		p.remove(gitExcludeFile(p.repo), hooksExclusion(h))
	}
}

// installPrivateHooks keeps the hooks out of commits, where they would start a program on the machine of everyone who
// clones. Hooks that are installed already are brought up to date where they are.
func (p *plan) installPrivateHooks(ctx context.Context, h *harness.Harness, files, user harness.Files) {
	shared := sharedHooksFile(files)
	if fileHas(shared, h.Hooks()...) {
		p.add(shared, h.Hooks()...)
		return
	}
	if fileHas(user.Hooks, h.Hooks()...) {
		p.installUserHooks(h, user)
		return
	}

	linksOut := p.inWorktree(files.Hooks) && !p.inWorktree(fsx.Resolve(files.Hooks))
	if linksOut || p.repo.Tracks(ctx, h.Project.Hooks) {
		p.advise("Git tracks %s, or it links out of the worktree, so %s's hooks went into %s. "+
			"They are silent in other repositories. With --shared they go into a tracked file.",
			h.Project.Hooks, h.Title, user.Hooks)
		p.installUserHooks(h, user)
		return
	}

	p.add(files.Hooks, h.Hooks()...)
	isIgnored := len(p.repo.Ignored(ctx, []string{h.Project.Hooks})) > 0
	if !isIgnored {
		p.add(gitExcludeFile(p.repo), hooksExclusion(h))
	}
}

// installUserHooks puts the hooks into the home folder, for this repository's sake.
func (p *plan) installUserHooks(h *harness.Harness, user harness.Files) {
	p.add(user.Hooks, h.Hooks()...)
	p.addUseMark(h, p.repo.CommonDir)
}

// sharedHooksFile names the file for hooks that are committed. Most harnesses have only one file for hooks.
func sharedHooksFile(files harness.Files) string { return cmp.Or(files.SharedHooks, files.Hooks) }

func gitExcludeFile(repo git.Repo) string { return filepath.Join(repo.CommonDir, "info", "exclude") }

// hooksExclusion is the part of gitExcludeFile that hides a harness's hooks from git.
func hooksExclusion(h *harness.Harness) settings.Part {
	return settings.Block{Begin: "# Belay's hooks are in " + h.Project.Hooks, End: "/" + h.Project.Hooks}
}
