package capture

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	commitsRead = 500

	maxReverts      = 5
	maxRevertPaths  = 5
	maxFragileFiles = 5
	minFixes        = 3  // that make a file fragile
	maxFixPaths     = 10 // a fix of more files blames none of them

	// A style of naming commits is taken for a habit if enough commits have it.
	minStyleCommits = 10
	minStylePercent = 80
)

// fromHistory suggests notes on what was tried and reverted, on the files that keep needing fixes, and on how commits
// are named. The files are those that exist now, sorted.
func fromHistory(commits []git.Commit, files []string) []suggestion {
	commits = ownCommits(commits, files)
	return slices.Concat(revertedAttempts(commits), fragileFiles(commits), commitStyle(commits))
}

// ownCommits returns the commits that changed the project's own files, each with only those paths that still exist.
func ownCommits(commits []git.Commit, files []string) []git.Commit {
	isOwn := func(file string) bool { return !isForeign(file) }
	isGone := func(file string) bool {
		_, found := slices.BinarySearch(files, file)
		return !found
	}

	var own []git.Commit
	for _, commit := range commits {
		if slices.ContainsFunc(commit.Paths, isOwn) {
			commit.Paths = slices.DeleteFunc(slices.Clone(commit.Paths), isGone)
			own = append(own, commit)
		}
	}
	return own
}

func revertedAttempts(commits []git.Commit) []suggestion {
	var notes []suggestion
	for _, commit := range commits {
		attempt, isRevert := strings.CutPrefix(commit.Subject, `Revert "`)
		if !isRevert || strings.HasPrefix(attempt, "Revert") { // reverting a revert brings the attempt back
			continue
		}

		title := text.Clip(`This was tried and reverted: "`+attempt, record.TitleLength)
		body := "`git show " + commit.ID + "` may say why."
		paths := commit.Paths[:min(len(commit.Paths), maxRevertPaths)]
		notes = append(notes, suggest(record.Trap, title, body, "commit "+commit.ID, "medium", paths...))
		if len(notes) == maxReverts {
			break
		}
	}
	return notes
}

func fragileFiles(commits []git.Commit) []suggestion {
	fixSubject := regexp.MustCompile(`(?i)^(bug|hot)?fix`)
	fixes := map[string]int{}
	for _, commit := range commits {
		if !fixSubject.MatchString(commit.Subject) || len(commit.Paths) > maxFixPaths {
			continue
		}
		for _, file := range commit.Paths {
			fixes[file]++
		}
	}

	mostFixedFirst := slices.SortedFunc(maps.Keys(fixes), func(a, b string) int {
		return cmp.Or(fixes[b]-fixes[a], strings.Compare(a, b))
	})

	var notes []suggestion
	for _, file := range mostFixedFirst {
		if fixes[file] < minFixes || len(notes) == maxFragileFiles {
			break
		}
		title := file + " has needed repeated fixes, so test changes to it well"
		notes = append(notes, suggest(record.Trap, title, "", fmt.Sprintf("%d commits", fixes[file]), "low", file))
	}
	return notes
}

// commitStyle suggests one note if the commits follow Conventional Commits, and otherwise none.
func commitStyle(commits []git.Commit) []suggestion {
	conventional := regexp.MustCompile(`^(feat|fix|docs|chore|refactor|test|build|ci|perf|style)(\([^)]*\))?!?: `)
	following := 0
	for _, commit := range commits {
		if conventional.MatchString(commit.Subject) {
			following++
		}
	}
	if len(commits) < minStyleCommits || 100*following < minStylePercent*len(commits) {
		return nil
	}

	const title = `Name commits in the Conventional Commits style, like "fix(parser): …"`
	return []suggestion{suggest(record.Instruction, title, "", fmt.Sprintf("%d commits", following), "medium")}
}
