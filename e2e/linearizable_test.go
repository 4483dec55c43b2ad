package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/belay-dev/belay/internal/platform/pgtest"
)

// attempt is a call on one task's claim, or one path's lease.
type attempt struct{ thing, verb, agent string }

// outcome is what its caller learnt. A call whose outcome is not known may take effect at any later time, or never.
type outcome struct {
	known, granted bool
	holder         string // that a refusal or a look named
}

// holderModel's state is the holder's name.
var holderModel = porcupine.NondeterministicModel{
	Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
		for _, thing := range []string{"task", "lease"} {
			isOther := func(o porcupine.Operation) bool { return o.Input.(attempt).thing != thing }
			parts = append(parts, slices.DeleteFunc(slices.Clone(history), isOther))
		}
		return parts
	},
	Init: func() []any { return []any{""} },
	Step: func(state, input, output any) []any {
		holder := state.(string)
		in := input.(attempt)
		out := output.(outcome)

		free := holder == "" || holder == in.agent
		next := ""
		if in.verb == "take" {
			next = in.agent
		}

		switch {
		case !out.known && free:
			return []any{holder, next}
		case !out.known, !out.granted && out.holder == holder && (in.verb == "look" || !free):
			return []any{holder}
		case out.granted && free:
			return []any{next}
		default:
			return nil
		}
	},
}

func outcomeOf(in attempt, r reply) outcome {
	out := outcome{known: r.exit != 1, granted: r.OK && in.verb != "look", holder: r.Data.Claim.Agent}
	if r.Error.Holder != nil {
		out.holder = r.Error.Holder.Agent
	} else if len(r.Data.Items) > 0 {
		out.holder = r.Data.Items[0].Agent
	}
	return out
}

// contend lets agents take, release and look until each has made its calls. midway runs once, in the thick of it.
func contend(t *testing.T, clones []project, midway func()) {
	const agents, calls = 6, 30
	task := clones[0].ok("task", "add", "Contested").Data.ID
	commands := map[attempt][]string{
		{"task", "take", ""}:     {"task", "claim", task},
		{"task", "release", ""}:  {"task", "release", task},
		{"task", "look", ""}:     {"record", "get", task},
		{"lease", "take", ""}:    {"lease", "take", "src"},
		{"lease", "release", ""}: {"lease", "release", "src"},
		{"lease", "look", ""}:    {"lease", "list"},
	}

	var (
		mu      sync.Mutex
		history []porcupine.Operation
		answers atomic.Int32
		began   = time.Now()
	)
	race(agents, func(client int) {
		random := rand.New(rand.NewPCG(uint64(client), 7))
		for made := 0; made < calls && time.Since(began) < 2*time.Minute; {
			in := attempt{
				thing: []string{"task", "lease"}[random.IntN(2)],
				verb:  []string{"take", "take", "release", "release", "look"}[random.IntN(5)],
			}

			name := fmt.Sprint(in.thing, client) // one agent's lease would end with its claim
			op := porcupine.Operation{ClientId: client, Call: int64(time.Since(began))}
			r := clones[client%len(clones)].as(name).run(commands[in]...)
			op.Return = int64(time.Since(began))
			if r.Error.Code == "unreachable" { // which promises that nothing was written
				continue
			}

			out := outcomeOf(in, r)
			if !out.known {
				if r.Error.Code != "outcome_unknown" {
					t.Error(r.raw)
				}
				op.Return = math.MaxInt64
			}

			in.agent = name
			op.Input, op.Output = in, out
			made++

			mu.Lock()
			history = append(history, op)
			mu.Unlock()
			if answers.Add(1) == agents*calls/2 {
				midway()
			}
		}
	})
	if len(history) != agents*calls || !porcupine.CheckOperations(holderModel.ToModel(), history) {
		t.Errorf("these %d calls are not linearizable: %v", len(history), history)
	}

	checkModelRefusesTwoHolders(t, history, began)
	clones[0].healthy()
}

// checkModelRefusesTwoHolders shows that the checker can fail: nobody is granted what another holds.
func checkModelRefusesTwoHolders(t *testing.T, history []porcupine.Operation, began time.Time) {
	for _, agent := range []string{"one", "two"} {
		now := int64(time.Since(began))
		history = append(history, porcupine.Operation{
			Input:  attempt{"lease", "take", agent},
			Output: outcome{known: true, granted: true},
			Call:   now,
			Return: now,
		})
	}
	if porcupine.CheckOperations(holderModel.ToModel(), history) {
		t.Error("the model allows two holders")
	}
}

func TestClaimsAndLeasesAreLinearizable(t *testing.T) {
	skipIfShort(t)
	skipOnServer(t)
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { contend(t, []project{newProject(t)}, func() {}) })
	t.Run("postgres", func(t *testing.T) {
		s := pgtest.Own(t)
		contend(t, newProject(t, onServer(s.URL)).clones("one", "two"), func() {
			s.Crash()
			if s.Start() != nil {
				t.Error("the server did not come back")
			}
		})
	})
}
