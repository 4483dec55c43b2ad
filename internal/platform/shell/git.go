package shell

import (
	"os"
	"slices"
	"strings"
)

// harmlessGit are git's commands that leave the worktree's files, HEAD, the index and the stash alone.
const harmlessGit = " blame cat-file config describe diff fetch grep log ls-files ls-tree merge-base remote rev-list " +
	"rev-parse shortlog show status tag "

func (s *scope) git(words []string, stdin *string) {
	for ; len(words) > 1 && strings.HasPrefix(words[0], "-"); words = words[1:] {
		if hasAnyPrefix(words[0], "--git-dir", "--work-tree") {
			s.opaque(append([]string{"git"}, words...), stdin)
			return
		}
		if words[0] == "-C" {
			s.dir = s.absolute(words[1])
		}
		if words[0] == "-C" || words[0] == "-c" {
			words = words[1:]
		}
	}
	if len(words) == 0 {
		return
	}
	verb := words[0]
	a := split(words[1:], "m", "message", "b", "B", "s", "source", "e", "exclude")
	if onlyReads(verb, a) {
		return
	}

	s.GitDirs = append(s.GitDirs, s.dir)
	switch verb {
	case "add": // only the index changes
	case "branch":
		s.DeletesBranch = true
	case "reset":
		if a.has("hard") {
			s.discardAll()
		}
	case "checkout", "switch":
		s.checkout(verb, a)
	case "restore":
		if !a.has("S", "staged") || a.has("W", "worktree") {
			s.restore(a.operands, a.has("s", "source"), !a.has("s", "source", "S", "staged"))
		}
	case "stash":
		s.stash(a)
	case "clean":
		s.clean(words[1:], a)
	case "rm":
		s.remove(a)
	case "mv":
		s.transfer("mv", a)
	case "worktree":
		s.worktree(a)
	case "apply":
		if len(a.operands) == 0 && stdin != nil && !a.has("check", "stat", "cached", "R", "reverse") {
			s.patch(a, stdin)
		}
		s.opaque([]string{"git", verb}, nil)
	default: // the files that it names, or that a message does, are not those that it writes
		s.opaque([]string{"git", verb}, nil)
	}
}

func onlyReads(verb string, a arguments) bool {
	switch verb {
	case "stash", "worktree":
		return len(a.operands) > 0 && (a.operands[0] == "list" || a.operands[0] == "show")
	case "branch":
		return !a.has("d", "D", "delete", "m", "M", "move", "f", "force")
	case "clean", "rm":
		return a.has("n", "dry-run")
	}
	return strings.Contains(harmlessGit, " "+verb+" ") && !a.mayHave("output") && (verb != "grep" || !a.mayHave("O", "open-files-in-pager"))
}

func (s *scope) discardAll() { s.add(".", Effect{Op: Discard, Worktree: true, Tracked: true}) }

func (s *scope) checkout(verb string, a arguments) {
	paths := a.operands[max(a.dashes, 0):] // a branch's name matches no file
	if verb == "checkout" && !a.has("p", "patch", "ours", "theirs") {
		fromCommit := a.dashes > 0 || a.dashes < 0 && len(paths) > 1 && !s.isPath(paths[0])
		s.restore(paths, fromCommit, !fromCommit)
	}
	namesPaths := verb == "checkout" && (a.dashes >= 0 || slices.ContainsFunc(paths, s.isPath))
	if a.has("f", "force", "discard-changes") && !namesPaths {
		s.discardAll()
	}
}

// isPath tells a pathspec from a branch.
func (s *scope) isPath(word string) bool {
	_, err := os.Lstat(s.absolute(word))
	return err == nil || strings.HasPrefix(word, ":/") || strings.Contains(word, "*")
}

// restore discards work and, from another commit, also changes files that had none.
func (s *scope) restore(pathspecs []string, fromCommit, fromIndex bool) {
	s.discard(pathspecs, Effect{Op: Discard, Tracked: true, FromIndex: fromIndex})
	for _, path := range pathspecs {
		if info, err := os.Lstat(s.absolute(path)); fromCommit && err == nil && !info.IsDir() {
			s.add(path, Effect{Op: Edit})
		}
	}
}

func (s *scope) discard(pathspecs []string, e Effect) {
	for _, path := range pathspecs {
		if e.Worktree = strings.HasPrefix(path, ":"); e.Worktree {
			path = "."
		}
		s.add(path, e)
	}
}

func (s *scope) clean(words []string, a arguments) {
	if a.has("e", "exclude", "i", "interactive") { // what it spares cannot be told
		s.opaque([]string{"git", "clean"}, nil)
		return
	}
	if len(a.operands) == 0 {
		a.operands = []string{"."}
	}
	s.discard(a.operands, Effect{Op: Discard, Untracked: !a.has("X"), Ignored: a.has("x", "X"), Forced: forces(words) > 1})
}

// forces counts how often a command is given -f.
func forces(words []string) (n int) {
	for _, word := range words {
		if word == "--force" {
			n++
		} else if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") {
			n += strings.Count(word, "f")
		}
	}
	return n
}

func (s *scope) remove(a arguments) {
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

func (s *scope) stash(a arguments) {
	verb, operands := "push", a.operands
	if len(operands) > 0 && a.dashes != 0 {
		verb, operands = operands[0], operands[1:]
	}
	entry := "stash@{0}"
	if len(operands) > 0 {
		entry = operands[len(operands)-1]
	}
	switch verb {
	case "push", "save":
		if verb == "save" || len(operands) == 0 {
			operands = []string{":/"}
		}
		s.discard(operands, Effect{
			Op: Discard, Stashes: true, Tracked: true,
			Untracked: a.has("u", "include-untracked", "a", "all"), Ignored: a.has("a", "all"),
		})
	case "pop":
		s.add(".", Effect{Op: PopStash, Source: entry})
	case "drop":
		s.add(".", Effect{Op: DropStash, Source: entry})
	case "clear":
		s.add(".", Effect{Op: DropStash})
	}
}

func (s *scope) worktree(a arguments) {
	switch {
	case len(a.operands) < 2:
	case a.operands[0] == "add":
		s.made = true
		s.add(a.operands[1], Effect{Op: AddWorktree})
	case a.operands[0] == "remove" && a.operands[1] != unknown:
		s.add(".", Effect{Op: RemoveWorktree, Source: a.operands[1], Forced: a.has("f", "force")})
	default:
		s.opaque(append([]string{"git", "worktree"}, a.operands...), nil)
	}
}
