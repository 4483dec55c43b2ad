package workspace

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Surface is a way into Belay.
type Surface int

// The surfaces.
const (
	CommandLine Surface = iota
	Hook                // a harness's event
	MCP                 // a local MCP client, which may name only files under the server's roots
	HTTP                // also MCP over HTTP; it may name no file, and run no command
)

// Roots are the folders that an MCP server was started for.
type Roots interface {
	// Hold reports whether a resolved path is inside one of them.
	Hold(path string) bool
}

// Origin says where a request came from, and so which files it may name.
type Origin struct {
	Surface Surface
	Dir     string       // where the caller stands
	Roots   Roots        // for MCP
	Spare   *store.Spare // for MCP over stdio
}

// IsServed reports whether the request came through a server, whose clients have no terminal and wait only so long.
func (o Origin) IsServed() bool { return o.Surface == MCP || o.Surface == HTTP }

// MayName reports whether the caller may name a resolved path.
func (o Origin) MayName(path string) bool {
	switch o.Surface {
	case HTTP:
		return false
	case MCP:
		return o.Roots.Hold(path)
	default:
		return true
	}
}

// MayNameHost refuses a host that a server's client has named, since it would be sent the user's token.
func (o Origin) MayNameHost(isNamed bool) error {
	if isNamed && o.IsServed() {
		return fault.New(fault.Refused, "a tool call cannot name a host").
			WithHint("A person can set GITHUB_API_URL where Belay starts.")
	}
	return nil
}

// Locate returns the real name of a path that the caller gave in a field. It need not exist.
func (o Origin) Locate(field, path string) (string, error) {
	if o.Surface == HTTP {
		issues := fault.Issues{{Path: field, Message: "names a file, which is not offered over HTTP"}}
		return "", issues.As(fault.Refused).WithHint("Run this on the server's machine.")
	}

	name := fsx.Absolute(o.Dir, path)
	isPipe := !o.IsServed() && strings.HasPrefix(name, "/dev/") // such as /dev/stdin, which has no real name
	if !isPipe {
		name = fsx.Resolve(name)
	}

	if !o.MayName(nearestExisting(name)) {
		return "", OutOfReach(field, path)
	}
	return name, nil
}

func nearestExisting(name string) string {
	for {
		if _, err := os.Lstat(name); !fsx.Missing(err) {
			return name
		}
		name = filepath.Dir(name)
	}
}

// Open opens a file that the caller named in a field. It may be outside the worktree.
func (o Origin) Open(field, path string) (io.ReadCloser, error) {
	name, err := o.Locate(field, path)
	if err != nil {
		return nil, err
	}

	info, err := os.Stat(name)
	if fsx.Missing(err) {
		return nil, fault.Issues{{Path: field, Message: "there is no file " + schema.Quote(path)}}.Err()
	}
	if err != nil {
		return nil, err
	}

	mayBlock := o.IsServed() && !info.Mode().IsRegular()
	if info.IsDir() || mayBlock {
		return nil, fault.Issues{{Path: field, Message: schema.Quote(path) + " is not a file"}}.Err()
	}
	return os.Open(name)
}

// OutOfReach refuses a path outside a server's roots.
func OutOfReach(field, path string) error {
	issues := fault.Issues{{Path: field, Message: schema.Quote(path) + " is outside this server's roots"}}
	return issues.As(fault.Refused).WithHint("A person can start `belay mcp` with another --root.")
}
