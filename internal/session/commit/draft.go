package commit

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/share"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

// findShare works out which lines are to be committed.
func (a *attempt) findShare(ctx context.Context) error {
	pending, err := a.timeline.Pending(ctx)
	if err != nil {
		return err
	}
	with, err := agentsNamed(a.in.With, pending)
	if err != nil {
		return err
	}

	err = a.ws.View(ctx, func(tx *store.Tx) (err error) {
		a.claim, err = share.ClaimOf(a.ws.Caller, tx)
		return err
	})
	if err != nil {
		return err
	}

	a.claim.With, a.claim.Paths = with, a.in.Paths
	a.share, err = share.In(ctx, a.timeline, pending, a.claim)
	if err != nil {
		return err
	}
	a.share.Tangled = slices.DeleteFunc(a.share.Tangled, func(f share.Left) bool { return f.Part != "" })
	if tangled := a.share.CheckParted(); tangled != nil {
		return tangled.WithHint("Nothing was committed. Name only other paths, or wait until they have committed. " +
			"If they agree, `--with NAME` takes an agent's lines along, and naming the file takes a person's.")
	}

	a.base = a.share.Head
	if a.base == "" {
		a.base, err = a.ws.Repo.EmptyTree(ctx)
	}
	return err
}

// agentsNamed finds agents among those that have uncommitted work.
func agentsNamed(names []string, pending timeline.Pending) (found []timeline.Agent, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	writers := map[string]timeline.Agent{}
	for _, f := range pending.Files {
		for _, writer := range slices.Concat(f.Writers(), f.Removers()) {
			for _, agent := range writer.Agents {
				writers[agent.ID] = agent
			}
		}
	}

	for _, name := range names {
		before := len(found)
		for _, agent := range writers {
			if agent.Name == name || agent.ID == name {
				found = append(found, agent)
			}
		}
		if len(found) == before {
			return nil, fault.New(fault.NotFound, "no agent named %s has uncommitted work here", name).
				WithHint("With `--dry-run` and without `--with`, the command says whose work it would leave.")
		}
	}
	return found, nil
}

func (a *attempt) team() []timeline.Agent {
	return append([]timeline.Agent{a.claim.Agent}, a.claim.With...)
}

// covers reports whether a file is among the paths that the caller gave, if it gave any.
func (a *attempt) covers(path string) bool {
	return len(a.in.Paths) == 0 ||
		slices.ContainsFunc(a.in.Paths, func(pattern string) bool { return glob.Covers(pattern, path) })
}

// fillDraft puts the share into the draft, with the manifests and the submodules that go with it.
func (a *attempt) fillDraft(ctx context.Context) error {
	var own []share.File
	for _, f := range a.share.Files {
		if f.Part == "" {
			own = append(own, f)
			continue
		}
		a.ws.Warn("%s is a repository of its own, so your work in it is left; commit that there, with git", f.Part)
	}
	if err := a.addFiles(ctx, own); err != nil {
		return err
	}
	if err := a.addManifests(ctx, own); err != nil {
		return err
	}
	return a.addSubmodules(ctx, own)
}

// addFiles lets git read the files that are taken whole, which is much quicker than handing it each. Any that has been
// edited since the look is then put right, like those that are parted.
func (a *attempt) addFiles(ctx context.Context, files []share.File) error {
	var whole []string
	for _, f := range files {
		if f.IsWhole() && f.Version.Exists() {
			whole = append(whole, f.Path)
		}
	}
	if err := a.draft.Add(ctx, whole); err != nil {
		return err
	}

	disk := tree.At(a.ws.Repo.Root)
	var entries []git.Entry
	for _, f := range files {
		if f.IsWhole() && f.Version.Exists() && isUnchanged(disk, f.File) {
			continue
		}
		entry, err := a.store(ctx, f)
		if err != nil {
			return err
		}
		entries = append(entries, entry)
	}
	return a.draft.Put(ctx, entries)
}

// isUnchanged is also true of a file without a copy, since the worktree's is the only version of it.
func isUnchanged(disk *tree.Tree, f timeline.File) bool {
	if f.Version.Unkept {
		return true
	}
	now, err := disk.Observe(f.Path)
	return err == nil && now.SHA256 == f.Version.Sum
}

