package setup

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// configuredCommand is a command in one of a harness's settings files.
type configuredCommand struct {
	words []string
	file  string
}

// wiring is what all of a harness's settings files say of Belay.
type wiring struct {
	*harness.Harness
	server        configuredCommand            // its file is empty if there is none
	hooks         map[string]configuredCommand // by event
	serverOffIn   string                       // the file that turns the server off
	hookFaults    []string                     // why no hook can run
	hasUnreadable bool                         // a file that mentions Belay cannot be parsed
}

// readWiring reads the user's settings and then the project's, which override them.
func readWiring(repo git.Repo, h *harness.Harness) wiring {
	w := wiring{Harness: h, hooks: map[string]configuredCommand{}}
	user, _ := userFiles(h) // without a home, there are none

	for _, files := range []harness.Files{user, inheritedFiles(repo, h), projectFiles(repo, h)} {
		for _, name := range slices.Compact([]string{files.Server, files.Hooks, files.SharedHooks}) {
			w.readFile(name, name == files.Server)
		}
	}
	return w
}

// inheritedFiles names the main worktree's settings that a harness also takes in a linked one.
func inheritedFiles(repo git.Repo, h *harness.Harness) harness.Files {
	main, found := repo.Sibling(git.MainWorktree)
	if !h.AlsoRunsMainHooks || !found || main == repo {
		return harness.Files{}
	}
	return harness.Files{Hooks: h.In(main.Root).Hooks}
}

func (w *wiring) readFile(name string, holdsServers bool) {
	data, _ := fsx.ReadFile(name, schema.MaxSettings) // most are not there
	if len(bytes.TrimSpace(data)) == 0 {
		return
	}

	found, err := w.Wiring(name, data) // what was read before a fault still counts
	if err != nil && bytes.Contains(data, []byte("belay")) {
		w.hasUnreadable = true
		w.hookFaults = append(w.hookFaults, fmt.Sprintf("%s cannot be read (%v)", name, err))
	} else if found.HooksOff {
		w.hookFaults = append(w.hookFaults, name+" turns all hooks off")
	}

	if found.ServerOff {
		w.serverOffIn = name
	}
	if found.Server != nil && holdsServers {
		w.server = configuredCommand{words: found.Server, file: name}
	}
	for event, command := range found.Hooks {
		w.hooks[event] = configuredCommand{words: w.HookWords(command), file: name}
	}
}

// mentionsBelay reports whether the harness is meant to use Belay.
func (w *wiring) mentionsBelay() bool {
	return w.server.file != "" || len(w.hooks) > 0 || w.hasUnreadable
}
