package commit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/share"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	turnWait = 30 * time.Minute // those ahead may have slow git hooks
	maxTries = 10
)

// attempt is one try to commit on top of the present HEAD.
type attempt struct {
	ws       *workspace.Workspace
	timeline timeline.Timeline
	in       input

	branch string
	claim  share.Claim
	share  share.Share
	draft  *git.Draft

	base    string // the parent, or the empty tree
	tree    string
	changes []git.Difference
}

func run(ctx context.Context, ws *workspace.Workspace, in input) (committed, error) {
	if err := checkMessage(in.Message); err != nil {
		return committed{}, err
	}
	if !ws.DryRun {
		unlock, err := takeTurn(ctx, ws.Repo)
		if err != nil {
			return committed{}, err
		}
		defer unlock()
	}

	// Plain git takes no turn, and so may get in first.
	for range maxTries {
		a := attempt{ws: ws, timeline: timeline.Of(ws.Repo, ws.Config), in: in, branch: ws.Repo.Branch()}
		out, err := a.run(ctx)
		if !errors.Is(err, git.ErrHeadMoved) {
			return out, err
		}
	}
	return committed{}, fault.New(fault.Locked, "others moved HEAD %d times while the commit was being made", maxTries).
		WithHint("Nothing was committed. Try again.")
}

func checkMessage(message string) error {
	var issues fault.Issues
	switch {
	case strings.TrimSpace(message) == "":
		issues.Add("message", "is empty")
	case strings.Contains(message, "\x00"):
		issues.Add("message", "holds a NUL byte, which git does not allow")
	case len(secret.Find(message)) > 0:
		issues.Add("message", "holds what looks like a credential")
		return issues.As(fault.Secret).WithHint("Nothing was committed. Leave it out of the message.")
	}
	return issues.Err()
}

// takeTurn keeps Belay's commits in a worktree apart. Only the holder of the turn takes git's lock on the index.
func takeTurn(ctx context.Context, repo git.Repo) (unlock func(), err error) {
	unlock, err = fsx.Lock(ctx, statedir.Of(repo).CommitLock(repo.Worktree), fsx.For(turnWait))
	if errors.Is(err, fsx.ErrBusy) {
		return nil, fault.New(fault.Locked, "other commits have been under way here for %s", turnWait).
			WithHint("Nothing was committed. Try again.")
	}
	if err != nil {
		return nil, err
	}
	freeIndex(repo)
	return unlock, nil
}

func (a *attempt) run(ctx context.Context) (committed, error) {
	if err := a.checkSettled(ctx); err != nil {
		return committed{}, err
	}
	if err := a.checkBranch(ctx); err != nil {
		return committed{}, err
	}
	if err := a.findShare(ctx); err != nil {
		return committed{}, err
	}

	var err error
	a.draft, err = a.ws.Repo.NewDraft(ctx, a.share.Head)
	if err != nil {
		return committed{}, err
	}
	defer a.draft.Close()

	if err := a.fillDraft(ctx); err != nil {
		return committed{}, err
	}
	if err := a.judge(ctx); err != nil {
		return committed{}, err
	}
	if a.ws.DryRun {
		return a.result(""), nil
	}
	return a.commit(ctx)
}

// checkSettled refuses while the next commit is git's to make.
func (a *attempt) checkSettled(ctx context.Context) error {
	isUnsettled, err := a.ws.Repo.IsUnsettled(ctx)
	if err != nil || !isUnsettled {
		return err
	}
	return fault.New(fault.Conflict, "a merge, a rebase, a pick or a revert is under way, or some file has a conflict").
		WithHint("Nothing was committed. `git status` says what is left. If you began it, finish it with git; " +
			"if not, wait for whoever did.")
}

