package shell

import "slices"

// keepsRefs are git's commands that write, but move neither HEAD nor a branch.
const keepsRefs wordList = " add apply clean mv push restore rm stash "

// Rewind is a command that takes commits off the branch: `git reset` to a commit, or `git commit --amend`.
type Rewind struct {
	Dir string
	To  string // as the command names it; empty for an amend
}

// gitRefs notes what one of git's commands does to HEAD and the branches.
func (s *scope) gitRefs(verb string, a arguments) {
	if keepsRefs.has(verb) {
		return
	}

	// After an earlier move, nobody can tell what HEAD will be.
	isCertain := !s.MovesRefs && s.dir != ""
	switch {
	case verb == "commit" && a.has("dry-run"):
		return
	case verb == "reset" && !s.resetsToCommit(a):
		return
	case verb == "commit" && a.has("amend") && isCertain:
		s.Rewinds = append(s.Rewinds, Rewind{Dir: s.dir})
	case verb == "reset" && isCertain:
		s.Rewinds = append(s.Rewinds, Rewind{Dir: s.dir, To: a.operands[0]})
	}
	s.MovesRefs = true
}

// resetsToCommit tells a reset that may move the branch from one that is only about files.
func (s *scope) resetsToCommit(a arguments) bool {
	if len(a.operands) != 1 || a.has("p", "patch") || slices.Contains([]string{"HEAD", "@"}, a.operands[0]) {
		return false
	}
	if a.hasDashes {
		return a.beforeDashes == 1
	}
	return !s.isPathspec(a.operands[0])
}
