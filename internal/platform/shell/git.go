package shell

import (
	"os"
	"slices"
	"strings"
)

// harmlessGit are git's commands that leave the worktree's files, HEAD, the index and the stash alone.
const harmlessGit wordList = " blame cat-file config describe diff fetch grep log ls-files ls-tree merge-base remote " +
	"rev-list rev-parse shortlog show status tag "

// git follows the words after "git". It runs in a subshell, since -C changes its folder.
func (s *scope) git(words []string, stdin *string) {
	for len(words) > 1 && strings.HasPrefix(words[0], "-") {
		option := words[0]
		switch {
		case hasAnyPrefix(option, "--git-dir", "--work-tree"):
			s.opaque(append([]string{"git"}, words...), stdin)
			return
		case option == "-C":
			s.dir = s.absolute(words[1])
			words = words[2:]
		case option == "-c":
			words = words[2:]
		default:
			words = words[1:]
		}
	}

	if len(words) > 0 {
		s.gitCommand(words[0], words[1:], stdin)
	}
}

func (s *scope) gitCommand(verb string, args []string, stdin *string) {
	a := parseArguments(args, "m", "message", "b", "B", "s", "source", "e", "exclude")
	if gitOnlyReads(verb, a) {
		return
	}

	s.GitDirs = append(s.GitDirs, s.dir)
	s.gitRefs(verb, a)
	s.gitStaging(verb, args)
	switch verb {
	case "add", "branch": // no file changes
	case "reset":
		if a.has("hard") {
			s.discardAll()
		}
	case "checkout":
		s.gitCheckout(a)
	case "switch":
		if forcesCheckout(a) {
			s.discardAll()
		}
	case "restore":
		s.gitRestore(a)
	case "stash":
		s.gitStash(a)
	case "clean":
		s.gitClean(args, a)
	case "rm":
		s.gitRemove(a)
	case "mv":
		s.copyOrMove("mv", a)
	case "worktree":
		s.gitWorktree(a)
	case "apply":
		s.gitApply(a, stdin)
	default: // the files that it names, or that a message does, are not those that it writes
		s.opaque([]string{"git", verb}, nil)
	}
}

func gitOnlyReads(verb string, a arguments) bool {
	switch verb {
	case "stash", "worktree":
		return len(a.operands) > 0 && (a.operands[0] == "list" || a.operands[0] == "show")
	case "branch":
		return !a.has("d", "D", "delete", "m", "M", "move", "f", "force")
	case "clean", "rm":
		return a.has("n", "dry-run")
	case "grep":
		return !a.mayHave("output", "O", "open-files-in-pager")
	default:
		return harmlessGit.has(verb) && !a.mayHave("output")
	}
}

func (s *scope) discardAll() { s.add(".", Effect{Op: Discard, Worktree: true, Tracked: true}) }

// discard notes a Discard for each pathspec. One with magic, such as ":/", is taken to mean the whole worktree.
func (s *scope) discard(pathspecs []string, e Effect) {
	for _, path := range pathspecs {
		e.Worktree = strings.HasPrefix(path, ":")
		if e.Worktree {
			path = "."
		}
		s.add(path, e)
	}
}

func forcesCheckout(a arguments) bool { return a.has("f", "force", "discard-changes") }

func (s *scope) gitCheckout(a arguments) {
	paths := a.operands[a.beforeDashes:] // without "--" these may hold a branch, whose name matches no file
	if !a.has("p", "patch", "ours", "theirs") {
		fromCommit := s.checksOutFromCommit(a)
		s.discard(paths, Effect{Op: Discard, Tracked: true, FromIndex: !fromCommit})
		if fromCommit {
			s.editExistingFiles(paths)
		}
	}

	namesPaths := a.hasDashes || slices.ContainsFunc(paths, s.isPathspec)
	if forcesCheckout(a) && !namesPaths {
		s.discardAll()
	}
}

// checksOutFromCommit reports whether a commit's name comes before the paths.
func (s *scope) checksOutFromCommit(a arguments) bool {
	if a.hasDashes {
		return a.beforeDashes > 0
	}
	return len(a.operands) > 1 && !s.isPathspec(a.operands[0])
}