// checkBranch refuses once if the caller has not heard that another switched the branch. Without hooks, its own switch
// could not be told from another's.
func (a *attempt) checkBranch(ctx context.Context) error {
	if !a.ws.Caller.Hooked {
		return nil
	}
	return a.timeline.With(ctx, func(rec *timeline.Recorder) error {
		switched, err := rec.TakeSwitch(ctx, timeline.AgentOf(a.ws.Caller))
		if err != nil || switched == "" {
			return err
		}
		return switchedError(switched)
	})
}

func switchedError(what string) error {
	return fault.New(fault.Stale, "%s", what).
		WithHint("Nothing was committed. If your work belongs there, repeat the command. If not, ask the user.")
}

// judge holds the draft against the checks, unless they have seen it so already.
func (a *attempt) judge(ctx context.Context) error {
	tree, err := a.draft.Tree(ctx)
	if err != nil || tree == a.tree {
		return err
	}
	a.tree = tree
	a.changes, err = a.ws.Repo.Diff(ctx, a.base, tree)
	if err != nil {
		return err
	}
	if len(a.changes) == 0 {
		return a.nothingToCommit()
	}

	findings, err := gate.JudgeTree(ctx, a.ws, a.base, tree)
	if err != nil || len(findings) == 0 {
		return err
	}
	return fault.Refuse(findings).WithHint("Nothing was committed. Put each finding right, then commit again.")
}

func (a *attempt) nothingToCommit() error {
	what := "none of your lines differ from HEAD"
	if len(a.in.Paths) > 0 {
		what += " in " + text.Some(a.in.Paths, 5)
	}

	hint := adviceOnUnknown(a.left())
	if hint == "" {
		hint = "`belay timeline` lists who changed what. Paths start at the worktree's root."
	}
	return fault.New(fault.NotFound, "there is nothing to commit: %s", what).WithHint("%s", hint)
}

// commit takes the draft through the user's hooks, and onto the branch.
func (a *attempt) commit(ctx context.Context) (committed, error) {
	hooks, err := a.draft.Hooks(ctx, a.needs())
	if err != nil {
		return committed{}, err
	}
	drafted := a.tree
	message, err := a.passHooks(ctx, hooks)
	if err != nil {
		return committed{}, err
	}
	byHooks, err := a.ws.Repo.Diff(ctx, drafted, a.tree)
	if err != nil {
		return committed{}, err
	}

	var parents []string
	if a.share.Head != "" {
		parents = []string{a.share.Head}
	}
	id, err := a.ws.Repo.CommitTreeAsUser(ctx, a.tree, a.ws.Caller.Name, message, parents...)
	if err != nil {
		return committed{}, err
	}
	if err := a.land(ctx, id, message); err != nil {
		return committed{}, err
	}

	if len(byHooks) > 0 {
		a.ws.Warn("a git hook changed %s in the commit. The tree is as it was; `git diff` shows how it differs",
			text.Some(pathsOf(byHooks), 10))
	}
	if err := hooks.AfterCommit(ctx); err != nil {
		a.ws.Warn("the commit is made, but %s", fault.From(hookRefusal(err)).Message)
	}
	return a.result(id), nil
}

// needs lists the ignored folders and files without which the project's own commands do not run.
func (a *attempt) needs() (needs []string) {
	for _, check := range a.ws.Config.Checks {
		needs = append(needs, check.Needs...)
	}
	return needs
}

// passHooks returns the commit's message. The checks also see what the hooks have added.
func (a *attempt) passHooks(ctx context.Context, hooks *git.Hooks) (string, error) {
	message, err := a.message(ctx)
	if err != nil {
		return "", err
	}
	message, err = hooks.BeforeCommit(ctx, message)
	if err != nil {
		return "", hookRefusal(err)
	}
	message, err = a.ws.Repo.CleanMessage(ctx, message)
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(message) == "" {
		return "", fault.New(fault.Refused, "the git hooks, or commit.cleanup, left nothing of the message").
			WithHint("Nothing was committed. Give another message.")
	}
	return message, a.judge(ctx)
}

