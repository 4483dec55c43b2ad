package watch

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// call is what was so before a tool ran, kept until the hook after it.
type call struct {
	At     time.Time `json:"at"`    // by the clock that stamps files
	Began  time.Time `json:"began"` // by the store's
	Reads  []reading `json:"reads,omitempty"`
	Writes []writing `json:"writes,omitempty"`

	// A command that may write anything is followed by a look at the whole tree.
	Sweep    bool              `json:"sweep,omitempty"`
	Discards bool              `json:"discards,omitempty"`
	Known    map[string]string `json:"known,omitempty"` // the files that were as the agent knew them
}

type reading struct {
	Path string `json:"path"`
	Was  string `json:"was"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

type writing struct {
	Path     string `json:"path"`
	Was      string `json:"was"`
	Expected string `json:"expected"`
	Whole    bool   `json:"whole,omitempty"`
	Known    bool   `json:"known,omitempty"` // the agent will know the result
}

// A call whose end was never reported is taken to be over after this long.
const longestCall = 10 * time.Minute

// describe returns the call as things stand now.
func (w *watcher) describe(steps []*step) (c call, err error) {
	c = call{At: fsx.Now(), Began: w.tx.Now, Discards: slices.ContainsFunc(w.work.touches, func(t touch) bool { return t.Op == shell.Discard })}
	c.Sweep = w.work.opaque || c.Discards
	for _, t := range w.work.touches {
		if t.Op == shell.Read && len(c.Reads) < maxFiles {
			if file, ok := w.observe(t.Path); ok {
				c.Reads = append(c.Reads, reading{t.Path, file.SHA256, t.From, t.To})
			}
		}
	}
	for _, s := range steps {
		write := writing{Path: s.Path, Was: s.Before.SHA256, Expected: s.After.SHA256, Whole: s.whole, Known: s.whole || !s.Before.Exists()}
		if !write.Known {
			missed, _, err := w.sinceSeen(s.Path, s.Before)
			if write.Known = missed == nil; err != nil {
				return c, err
			}
		}
		c.Writes = append(c.Writes, write)
	}
	unseen := map[string]bool{} // moving a file shows nothing of it
	for i, s := range steps {
		if !s.After.Exists() && !c.Writes[i].Known {
			unseen[s.Before.SHA256] = true
		}
	}
	for i, s := range steps {
		c.Writes[i].Known = c.Writes[i].Known && !unseen[s.After.SHA256]
	}
	return c, nil
}

// open keeps the call that is about to run.
func (w *watcher) open(steps []*step) error {
	c, err := w.describe(steps)
	if err != nil || !c.Sweep && len(c.Reads)+len(c.Writes) == 0 {
		return err
	}
	for _, s := range steps {
		w.keep(s.Before)
	}
	if c.Sweep {
		const most = 200
		if c.Known, err = w.past.SeenLately(most); err != nil {
			return err
		}
		for path, sum := range c.Known {
			if file, _ := w.observe(path); file.SHA256 != sum {
				delete(c.Known, path)
			}
		}
	}
	state, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return w.tx.Exec(`INSERT INTO calls (agent, worktree, id, at, running, state) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (agent, worktree, id) DO UPDATE SET at = excluded.at, running = excluded.running, state = excluded.state`,
		w.c.Caller.ID, w.c.Here(), w.e.Tool.Call, w.tx.Micros(), c.Sweep, state)
}

// take removes and returns the caller's call with an id or, for "", all of them.
func (w *watcher) take(id string) ([]call, error) {
	states, err := store.Column[[]byte](w.tx, "DELETE FROM calls WHERE agent = ? AND worktree = ? AND ? IN ('', id) RETURNING state", w.c.Caller.ID, w.c.Here(), id)
	calls := make([]call, len(states))
	for i, state := range states {
		if err := json.Unmarshal(state, &calls[i]); err != nil {
			return nil, err
		}
	}
	return calls, err
}

// othersRunning returns the other agents that are in a command which may write anything here.
func (w *watcher) othersRunning() ([]string, error) {
	return store.Column[string](w.tx, "SELECT agent FROM calls WHERE worktree = ? AND running AND at > ? AND agent <> ?",
		w.c.Here(), w.tx.Now.Add(-longestCall).UnixMicro(), w.c.Caller.ID)
}
