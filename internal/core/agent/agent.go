// Package agent knows who has called Belay: their names, their families, and who is at work.
package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

const animals = "ant ape asp auk bat bear bee bison boar camel carp cat clam cod colt crab crane crow deer dingo dodo dove duck eagle eel egret elk emu " +
	"falcon fawn ferret finch fly fox frog gecko gnat gnu goat goose gull hare hawk hen heron horse hound ibex ibis jay kite kiwi koala krill lamb lark " +
	"lemur lion llama loon lynx magpie mink mole moose moth mouse mule newt okapi orca oryx otter owl ox panda perch pig pike pony puffin puma quail ram " +
	"raven rhino robin rook seal shark shrew skua sloth snail sole squid stag stoat stork swan swift tapir teal tern tiger toad trout tuna viper vole " +
	"wasp whale wolf wombat wren yak zebra"

// ID makes an agent's id. It hides its parts, because an id stands in an op's header, where nothing can be erased.
func ID(parts ...string) string { return fsx.Sum([]byte(strings.Join(parts, "\x00")))[:store.IDLength] }

// Nickname makes a short name for an agent that gave none. Each try gives another.
func Nickname(harness, id string, try int) string {
	sum, names := sha256.Sum256(fmt.Append(nil, id, try)), strings.Fields(animals)
	return fmt.Sprintf("%s-%s-%d", cmp.Or(harness, "agent"), names[int(sum[0])%len(names)], 10+int(sum[1])%90)
}

// Recognise completes the caller from what is known of it. Unless it gave a
// name with this call, it keeps the one that it has, or gets one that nobody has.
func Recognise(ws *workspace.Workspace, tx *store.Tx, named bool) error {
	var (
		name, model string
		heardAt     int64
	)
	err := tx.Each("SELECT name, model, heard_at FROM agents WHERE id = ?", []any{ws.Caller.ID}, []any{&name, &model, &heardAt}, func() error { return nil })
	ws.Caller.Model, ws.Caller.Hooked = cmp.Or(ws.Caller.Model, model), heardAt > 0 || ws.Origin.Surface == workspace.Hook
	for try := 0; name == "" && !named && err == nil; try++ {
		var other string
		if other, err = store.One[string](tx, "SELECT id FROM agents WHERE name = ?", Nickname(ws.Caller.Harness, ws.Caller.ID, try)); other == "" {
			name = Nickname(ws.Caller.Harness, ws.Caller.ID, try)
		}
	}
	if !named {
		ws.Caller.Name = cmp.Or(name, ws.Caller.Name)
	}
	return err
}

// Family returns the ids of the caller and of all the subagents under it.
func Family(caller workspace.Caller, tx *store.Tx) ([]string, error) {
	under, err := store.Column[string](tx, `WITH RECURSIVE family (id) AS (SELECT id FROM agents WHERE parent = ? UNION SELECT agents.id FROM agents JOIN family ON parent = family.id)
		SELECT id FROM family`, caller.ID)
	return append([]string{caller.ID}, under...), err
}

// Unhooked returns the agents of the caller's harness and worktree that no hook has spoken for.
func Unhooked(ws *workspace.Workspace, tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, "SELECT id FROM agents WHERE harness = ? AND worktree = ? AND heard_at = 0 AND seen_at > ?",
		ws.Caller.Harness, ws.Place().String(), PresentSince(ws.Config, tx))
}

// Agent is someone who has called Belay with this store.
type Agent struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Person   bool      `json:"person"`
	Harness  string    `json:"harness,omitempty"`
	Model    string    `json:"model,omitempty"`
	Worktree string    `json:"worktree"`
	Hooked   bool      `json:"hooked"`
	SeenAt   time.Time `json:"seen_at"`
}

// An agent that has been silent for as long as a claim lasts is taken to be gone.
func PresentSince(cfg config.Config, tx *store.Tx) int64 {
	return tx.Now.Add(-cfg.Lease.ClaimTTL).UnixMicro()
}

// Present returns those who are at work or hold something, latest first.
func Present(cfg config.Config, here workspace.Place, tx *store.Tx) (present []Agent, err error) {
	var (
		a               Agent
		seenAt, heardAt int64
	)
	err = tx.Each(`SELECT id, name, person, harness, model, worktree, seen_at, heard_at FROM agents
		WHERE seen_at > ? OR id IN (SELECT holder FROM records WHERE kind IN ('task', 'lease') AND held_until > ?) ORDER BY seen_at DESC`,
		[]any{PresentSince(cfg, tx), tx.Micros()}, []any{&a.ID, &a.Name, &a.Person, &a.Harness, &a.Model, &a.Worktree, &seenAt, &heardAt}, func() error {
			a.SeenAt, a.Hooked, a.Worktree = time.UnixMicro(seenAt).UTC(), heardAt > 0, here.Shorten(a.Worktree)
			present = append(present, a)
			return nil
		})
	return present, err
}

// Notify leaves word for an agent's next call, if that agent uses this store. It must
// quote no record's text, since a purge does not look here.
func Notify(tx *store.Tx, agent, format string, args ...any) error {
	return tx.Exec("UPDATE agents SET notice = notice || ? WHERE id = ? AND LENGTH(notice) < 4000", text.Line(fmt.Sprintf(format, args...))+"\n", agent)
}

// Notices takes the word that was left for the caller.
func Notices(caller workspace.Caller, tx *store.Tx) ([]string, error) {
	said, err := store.One[string](tx, "SELECT notice FROM agents WHERE id = ?", caller.ID)
	if said == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSpace(said), "\n"), tx.Exec("UPDATE agents SET notice = '' WHERE id = ?", caller.ID)
}

// Depart notes that the caller's session is over. Its next call brings it back.
func Depart(caller workspace.Caller, tx *store.Tx) error {
	return tx.Exec("UPDATE agents SET seen_at = 0 WHERE id = ?", caller.ID)
}

// LastHeard returns about when a harness last called its hook, or the zero time.
func LastHeard(tx *store.Tx, harness string) (time.Time, error) {
	at, err := store.One[int64](tx, "SELECT COALESCE(MAX(heard_at), 0) FROM agents WHERE harness = ?", harness)
	if at == 0 {
		return time.Time{}, err
	}
	return time.UnixMicro(at), err
}
