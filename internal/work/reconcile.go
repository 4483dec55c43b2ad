package work

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type reconcileInput struct {
	Base    string `json:"base" is:"line" doc:"Read only the commits since this git ref"`
	Commits int    `json:"commits" is:"min=1 max=10000 default=500" doc:"How many commits to read"`
	Apply   bool   `json:"apply" doc:"Close the tasks that are found"`
}

type fixed struct {
	record.Item
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Closed  bool   `json:"closed"`
	Kept    string `json:"kept,omitempty"` // why it cannot be closed this way
}

func (f fixed) Print(p *term.Page) {
	if f.Title += fmt.Sprintf(", by %.8s %q", f.Commit, f.Subject); f.Kept != "" {
		f.Title += "; left as it is: " + f.Kept
	}
	f.Item.Print(p)
}

func reconcile(c *action.Call, in reconcileInput) (list action.List[fixed], err error) {
	messages, err := c.Repo.Messages(c.Ctx, in.Base, in.Commits)
	if err != nil {
		return list, err
	}
	transact := c.View
	if in.Apply {
		transact = c.Update
	}
	list.Items = []fixed{}
	err = transact(func(tx *store.Tx) error {
		for _, m := range standing(messages) {
			for _, name := range saidToBeFixed(m.Text) {
				task, err := mentioned(tx, name)
				if err != nil {
					return err
				}
				if task != nil && isNews(task, m) && !slices.ContainsFunc(list.Items, func(f fixed) bool { return f.ID == task.ID }) {
					f, err := settle(c, tx, task, m, in.Apply)
					if list.Items = append(list.Items, f); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
	if list.Total = len(list.Items); !in.Apply && slices.ContainsFunc(list.Items, func(f fixed) bool { return f.Kept == "" }) {
		c.Warn("nothing was closed; `belay task reconcile --apply` does that")
	}
	return list, err
}

// isNews passes over a task that is finished, or was reopened after the commit.
func isNews(task *record.Record, m git.Message) bool {
	moved, has := task.Shown(record.Status)
	reopened := has && moved.Op != task.First.Op && moved.Value == record.Open && moved.Time.Unix() > m.At.Unix()
	return !task.IsAbsent() && !record.Task.Finished(task.Standing()) && !reopened
}

func settle(c *action.Call, tx *store.Tx, task *record.Record, m git.Message, apply bool) (out fixed, err error) {
	subject, _, _ := strings.Cut(m.Text, "\n")
	out = fixed{Item: task.Item(tx.Now), Commit: m.ID, Subject: text.Clip(secret.Redact(text.Line(subject)), record.TitleLength)}
	switch held, live := task.LiveClaim(tx.Now); {
	case task.NeedsReview():
		out.Kept = "only a review closes it"
	case live && !c.Caller.Under(held.Agent):
		out.Kept = held.Name + " holds it"
	case apply:
		out.Closed, out.Status = true, record.Done
		_, err = Close(c, tx, task, fmt.Sprintf("Fixed by commit %.12s: %s", m.ID, out.Subject))
	}
	return out, err
}

// mentioned returns the task that a word names, or nil. An id needs the digits that people see.
func mentioned(tx *store.Tx, word string) (*record.Record, error) {
	for _, name := range []string{word, strings.TrimPrefix(word, "#")} {
		task, err := tx.Get(name, record.Tasks)
		if err != nil && !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.Invalid) {
			return nil, err
		} else if err == nil && (task.Get(record.Ref) == name || len(name) >= len(record.Short(task.ID))) {
			return task, nil
		}
	}
	return nil, nil
}

// standing leaves out the commits that a later one has reverted. Both lists are newest first.
func standing(messages []git.Message) (kept []git.Message) {
	reverts := regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{7,})`)
	var reverted []string
	for _, m := range messages {
		if slices.ContainsFunc(reverted, func(id string) bool { return strings.HasPrefix(m.ID, id) }) {
			continue
		}
		for _, match := range reverts.FindAllStringSubmatch(m.Text, -1) {
			reverted = append(reverted, match[1])
		}
		kept = append(kept, m)
	}
	return kept
}

const (
	closers = "fix fixes fixed close closes closed resolve resolves resolved complete completes completed finish finishes finished implement implements implemented done"
	fillers = "task tasks issue issues bug bugs ticket belay and & for the also both is are now"
	// With one of these anywhere, a sentence claims nothing.
	hedges = "part partial partially partly half almost nearly mostly later eventually really yet"
	// After one of these, the rest of a clause claims nothing.
	doubters = "not never no none nothing nor neither cannot without dont doesnt didnt wont cant isnt attempt attempts try tries trying " +
		"may might maybe could should would will todo wip towards toward if unless until when once before revert reverts reverted undo undoes reopen reopens fails failed"
)

// saidToBeFixed returns the words that a message gives as what it fixes: those after a closing verb, or before "is fixed".
func saidToBeFixed(message string) (names []string) {
	among := func(list, word string) bool { return slices.Contains(strings.Fields(list), strings.ToLower(word)) }
	isDoubt := func(word string) bool {
		return among(doubters, word) || strings.HasSuffix(strings.ToLower(word), "n't")
	}
	// A line break ends a clause unless the next line carries its sentence on.
	message = regexp.MustCompile(`([\p{L}'])[ \t\r]*\n[ \t]*(\p{Ll})`).ReplaceAllString(strings.ReplaceAll(message, "’", "'"), "$1 $2")
	wordsOf := func(s string) []string {
		return regexp.MustCompile(`[#\p{L}\d]+(?:[-_.#'/][\p{L}\d]+)*|&`).FindAllString(s, -1)
	}
	var clauses []string
	for _, sentence := range regexp.MustCompile(`[.;!]\s|\n`).Split(message, -1) {
		if !strings.Contains(sentence, "?") && !slices.ContainsFunc(wordsOf(sentence), func(word string) bool { return among(hedges, word) }) {
			clauses = append(clauses, strings.Split(sentence, " but ")...)
		}
	}
	for _, clause := range clauses {
		words := wordsOf(clause)
		if i := slices.IndexFunc(words, isDoubt); i >= 0 {
			words = words[:i]
		}
		var named []string // since the last other word
		closing := false
		for i, word := range words {
			switch {
			case among(closers, word) && i > 0 && among("to", words[i-1]): // still to fix
				closing, named = false, nil
			case among(closers, word):
				if closing = true; strings.HasSuffix(strings.ToLower(word), "d") && i == len(words)-1 || among("done", word) {
					names = append(names, named...)
				}
				named = nil
			case among(fillers, word):
			case !looksLikeName(word):
				closing, named = false, nil
			case closing:
				names = append(names, word)
			default:
				named = append(named, word)
			}
		}
	}
	return names
}

func looksLikeName(word string) bool {
	return strings.ContainsAny(word, "0123456789-_#") || len(word) >= 8 && strings.Trim(strings.ToLower(word), "abcdef") == ""
}
