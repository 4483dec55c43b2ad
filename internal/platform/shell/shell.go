// Package shell says what a command line plainly does to files, without running it.
//
// Analyse follows the line as a shell would, and knows the common programs that read, write, move or delete files.
// Any other program is "opaque": it may write whatever it likes.
package shell

import (
	"os"
	"slices"
)

// Op is what happens to a path.
type Op int

// The ops.
const (
	Read    Op = iota // its lines From to To are shown
	Edit              // it is changed in place; Text is appended, if that is known
	Replace           // by Text or by Source, if either is known
	Delete
	MoveAway // its bytes live on, at Target if that is known
	Discard  // git throws away the uncommitted work under it
	Patch    // Text is a patch, and the path its folder

	PopStash       // Source names the entry, and the path is the folder where git runs
	DropStash      // likewise; without a Source, all entries go
	RemoveWorktree // Source names it as the command does, and the path is the folder where git runs
	AddWorktree
)

// Effect is one thing that a command does. Its paths are absolute.
type Effect struct {
	Op       Op
	Path     string
	Text     *string
	Source   string
	Target   string
	From, To int // lines count from 1; below 0, from the end; a To of 0 is the end

	// What a Discard reaches: the whole worktree that holds the path, or else a pathspec.
	Worktree, Tracked, Untracked, Ignored bool

	FromIndex bool // a Discard leaves what is staged
	Stashes   bool // a Discard puts the work in the stash
	Forced    bool // a worktree or a nested repository goes whatever it holds
}

// Program is a command whose effects cannot be told.
type Program struct {
	Dir   string // empty if that is not known
	Words []string
	Input string
}

// Plan is all that a command line may do. Every branch counts as taken.
type Plan struct {
	Effects    []Effect
	Programs   []Program // each may write any file
	MovesRefs  bool      // it may move HEAD or a branch
	Rewinds    []Rewind
	Stagings   []Staging
	GitDirs    []string // where it may change HEAD, the index or the stash, and files with them
	Background bool     // it leaves something running
}

// Analyse reads a command line that starts in dir.
func Analyse(line, dir string) Plan {
	home, _ := os.UserHomeDir() // without one, ~ is unknown
	s := scope{analysis: &analysis{}, dir: dir, vars: map[string]string{"HOME": home}}
	s.script(line)
	return s.Plan
}

// Opaque reports whether the line may write files that it does not name.
func (p Plan) Opaque() bool { return len(p.Programs) > 0 }

// MovesGit reports whether the line runs git for more than reading.
func (p Plan) MovesGit() bool { return len(p.GitDirs) > 0 }

// Dirs lists the folders in which the line may write files that it does not name.
func (p Plan) Dirs() []string {
	dirs := slices.Clone(p.GitDirs)
	for _, program := range p.Programs {
		dirs = append(dirs, program.Dir)
	}

	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), isEmpty)
}

func isEmpty(word string) bool { return word == "" }
