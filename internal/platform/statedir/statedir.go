// Package statedir names what Belay keeps in .git/belay. All worktrees of a repository share that folder, and
// `git clean` and `git stash` leave it alone.
//
// The names are part of the stored format: a later release must find what an earlier one wrote.
package statedir

import (
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Dir is a repository's .git/belay.
type Dir string

// Of returns the repository's folder, which need not exist.
func Of(repo git.Repo) Dir {
	return Dir(filepath.Join(repo.CommonDir, "belay"))
}

// String returns the folder's path.
func (d Dir) String() string { return string(d) }

// GitDir returns git's own folder, which holds this one.
func (d Dir) GitDir() string { return filepath.Dir(string(d)) }

func (d Dir) join(parts ...string) string {
	return filepath.Join(string(d), filepath.Join(parts...))
}

// Store is the folder of the repository's own project.
func (d Dir) Store() Store { return Store(d) }

// Timeline is the folder of the steps and of the copies of files.
func (d Dir) Timeline() Timeline { return Timeline(d.join("timeline")) }

// Journals holds a folder for each change that is under way.
func (d Dir) Journals() string { return d.join("journal") }

// Journal is the folder of one change that is under way.
func (d Dir) Journal(change, worktree string) string { return d.join("journal", change+"@"+worktree) }

// ParseJournal takes apart the name of a folder in Journals.
func ParseJournal(name string) (change, worktree string, isOpen bool) { return strings.Cut(name, "@") }

const closedSuffix = ".closed"

// ClosedJournal is a journal's folder from the instant that it is closed until it is removed.
func (d Dir) ClosedJournal(change string) string { return d.join("journal", change+closedSuffix) }

// IsClosedJournal reports whether a folder in Journals is one of those.
func IsClosedJournal(name string) bool { return strings.HasSuffix(name, closedSuffix) }

// Previews holds a worktree's changes that a dry run has shown.
func (d Dir) Previews(worktree string) string { return d.join("previews", worktree) }

// Begun holds a worktree's changes that are being sent in pieces.
func (d Dir) Begun(worktree string) string { return d.join("begun", worktree) }

// Evidence holds the output of guards.
func (d Dir) Evidence() string { return d.join("evidence") }

// GuardOutput is the file with the output that has a given hash.
func (d Dir) GuardOutput(sum string) string { return d.join("evidence", filepath.Base(sum)+".log") }

// Format1Images holds the copies of files that format 1 kept for rollback.
func (d Dir) Format1Images() string { return d.join("images") }

// Format1Pack is the file in which format 1 kept the versions of a completed change.
func (d Dir) Format1Pack(change string) string { return d.join("images", filepath.Base(change)+".zip") }

// Format1Bases holds the copies of files that format 1 kept as the bases of merges.
func (d Dir) Format1Bases() string { return d.join("bases") }

// Runs holds a folder for each assignment.
func (d Dir) Runs() string { return d.join("runs") }

// Run is the folder of one assignment.
func (d Dir) Run(assignment string) Run { return Run(d.join("runs", filepath.Base(assignment))) }

// Pauses is the file with the kinds of worker that are at their usage limit.
func (d Dir) Pauses() string { return d.join("pauses.json") }

// DetachedInput is the file with the input of a command that goes on in the background.
func (d Dir) DetachedInput(id string) string { return d.join("runs", id+".json") }

// Worktrees holds the tasks' worktrees, if the repository is bare.
func (d Dir) Worktrees() string { return d.join("worktrees") }

// StartMark is the file that exists from an agent's `start` in a worktree to its `finish`.
func (d Dir) StartMark(agent, worktree string) string { return d.join("started", agent+"@"+worktree) }

// Switched is the file that names the project to which an agent has switched.
func (d Dir) Switched(agent string) string { return d.join("switched", agent) }

// KnownLeases is the file with a server's leases as they were last seen.
func (d Dir) KnownLeases() string { return d.join("leases.json") }

// Tokens holds a file for each token that the HTTP server accepts.
func (d Dir) Tokens() string { return d.join("tokens") }

// Token is the file of the token that has a given hash.
func (d Dir) Token(sum string) string { return d.join("tokens", sum+".json") }

// Webhooks holds a file for each webhook.
func (d Dir) Webhooks() string { return d.join("webhooks") }

// Webhook is the file with a webhook's settings and its place in the log.
func (d Dir) Webhook(name string) string { return d.join("webhooks", webhookFile(name)) }

func webhookFile(name string) string { return strings.ToLower(filepath.Base(name)) + ".json" }

// Originals holds the worktree's settings as they were before `init`.
func (d Dir) Originals() string { return d.join("originals") }

// Denials is the log of the writes that were denied.
func (d Dir) Denials() Log { return Log(d.join("denials.log")) }

// HookFailures is the log of the hooks that failed. It is no table, since the store may be what failed.
func (d Dir) HookFailures() Log { return Log(d.join("hook-failures.log")) }

// CodeMap is a worktree's index of symbols. It is a cache, and the number in its name is its format.
func (d Dir) CodeMap(worktree string) string { return d.join("code", worktree+".1.db") }

// PolicyCache is the file with the checks that a worktree's HEAD commits. It is a cache.
func (d Dir) PolicyCache(worktree string) string { return d.join("policy@" + worktree) }

// ConfigCache is the file with the committed config, for a sparse checkout that leaves it out. It is a cache.
func (d Dir) ConfigCache(worktree string) string { return d.join("config@" + worktree) }

// RenamesCache is the file with the renames that git has found in a worktree. It is a cache.
func (d Dir) RenamesCache(worktree string) string { return d.join("renames@" + worktree) }

// Watcher is the folder in which looks meet a worktree's watcher. It is a cache.
func (d Dir) Watcher(worktree string) string { return d.join("watcher@" + worktree) }

// PruneMark is the file whose time is that of the last pruning.
func (d Dir) PruneMark() string { return d.join("pruned") }