// message returns the caller's, with trailers for the agents whose work it is and for the caller's tasks.
func (a *attempt) message(ctx context.Context) (string, error) {
	var authors, tasks []string
	for _, agent := range a.team() {
		if !agent.Person {
			authors = append(authors, agent.Name)
		}
	}

	err := a.ws.View(ctx, func(tx *store.Tx) (err error) {
		tasks, err = lease.HeldTasks(a.ws.Caller, tx)
		return err
	})
	if err != nil {
		return "", err
	}
	for _, task := range a.claim.Tasks { // one that it has just completed is no longer held
		if !slices.Contains(tasks, task) && a.hasWorkFor(task) {
			tasks = append(tasks, task)
		}
	}
	return a.ws.Repo.WithTrailers(ctx, a.in.Message, authors, tasks)
}

// hasWorkFor reports whether some of the lines were written while their author held a task.
func (a *attempt) hasWorkFor(task string) bool {
	isForTask := func(owner timeline.Author) bool { return slices.Contains(owner.Tasks, task) }
	return slices.ContainsFunc(a.share.Files, func(f share.File) bool {
		return slices.ContainsFunc(f.Owners, isForTask)
	})
}

// hookRefusal words a hook's failure, and passes on any other error.
func hookRefusal(err error) error {
	failure, isHooks := errors.AsType[*git.HookError](err)
	if !isHooks {
		return err
	}

	refusal := fault.Refuse([]fault.Finding{{
		Check:   failure.Hook,
		Message: failure.Error(),
		Output:  secret.Redact(text.Safe(string(failure.Outcome.Output))),
	}})
	if failure.Diff == "" {
		return refusal.WithHint("Nothing was committed. The hook saw HEAD with only your lines. " +
			"Put right what it found, then commit again.")
	}
	refusal.Diff = text.Clip(secret.Redact(failure.Diff), 6000)
	return refusal.WithHint("Nothing was committed. The hook made the edits in the diff to a copy of your work. " +
		"Make them in the tree, then commit again.")
}

func (a *attempt) result(id string) committed {
	out := committed{SHA: id, Branch: a.branch, Files: pathsOf(a.changes), Likely: []string{}, Left: a.left()}
	for _, f := range a.share.Files {
		if f.IsLikely() && f.Part == "" {
			out.Likely = append(out.Likely, f.Path)
		}
	}
	return out
}

// left lists the work that stays uncommitted. The caller's own in a submodule is among it.
func (a *attempt) left() []left {
	all := []left{}
	for _, f := range a.share.Left {
		if f.IsNewSetUp() {
			continue
		}
		l := newLeft(f.Path, f.Owners)
		l.mayBeOurs = f.Part == "" && slices.ContainsFunc(f.Owners, a.mayBeOurs)
		all = append(all, l)
	}
	for _, f := range a.share.Files {
		if f.Part != "" && f.IsWhole() {
			all = append(all, newLeft(f.Path, f.Owners))
		}
	}
	slices.SortFunc(all, func(x, y left) int { return strings.Compare(x.Path, y.Path) })
	return all
}

// mayBeOurs reports whether work is left only because its owner is not known. Hooks would have seen the caller's.
func (a *attempt) mayBeOurs(owner timeline.Author) bool {
	if owner.IsOutside() {
		return !a.ws.Caller.Hooked && !a.ws.Caller.Person
	}
	return owner.Concerns(a.claim.Agent) && !owner.IsLedBy(a.claim.Agent)
}

func newLeft(path string, owners []timeline.Author) left {
	l := left{Path: path, who: timeline.Who(owners)}
	for _, owner := range owners {
		if !slices.Contains(l.Owners, owner.Name()) {
			l.Owners = append(l.Owners, owner.Name())
		}
	}
	return l
}

func pathsOf(changes []git.Difference) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.To.Path
	}
	return paths
}