// isPathspec tells a pathspec from a branch.
func (s *scope) isPathspec(word string) bool {
	return s.exists(word) || strings.HasPrefix(word, ":/") || strings.Contains(word, "*")
}

func (s *scope) gitRestore(a arguments) {
	restoresIndex := a.has("S", "staged")
	if restoresIndex && !a.has("W", "worktree") {
		return
	}

	fromCommit := a.has("s", "source")
	s.discard(a.operands, Effect{Op: Discard, Tracked: true, FromIndex: !fromCommit && !restoresIndex})
	if fromCommit {
		s.editExistingFiles(a.operands)
	}
}

// editExistingFiles is for files that are restored from another commit, which also changes those without any
// uncommitted work.
func (s *scope) editExistingFiles(paths []string) {
	for _, path := range paths {
		info, err := os.Lstat(s.absolute(path))
		if err == nil && !info.IsDir() {
			s.add(path, Effect{Op: Edit})
		}
	}
}

func (s *scope) gitClean(args []string, a arguments) {
	if a.has("e", "exclude", "i", "interactive") { // what it spares cannot be told
		s.opaque([]string{"git", "clean"}, nil)
		return
	}

	pathspecs := a.operands
	if len(pathspecs) == 0 {
		pathspecs = []string{"."}
	}
	s.discard(pathspecs, Effect{
		Op:        Discard,
		Untracked: !a.has("X"),
		Ignored:   a.has("x", "X"),
		Forced:    countForce(args) > 1, // the second takes nested repositories too
	})
}

// countForce counts how often a command is given -f.
func countForce(args []string) int {
	count := 0
	for _, word := range args {
		isLetters := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
		switch {
		case word == "--force":
			count++
		case isLetters:
			count += strings.Count(word, "f")
		}
	}
	return count
}

func (s *scope) gitRemove(a arguments) {
	if a.has("cached") {
		return
	}

	for _, path := range a.operands {
		if strings.Contains(path, "*") { // git expands it
			s.add(path, Effect{Op: Discard, Tracked: true})
		} else {
			s.add(path, Effect{Op: Delete})
		}
	}
}

func (s *scope) gitStash(a arguments) {
	verb := "push"
	operands := a.operands
	startsWithPaths := a.hasDashes && a.beforeDashes == 0
	if len(operands) > 0 && !startsWithPaths {
		verb = operands[0]
		operands = operands[1:]
	}

	switch verb {
	case "push":
		s.stashAway(operands, a)
	case "save": // its operands are a message
		s.stashAway(nil, a)
	case "pop":
		s.add(".", Effect{Op: PopStash, Source: stashEntry(operands)})
	case "drop":
		s.add(".", Effect{Op: DropStash, Source: stashEntry(operands)})
	case "clear":
		s.add(".", Effect{Op: DropStash})
	}
}

func (s *scope) stashAway(pathspecs []string, a arguments) {
	if len(pathspecs) == 0 {
		pathspecs = []string{":/"}
	}
	s.discard(pathspecs, Effect{
		Op:        Discard,
		Stashes:   true,
		Tracked:   true,
		Untracked: a.has("u", "include-untracked", "a", "all"),
		Ignored:   a.has("a", "all"),
	})
}

func stashEntry(operands []string) string {
	if len(operands) == 0 {
		return "stash@{0}"
	}
	return operands[len(operands)-1]
}

func (s *scope) gitWorktree(a arguments) {
	if len(a.operands) < 2 {
		return
	}

	verb := a.operands[0]
	worktree := a.operands[1]
	switch {
	case verb == "add":
		s.madeFolder = true
		s.add(worktree, Effect{Op: AddWorktree})
	case verb == "remove" && worktree != unknown:
		s.add(".", Effect{Op: RemoveWorktree, Source: worktree, Forced: a.has("f", "force")})
	default:
		s.opaque(append([]string{"git", "worktree"}, a.operands...), nil)
	}
}

func (s *scope) gitApply(a arguments, stdin *string) {
	patchIsKnown := len(a.operands) == 0 && stdin != nil
	appliesAsWritten := !a.has("check", "stat", "cached", "R", "reverse")
	if patchIsKnown && appliesAsWritten {
		s.patch(a, stdin)
	}
	s.opaque([]string{"git", "apply"}, nil)
}
