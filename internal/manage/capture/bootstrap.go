package capture

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// step is input that says how far bootstrap goes.
type step string

const (
	planStep      step = "plan"
	previewStep   step = "preview"
	applyStep     step = "apply"
	uninstallStep step = "uninstall"
)

// Choices implements schema.Chooser.
func (step) Choices() []string {
	return []string{string(planStep), string(previewStep), string(applyStep), string(uninstallStep)}
}

type answers struct {
	Decisions    bool `json:"decisions" is:"default=true"`
	Instructions bool `json:"instructions" is:"default=true"`
	History      bool `json:"history" is:"default=true"`
	Review       bool `json:"review"`
}

type bootstrapInput struct {
	Step    step    `json:"step" is:"default=plan" doc:"How far to go"`
	Answers answers `json:"answers" is:"default={}" doc:"To the plan's questions, such as history=false"`
	Path    string  `json:"path" is:"line" doc:"A folder of decision records. Default: those that are found"`
}

type question struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Answer   bool   `json:"answer"`
}

// suggestion is a note that the repository suggests, and what has become of it.
type suggestion struct {
	Kind    string `json:"kind"`
	Title   string `json:"title"` // without any credential
	Source  string `json:"source"`
	ID      string `json:"id,omitempty"`
	Outcome string `json:"outcome,omitempty"` // one of memory's, or one of those below

	values     record.Values
	ref        string   // by which other decision records name it
	supersedes []string // refs
}

// The outcomes that bootstrap has beside those of curation.
const (
	outcomeKnown   = "known" // the store has had it before
	outcomeKept    = "kept"  // by uninstall
	outcomeRemoved = "removed"
)

func (s suggestion) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%-9s", s.Outcome), s.Kind, s.Title+" ("+s.Source+")")
}

func (s suggestion) isNew() bool { return s.Outcome == memory.Stored || s.Outcome == memory.Pending }

type bootstrapReply struct {
	Step      step       `json:"step"`
	Questions []question `json:"questions"`
	action.List[suggestion]
	Created int `json:"created"`
	Removed int `json:"removed"`
}

func newBootstrapReply(step step, questions []question, notes []suggestion) bootstrapReply {
	reply := bootstrapReply{
		Step:      step,
		Questions: questions,
		List:      action.PageOf(notes, action.Paging{Limit: store.CountCap}),
	}
	for _, note := range notes {
		if note.isNew() {
			reply.Created++
		}
		if note.Outcome == outcomeRemoved {
			reply.Removed++
		}
	}
	return reply
}

func (r bootstrapReply) Print(p *term.Page) {
	switch r.Step {
	case planStep:
		p.Line("The repository suggests %s.", text.Count(r.Total, "note"))
		for _, q := range r.Questions {
			p.Field(q.ID, fmt.Sprintf("%s Now: %v.", q.Question, q.Answer))
		}
		p.Aside("`belay bootstrap preview` lists them, and `apply` stores them. Answer like --answers history=false.")
	case previewStep:
		r.List.Print(p)
		p.Line("It would store: %s.", text.Count(r.Created, "note"))
	case applyStep:
		r.List.Print(p)
		p.Line("Stored: %s.", text.Count(r.Created, "note"))
	case uninstallStep:
		r.List.Print(p)
		p.Line("Removed %s.", text.Count(r.Removed, "note"))
	}
}

func bootstrap(c *action.Call, in bootstrapInput) (bootstrapReply, error) {
	if in.Step == uninstallStep {
		return uninstall(c.Ctx, c.Workspace)
	}

	found, err := makePlan(c.Ctx, c.Workspace, in.Answers, in.Path)
	if err != nil {
		return bootstrapReply{}, err
	}
	if in.Step == planStep {
		return newBootstrapReply(in.Step, found.questions, found.notes), nil
	}

	if in.Step == previewStep {
		c.DryRun = true
	}
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		return storeSuggestions(c.Workspace, tx, found.notes, in.Answers.Review)
	})
	if err != nil {
		return bootstrapReply{}, err
	}
	return newBootstrapReply(in.Step, found.questions, found.notes), nil
}

// plan is the questions to ask, and the notes that their present answers let through.
type plan struct {
	questions []question
	notes     []suggestion
}

// makePlan reads all sources. If a folder of decision records is given, it looks for no other.
func makePlan(ctx context.Context, ws *workspace.Workspace, given answers, decisionFolder string) (plan, error) {
	files, err := ws.Repo.Files(ctx, ".")
	if err != nil {
		return plan{}, err
	}
	files = slices.DeleteFunc(files, isForeign)

	decisions, err := fromDecisionRecords(ctx, ws, files, decisionFolder)
	if err != nil {
		return plan{}, err
	}
	instructions := fromInstructionFiles(ws.Repo, files)

	commits, err := ws.Repo.Commits(ctx, commitsRead)
	if err != nil {
		ws.Warn("notes from git's history may be missing: %v", err)
	}
	history := fromHistory(commits, files)

	var p plan
	p.addSource("decisions", "from decision records", given.Decisions, decisions)
	p.addSource("instructions", "from instruction files, so that every harness gets them",
		given.Instructions, instructions)
	p.addSource("history", "guessed from git's history", given.History, history)
	p.questions = append(p.questions, question{
		ID:       "review",
		Question: "Should they wait until a person promotes each?",
		Answer:   given.Review,
	})
	return p, nil
}

// addSource asks about a source, unless that has nothing, and takes its notes if the answer is yes.
func (p *plan) addSource(id, origin string, answer bool, notes []suggestion) {
	if len(notes) == 0 {
		return
	}

	asked := fmt.Sprintf("Keep %s %s?", text.Count(len(notes), "note"), origin)
	p.questions = append(p.questions, question{ID: id, Question: asked, Answer: answer})
	if answer {
		p.notes = append(p.notes, notes...)
	}
}

// isForeign reports whether a file says nothing about the project itself: it is vendored, test data, or Belay's own.
func isForeign(file string) bool {
	parts := strings.Split(file, "/")
	return symbols.IsVendored(file) || slices.Contains(parts, "testdata") || slices.Contains(parts, ".belay")
}

// suggest makes a suggestion of a note that no other one refers to.
func suggest(kind *record.Kind, title, body, source, confidence string, paths ...string) suggestion {
	shownTitle := title
	if len(secret.Find(title+"\n"+body)) > 0 {
		shownTitle = "(it holds a credential)"
	}

	return suggestion{
		Kind:   kind.Name,
		Title:  shownTitle,
		Source: source,
		values: record.Values{
			record.Title.Given(title),
			record.Body.Given(body),
			record.Paths.Given(paths...),
			record.Confidence.Given(confidence),
		},
	}
}
