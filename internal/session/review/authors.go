package review

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func (w *work) credit(a oplog.Actor) {
	if i := slices.IndexFunc(w.authors, func(b oplog.Actor) bool {
		return a.ID == b.ID && (a.Model == b.Model || a.Model == "" || b.Model == "")
	}); i >= 0 {
		w.authors[i].Model = cmp.Or(w.authors[i].Model, a.Model)
	} else if a.ID != "" {
		w.authors = append(w.authors, a)
	}
}

// creditWorkers adds all who have claimed the task, written a change for it, or changed files on an assignment to it.
func (w *work) creditWorkers(tx *store.Tx, task *record.Record) error {
	ops, _, err := tx.History(task.ID, store.CountCap, 0)
	for _, op := range slices.Backward(ops) {
		// A dispatcher claims for its worker, and a subagent renews for its ancestor.
		if held, claimed := record.ClaimIn(op, task.ID); claimed && held.Agent == op.Header.Actor.ID && op.Header.Action != oplog.Renewal {
			w.credit(op.Stamp().Actor)
		}
	}
	changes, changesErr := tx.Records(store.Belonging(task.ID, record.Change))
	for _, change := range changes {
		if history.Authored(change) {
			w.credit(change.First.Actor)
		}
	}
	runs, runsErr := tx.Records(store.Belonging(task.ID, record.Assignment))
	for _, run := range runs {
		var worker oplog.Actor
		if run.Get(record.Worked) != "" && run.Decode(record.Worker, &worker) == nil {
			w.credit(worker)
		}
	}
	return cmp.Or(err, changesErr, runsErr)
}

// creditWriters adds those who are known to have written some of the files since a time, such as a reviewer who mended one.
// Until the task is in review, work for another task does not count.
func (w *work) creditWriters(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record, paths []string, since time.Time) error {
	there := action.Shim(ctx, ws).Copy(ctx)
	there.Repo = w.repo
	past := history.New(there.Ctx, there.Workspace, tx)
	defer past.Close()
	for _, path := range paths {
		writes, err := past.Writes(path)
		for _, write := range writes {
			if write.At.Before(since) || write.Agent == "" || err != nil {
				continue
			}
			author := oplog.Actor{ID: write.Agent, Name: write.Name}
			if change, _ := tx.Load(write.Change); change != nil { // the name alone still counts
				if other := change.Get(record.ForTask); other != "" && other != task.ID && !task.IsInReview() {
					continue
				}
				author = change.First.Actor
			} else {
				author.Model, err = store.One[string](tx, "SELECT model FROM agents WHERE id = ?", author.ID)
			}
			w.credit(author)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkStranger refuses an author, one of an author's family, and another session under an author's name.
func checkStranger(caller workspace.Caller, tx *store.Tx, authors []oplog.Actor) error {
	family, err := agent.Family(caller, tx)
	for _, a := range authors {
		if caller.Under(a.ID) || slices.Contains(family, a.ID) || a.Person == caller.Person && fsx.Fold(a.Name) == fsx.Fold(caller.Name) {
			e := fault.New(fault.Refused, "the reviewer is never an author, and %s worked on this task", a.Name).WithHint("Leave it to someone else.")
			if caller.Person {
				return e.WithHint("Leave it to someone else, or waive the review with `belay task attest`.")
			}
			return e
		}
	}
	return err
}

// SameVendor says why a reviewer is not known to be of another vendor than all the authors, or returns "".
func SameVendor(reviewer oplog.Actor, authors []oplog.Actor) string {
	if reviewer.Person {
		return ""
	}
	own := Vendor(reviewer.Model)
	if own == "" {
		return "the vendor of " + describe(reviewer) + " is not known"
	}
	for _, a := range authors {
		switch theirs := Vendor(a.Model); {
		case a.Person:
		case theirs == "":
			return "the vendor of the author " + describe(a) + " is not known"
		case theirs == own:
			return describe(reviewer) + " and the author " + describe(a) + " are both " + own + "'s"
		}
	}
	return ""
}

func describe(a oplog.Actor) string { return a.Name + " (" + cmp.Or(a.Model, "no model named") + ")" }

// WantsOtherVendor reports whether the policy asks for that. HEAD's counts too, so that editing the file lifts nothing.
func WantsOtherVendor(ctx context.Context, ws *workspace.Workspace) bool {
	objects := ws.Repo.Objects(ctx)
	defer objects.Close()
	if ws.Config.Review.OtherVendor || ws.Nested != "" {
		return ws.Config.Review.OtherVendor
	}
	committed, _, _ := config.At(objects, "HEAD") // a faulty one asks for nothing
	return committed.Review.OtherVendor
}

// Each vendor, and the words that start the names of its models.
const vendors = `anthropic claude opus sonnet haiku
openai gpt chatgpt codex o
google gemini gemma codegemma palm
meta llama codellama
mistral mistralai mixtral codestral devstral magistral ministral pixtral
deepseek
alibaba qwen qwq
xai grok
moonshot moonshotai kimi
zhipu glm
minimax
cohere command
amazon nova titan
microsoft phi
ibm granite
nvidia nemotron`

// Vendor returns who makes a model, or "". The model's own name counts before the path of whoever serves it.
func Vendor(model string) string {
	parts := strings.Split(strings.ToLower(model), "/")
	for _, word := range regexp.MustCompile(`([a-z]+)(\d*)`).FindAllStringSubmatch(parts[len(parts)-1], -1) {
		for line := range strings.Lines(vendors) {
			if names := strings.Fields(line); slices.Contains(names, word[1]) && (word[1] != "o" || word[2] != "") {
				return names[0]
			}
		}
	}
	return ""
}