// store gives git a file as the share has it.
func (a *attempt) store(ctx context.Context, f share.File) (entry git.Entry, err error) {
	version, err := a.share.Read(ctx, f)
	if err != nil {
		return git.Entry{}, err
	}

	entry = git.Entry{Path: f.Path, Mode: tree.GitMode(version.Image)}
	switch entry.Mode {
	case "":
	case git.Symlink:
		entry.ID, err = a.ws.Repo.Store(ctx, version.Data)
	default:
		entry.ID, err = a.ws.Repo.StoreFiltered(ctx, git.Entry{Path: f.Path, ID: f.Base.Git}, version.Data)
	}
	return entry, err
}

// addManifests adds the new manifests of the team's changes. The timeline passes over those files.
func (a *attempt) addManifests(ctx context.Context, files []share.File) error {
	paths, err := a.newManifests(ctx)
	if err != nil || len(paths) == 0 {
		return err
	}

	isAuthor := map[string]bool{}
	isTaken := map[string]bool{}
	for _, agent := range a.team() {
		isAuthor[agent.Name] = true
	}
	for _, f := range files {
		isTaken[f.Path] = true
		for _, owner := range f.Owners {
			if agent, isKnown := owner.One(); isKnown { // it may be a subagent
				isAuthor[agent.Name] = true
			}
		}
	}

	disk := tree.At(a.ws.Repo.Root)
	var own []string
	for _, path := range paths {
		file, err := disk.Observe(path)
		if err != nil {
			return err
		}
		statement, err := manifest.Parse(file.Data)
		if err != nil { // it is nobody's
			continue
		}
		goesAlong := slices.ContainsFunc(statement.Subject, func(s manifest.Subject) bool { return isTaken[s.Name] })
		if isAuthor[statement.Predicate.Agent.Name] && (goesAlong || a.covers(path)) {
			own = append(own, path)
		}
	}
	return a.draft.Add(ctx, own)
}

func (a *attempt) newManifests(ctx context.Context) ([]string, error) {
	paths, err := a.ws.Repo.Files(ctx, manifest.Dir)
	if err != nil {
		return nil, err
	}
	inHead, err := a.ws.Repo.EntriesAt(ctx, a.share.Head, paths)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(paths, func(path string) bool { return inHead[path].Mode != "" }), nil
}

// addSubmodules records the submodules that the team has added, removed or moved on.
func (a *attempt) addSubmodules(ctx context.Context, files []share.File) error {
	const list = ".gitmodules"
	takesList := slices.ContainsFunc(files, func(f share.File) bool { return f.Path == list && f.IsWhole() })
	hasList, err := tree.At(a.ws.Repo.Root).Has(list)
	if err != nil || !hasList && !takesList {
		return err
	}

	var entries []git.Entry
	if takesList {
		entries, err = a.addedOrRemovedSubmodules(ctx)
		if err != nil {
			return err
		}
	}

	inBase, err := a.ws.Repo.Tree(ctx, a.base, ".")
	if err != nil {
		return err
	}
	for _, entry := range inBase {
		if entry.Mode != git.Submodule || !a.covers(entry.Path) {
			continue
		}
		entry.ID, err = a.submoduleCommit(ctx, entry)
		if err != nil {
			return err
		}
		entries = slices.Insert(entries, 0, entry) // a removal comes later, and so counts
	}
	return a.draft.Put(ctx, entries)
}

func (a *attempt) addedOrRemovedSubmodules(ctx context.Context) (entries []git.Entry, err error) {
	staged, err := a.ws.Repo.Staged(ctx, a.base)
	for _, d := range staged {
		if (d.From.Mode == git.Submodule) != (d.To.Mode == git.Submodule) {
			entries = append(entries, d.To)
		}
	}
	return entries, err
}

// submoduleCommit returns the submodule's HEAD if the team made that, or the caller names the submodule.
func (a *attempt) submoduleCommit(ctx context.Context, recorded git.Entry) (string, error) {
	submodule, isCheckedOut := a.ws.Repo.Submodule(recorded.Path)
	if !isCheckedOut {
		return recorded.ID, nil
	}
	head, err := submodule.Commit(ctx, "HEAD")
	if err != nil || head == recorded.ID {
		return recorded.ID, ctx.Err()
	}
	known, err := a.timeline.Commits(ctx, head)
	if err != nil {
		return "", err
	}

	isOurs := slices.ContainsFunc(known[head].Authors, func(author timeline.Author) bool {
		return author.IsAmong(a.team())
	})
	if isOurs || slices.Contains(a.in.Paths, recorded.Path) {
		return head, nil
	}
	a.ws.Warn("the submodule %s is at another commit, which is left; name its path to take it",
		text.Clip(recorded.Path, 200))
	return recorded.ID, nil
}
