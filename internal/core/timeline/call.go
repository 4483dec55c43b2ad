package timeline

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

const (
	// A reservation covers the moment between a hook's yes and the edit that it
	// allowed. Without it, two agents could both be told yes for one version.
	reservationTime = 30 * time.Second

	slowCommand = 5 * time.Second

	// A call whose end is never reported is taken to be over after this long.
	longestCall       = 10 * time.Minute
	longestBackground = 24 * time.Hour
)

// Kind is what a call does.
type Kind int

// The kinds.
const (
	Reading   Kind = iota // it certainly writes nothing
	Editing               // it writes only the files that it names: an edit tool, or the gate
	Running               // a command, which may write anything
	Reverting             // it takes steps or changes back
)

// Call is a use of a tool, from the hook before it to the one after. An agent may have several under way.
type Call struct {
	ID       string `cbor:"1,keyasint"`
	Agent    Agent  `cbor:"2,keyasint"`
	Worktree string `cbor:"3,keyasint"`
	Kind     Kind   `cbor:"4,keyasint,omitempty"`
	Via      string `cbor:"5,keyasint,omitempty"` // the tool, or the command with its credentials masked

	Began time.Duration `cbor:"6,keyasint"` // by fsx.Uptime, which nobody can set back
	At    time.Time     `cbor:"7,keyasint"` // by the clock that stamps files

	Reads   []Read   `cbor:"8,keyasint,omitempty"`
	Writes  []Write  `cbor:"9,keyasint,omitempty"`
	Names   []string `cbor:"10,keyasint,omitempty"` // further files that a command names
	Folders []string `cbor:"11,keyasint,omitempty"` // that it removes, moves or fills

	Purpose shell.Purpose `cbor:"12,keyasint,omitempty"`
	Stashes bool          `cbor:"13,keyasint,omitempty"` // it adds to the stash, or takes from it

	MovesRefs bool              `cbor:"30,keyasint,omitempty"` // it runs git, which may move HEAD or a branch
	Rewinds   []string          `cbor:"31,keyasint,omitempty"` // others' commits that it is certain to drop
	MovesAway map[string]string `cbor:"32,keyasint,omitempty"` // by path: the absolute name that it gives it

	Background bool   `cbor:"15,keyasint,omitempty"` // the tool has answered, and the command runs on
	Job        string `cbor:"16,keyasint,omitempty"` // the harness's name for it then
	Indirect   bool   `cbor:"17,keyasint,omitempty"` // it runs in another worktree, and may reach this one
	Refused    bool   `cbor:"18,keyasint,omitempty"` // and kept in case its harness runs it anyway

	Tasks   []string `cbor:"19,keyasint,omitempty"` // that its agent held
	Change  string   `cbor:"20,keyasint,omitempty"` // the id of the gate's change
	Anchor  string   `cbor:"21,keyasint,omitempty"` // a folder without which it reserves nothing
	Reverts []Seq    `cbor:"22,keyasint,omitempty"`
	Warned  []string `cbor:"23,keyasint,omitempty"` // what its agent was told before it repeated the call
	Digest  string   `cbor:"25,keyasint,omitempty"` // tells a command from another that only looks the same
	Beside  []*Call  `cbor:"24,keyasint,omitempty"` // the commands that have ended during an edit, each At its end

	ending bool // its tool has run
	failed bool
}

// Read is some lines of a version that a call shows.
type Read struct {
	Path string `cbor:"1,keyasint"`
	Was  string `cbor:"2,keyasint"`
	From int    `cbor:"3,keyasint"`
	To   int    `cbor:"4,keyasint"`

	Changed int64 `cbor:"5,keyasint,omitempty"` // when the file last did, in Unix nanoseconds
}

// Write is what a call is expected to do to a file. A missing file has the hash "".
type Write struct {
	Path     string `cbor:"1,keyasint"`
	Was      string `cbor:"2,keyasint,omitempty"` // the version that it was judged on, whose lines it may remove
	Expected string `cbor:"3,keyasint,omitempty"`
	Rough    bool   `cbor:"4,keyasint,omitempty"` // the result cannot be told
	Whole    bool   `cbor:"5,keyasint,omitempty"` // it keeps nothing of the old bytes
	Known    bool   `cbor:"6,keyasint,omitempty"` // its agent will know the result
	Sent     string `cbor:"7,keyasint,omitempty"` // what its agent will know instead, after a merge
	Done     bool   `cbor:"8,keyasint,omitempty"`
}

func (c *Call) is(other *Call) bool { return c.Agent.ID == other.Agent.ID && c.ID == other.ID }

// age is longer than any limit if the call began before the machine did.
func (c *Call) age() time.Duration {
	age := fsx.Uptime() - c.Began
	if age < 0 {
		return longestBackground + time.Hour
	}
	return age
}

func (c *Call) isOverdue() bool {
	if c.Background {
		return c.age() > longestBackground
	}
	return c.age() > longestCall && !c.ending
}

// runsCommand reports whether the call may be writing any file now.
func (c *Call) runsCommand() bool {
	return c.Kind == Running && !c.Refused && c.age() <= longestBackground
}

// isWeak reports whether the call is too poor a guess to be blamed.
func (c *Call) isWeak() bool { return c.Background || c.isOverdue() }

func (c *Call) write(path string) *Write {
	i, found := slices.BinarySearchFunc(c.Writes, path, func(w Write, path string) int {
		return strings.Compare(w.Path, path)
	})
	if !found {
		return nil
	}
	return &c.Writes[i]
}

func (c *Call) names(path string) bool {
	if _, found := slices.BinarySearch(c.Names, path); found || c.write(path) != nil {
		return true
	}
	return slices.ContainsFunc(c.Folders, func(folder string) bool { return IsUnder(path, folder) })
}

// IsUnder reports whether a path is a folder or lies in it. The root is ".".
func IsUnder(path, folder string) bool {
	return folder == "." || path == folder || strings.HasPrefix(path, folder+"/")
}

// reservedFor returns how much longer the call keeps others from its files.
func (c *Call) reservedFor() time.Duration {
	if c.Refused || c.Background {
		return 0
	}
	if c.Anchor == "" {
		return reservationTime - c.age()
	}
	if _, err := os.Lstat(c.Anchor); err != nil {
		return 0
	}
	return 2*reservationTime - c.age() // the gate may wait half of that for the store
}

// sort orders the lists that are searched.
func (c *Call) sort() {
	slices.SortFunc(c.Writes, func(a, b Write) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(c.Names)
}

func (c *Call) paths() []string {
	paths := make([]string, len(c.Writes))
	for i, w := range c.Writes {
		paths[i] = w.Path
	}
	return paths
}
