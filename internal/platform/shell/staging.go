package shell

import (
	"slices"
	"strings"
)

// Staging is what a `git add` or a `git commit` takes.
type Staging struct {
	Dir       string
	Pathspecs []string // absolute; it takes the worktree's version of their files
	Worktree  bool     // as if the root were among them
	Except    []string
	Untracked bool // also the files there that git does not track
	Index     bool // it commits what was staged before the line
}

// gitStaging notes what one of git's commands stages or commits.
func (s *scope) gitStaging(verb string, args []string) {
	switch verb {
	case "add", "stage":
		s.gitAdd(parseArguments(args, "chmod", "pathspec-from-file"))
	case "commit":
		s.gitCommit(args)
	case "reset", "restore", "stash":
		s.unstaged = true
	}
}

func (s *scope) gitAdd(a arguments) {
	takesNothingYet := a.has("n", "dry-run", "N", "intent-to-add", "refresh")
	if takesNothingYet || picksLines(a) {
		return
	}
	onlyTracked := a.has("u", "update", "renormalize")
	takesAll := len(a.operands) == 0 && (onlyTracked || a.has("A", "all"))
	s.stage(Staging{Worktree: takesAll, Untracked: !onlyTracked}, a.operands)
}

func (s *scope) gitCommit(args []string) {
	hasOwnValue := func(word string) bool { return hasAnyPrefix(word, "-u", "-S") && !strings.Contains(word, " ") }
	a := parseArguments(slices.DeleteFunc(slices.Clone(args), hasOwnValue),
		"m", "message", "F", "file", "C", "reuse-message", "c", "reedit-message", "t", "template",
		"author", "date", "cleanup", "fixup", "squash", "trailer", "pathspec-from-file")
	if a.has("dry-run", "short", "porcelain", "long", "h", "help") || picksLines(a) {
		return
	}

	onlyPaths := a.has("o", "only") || len(a.operands) > 0 && !a.has("i", "include")
	s.stage(Staging{Worktree: a.has("a", "all"), Index: !onlyPaths && !s.unstaged}, a.operands)
}

// picksLines reports whether what the command takes is chosen while it runs.
func picksLines(a arguments) bool { return a.has("p", "patch", "interactive", "pathspec-from-file") }

// stage notes a staging with those of its pathspecs that are known.
func (s *scope) stage(staging Staging, pathspecs []string) {
	if s.dir == "" {
		return
	}

	staging.Dir = s.dir
	exclusions := 0
	for _, pathspec := range pathspecs {
		excluded, isExclusion := cutAnyPrefix(pathspec, ":!", ":^", ":(exclude)")
		switch {
		case isExclusion:
			exclusions++
			staging.Except = append(staging.Except, s.absolute(excluded))
		case pathspec == ":/", pathspec == ":/.", pathspec == ":(top)":
			staging.Worktree = true
		case s.absolute(pathspec) != "":
			staging.Pathspecs = append(staging.Pathspecs, s.absolute(pathspec))
		}
	}
	if exclusions > 0 && exclusions == len(pathspecs) {
		staging.Pathspecs = []string{s.dir}
	}
	s.Stagings = append(s.Stagings, staging)
}

func cutAnyPrefix(word string, prefixes ...string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(word, prefix); found {
			return rest, true
		}
	}
	return word, false
}
