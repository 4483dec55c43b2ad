package hookrule

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestWhoIsToldWhenWorkGoes(t *testing.T) {
	script := shellTool("python generate.py")

	// Red has changed line 3. The story returns what blue is told in the answer to its call.
	tests := []struct {
		name                  string
		story                 func(scene) string
		toBlue, toRed, atStop []string
	}{
		{
			name:   "another's script overwrites it",
			story:  func(s scene) string { return s.blue.useOn(script, "a.txt", committed) },
			toBlue: []string{"uncommitted work of red in a.txt", "belay restore"},
			toRed:  []string{"your uncommitted work in a.txt was lost", "blue", "belay restore"},
			atStop: []string{"work of yours is gone", "a.txt"},
		},
		{
			name: "PowerShell overwrites it",
			story: func(s scene) string {
				return s.blue.useOn(powerShellTool(`Copy-Item .\old\a.txt a.txt`), "a.txt", committed)
			},
			toBlue: []string{"uncommitted work of red in a.txt"},
			toRed:  []string{"your uncommitted work in a.txt was lost", "blue"},
			atStop: []string{"work of yours is gone"},
		},
		{
			name: "the lines are back before red hears",
			story: func(s scene) string {
				s.blue.useOn(script, "a.txt", committed)
				return s.blue.edit("a.txt", "charlie", "foxtrot")
			},
		},
		{
			name:  "red discards it",
			story: func(s scene) string { return s.red.useOn(shellTool("git restore a.txt"), "a.txt", committed) },
		},
		{
			name: "another reads the line and edits it",
			story: func(s scene) string {
				s.blue.read("a.txt")
				return s.blue.edit("a.txt", "foxtrot", "golf")
			},
		},
		{
			name: "a person saves over it",
			story: func(s scene) string {
				s.save("a.txt", committed)
				return s.blue.hear()
			},
			toRed: []string{"probably a person", "lines of yours in a.txt"},
		},
		{
			name:   "another's script stashes it",
			story:  func(s scene) string { return s.blue.use(script, func() { s.git("stash") }) },
			toBlue: []string{"work of red", "git stash apply"},
			toRed:  []string{"blue put", "a.txt", "git stash apply"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newScene(t, newRepo(t, map[string]string{"a.txt": committed}))
			s.red.edit("a.txt", "charlie", "foxtrot")

			requireSays(t, "the call's answer", tt.story(s), tt.toBlue...)
			requireSays(t, "red's next call", s.red.hear(), tt.toRed...)
			requireSays(t, "red's call after that", s.red.hear())
			requireSays(t, "red's stop", s.red.stop(), tt.atStop...)
			requireSays(t, "red's second stop", s.red.stop())
		})
	}
}

func TestBothSidesHearOfAWritePastALease(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"db/schema.sql": committed}))
	s.blue.lease("db")
	atFinish := func(agent session) string { return strings.Join(Notices(t.Context(), agent.ws, true), "\n") }

	said := s.red.useOn(shellTool("python migrate.py"), "db/schema.sql", changed)

	requireSays(t, "the writer's answer", said, "db/schema.sql", "another agent leases")
	requireSays(t, "the holder's next call", s.blue.hear(), "db/schema.sql", "red")
	for _, agent := range []session{s.red, s.blue} {
		requireSays(t, "a later call", agent.hear())
		requireSays(t, "finish", atFinish(agent), "db/schema.sql")
		requireSays(t, "a second finish", atFinish(agent))
	}
}

func TestATrapIsToldOnceInEachContext(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"db/schema.sql": committed, "other.txt": committed}))
	wstest.Update(t, s.blue.ws, func(tx *store.Tx) error {
		trap := tx.Create(record.Trap)
		trap.Set(record.Title, "Columns are never dropped")
		trap.Add(record.Paths, "db")
		return nil
	})

	requireSays(t, "reading another file", s.red.read("other.txt"))
	requireSays(t, "the first read", s.red.read("db/schema.sql"), "Columns are never dropped", "by blue")
	requireSays(t, "the second read", s.red.read("db/schema.sql"))

	compacted := harness.Event{Moment: harness.Start, Dir: s.ws.Repo.Root, Forgot: true}
	answer, err := Answer(t.Context(), s.red.ws, compacted, Split(compacted)[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	requireSays(t, "the new context", answer.Context, "the brief for this repository", "Columns are never dropped")
	requireSays(t, "a read in it", s.red.read("db/schema.sql"), "on db", "in your brief")
}

func TestAStopIsRefusedOnceForEachFindingAndContent(t *testing.T) {
	s := newScene(t, newRepo(t, nil))
	generate := func(text string) { s.red.useOn(shellTool("python generate.py a.txt"), "a.txt", text) }

	generate(token + "\n")
	requireSays(t, "another agent's stop", s.blue.stop())
	requireSays(t, "the first stop", s.red.stop(), "a.txt", "[no-secrets]")
	requireSays(t, "the second stop", s.red.stop())

	generate(token + "\nmore\n")
	requireSays(t, "the stop after an edit", s.red.stop(), "a.txt", "[no-secrets]")
}
