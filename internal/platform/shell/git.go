package shell

import (
	"os"
	"slices"
	"strings"
)

// harmlessGit are git's commands that leave the worktree's files alone.
const harmlessGit = " add blame branch cat-file config describe diff fetch grep log ls-files ls-tree push remote rev-list rev-parse shortlog show status tag "

func (s *scope) git(words []string, stdin *string) {
	for ; len(words) > 1 && strings.HasPrefix(words[0], "-"); words = words[1:] {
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
	all := Effect{Op: Discard, Worktree: true, Tracked: true}
	switch a := split(words[1:], "m", "message", "b", "B", "s", "source", "e", "exclude"); words[0] {
	case "reset":
		if a.has("hard") {
			s.add(".", all)
		}
	case "checkout", "switch":
		paths := a.operands[max(a.dashes, 0):] // a branch's name matches no file
		if words[0] == "checkout" {
			s.restore(paths, a.dashes > 0 || a.dashes < 0 && len(paths) > 1 && !s.isPath(paths[0]))
		}
		if a.has("f", "force", "discard-changes") && (words[0] == "switch" || a.dashes < 0 && !slices.ContainsFunc(paths, s.isPath)) {
			s.add(".", all)
		}
	case "restore":
		if !a.has("S", "staged") || a.has("W", "worktree") {
			s.restore(a.operands, a.has("s", "source"))
		}
	case "stash":
		s.stash(a)
	case "clean":
		if len(a.operands) == 0 {
			a.operands = []string{"."}
		}
		if !a.has("n", "dry-run", "X") {
			s.discard(a.operands, Effect{Op: Discard, Untracked: true})
		}
	case "rm":
		if !a.has("cached", "n", "dry-run") {
			for _, path := range a.operands {
				if strings.Contains(path, "*") { // git expands it
					s.add(path, Effect{Op: Discard, Tracked: true})
				} else {
					s.add(path, Effect{Op: Delete})
				}
			}
		}
	case "mv":
		s.transfer("mv", a)
	case "apply":
		if len(a.operands) == 0 && stdin != nil && !a.has("check", "stat", "cached") {
			s.patch(a, stdin)
		}
		s.Opaque = true
	default:
		s.Opaque = s.Opaque || !strings.Contains(harmlessGit, " "+words[0]+" ")
	}
}

// isPath tells a pathspec from a branch.
func (s *scope) isPath(word string) bool {
	_, err := os.Lstat(s.absolute(word))
	return err == nil || strings.HasPrefix(word, ":/") || strings.Contains(word, "*")
}

// restore discards work and, from another commit, also changes files that had none.
func (s *scope) restore(pathspecs []string, fromCommit bool) {
	s.discard(pathspecs, Effect{Op: Discard, Tracked: true})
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

func (s *scope) stash(a arguments) {
	verb, paths := "push", a.operands
	if len(paths) > 0 && a.dashes != 0 {
		verb, paths = paths[0], paths[1:]
	}
	e := Effect{Op: Discard, Tracked: true, Untracked: a.has("u", "include-untracked", "a", "all")}
	switch {
	case verb == "save", verb == "push" && len(paths) == 0:
		s.discard([]string{":/"}, e)
	case verb == "push":
		s.discard(paths, e)
	case verb != "list" && verb != "show":
		s.Opaque = true
	}
}
