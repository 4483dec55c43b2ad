package memory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The layers of instructions, from the widest. Where two disagree, the narrower one holds.
const (
	globalLayer  = "global"
	projectLayer = "project"
	agentLayer   = "agent"
)

const maxInstructionShown = 2000 // bytes

type instruction struct {
	ID    string `json:"id,omitempty"`
	Layer string `json:"layer"`
	For   string `json:"for,omitempty"`
	Text  string `json:"text"`
}

func (i instruction) Print(p *term.Page) {
	p.Row(cmp.Or(record.Short(i.ID), "(yours) "), cmp.Or(i.For, i.Layer), i.Text)
}

func instructionOf(note *record.Record, layer string) instruction {
	whole := strings.TrimSpace(note.Get(record.Title) + "\n" + note.Get(record.Body))
	return instruction{
		ID:    note.ID,
		Layer: layer,
		For:   note.Get(record.Audience),
		Text:  text.Clip(whole, maxInstructionShown),
	}
}

type listInstructionsInput struct {
	For string `json:"for" is:"word" doc:"As this agent, worker, role or harness gets them. Default: as you do"`
	All bool   `json:"all" doc:"Also those for other agents"`
	action.Paging
}

func listInstructions(c *action.Call, tx *store.Tx, in listInstructionsInput) (action.List[instruction], error) {
	agent := c.Caller
	if in.For != "" {
		agent = workspace.Caller{Actor: oplog.Actor{Name: in.For}}
	}

	lines, err := GlobalInstructions()
	if err != nil {
		return action.List[instruction]{}, err
	}
	notes, err := tx.Records(tx.Current(store.Of(record.Instruction)))
	if err != nil {
		return action.List[instruction]{}, err
	}

	var global, project, addressed []instruction
	for _, line := range lines {
		global = append(global, instruction{Layer: globalLayer, Text: line})
	}
	for _, note := range notes {
		audience := note.Get(record.Audience)
		switch {
		case audience == "":
			project = append(project, instructionOf(note, projectLayer))
		case in.All || isFor(agent, fsx.Fold(audience)):
			addressed = append(addressed, instructionOf(note, agentLayer))
		}
	}
	return action.PageOf(slices.Concat(global, project, addressed), in.Paging), nil
}

type addInstructionInput struct {
	Text       string   `json:"text" is:"required line" doc:"What to do, in one sentence"`
	For        string   `json:"for" is:"word" doc:"Only for this agent, worker, role or harness"`
	Global     bool     `json:"global" doc:"For all your projects, on this machine. For people only"`
	Supersedes []string `json:"supersedes" is:"word" doc:"Ids of the instructions that it replaces"`
}

// Check implements action.Checker.
func (in *addInstructionInput) Check(issues *fault.Issues) {
	if in.Global && (in.For != "" || len(in.Supersedes) > 0) {
		issues.Add("global", "cannot be given with for or supersedes")
	}
}

// addInstruction replies with an Outcome, or with the instruction if that is global.
func addInstruction(c *action.Call, in addInstructionInput) (term.Printer, error) {
	if !in.Global {
		return Offer(c.Ctx, c.Workspace, Proposal{Kind: record.Instruction, Values: record.Values{
			record.Title.Given(in.Text),
			record.Audience.Given(in.For),
			record.Supersedes.Given(in.Supersedes...),
		}})
	}

	if !c.Caller.Person {
		return nil, fault.New(fault.Refused,
			"global instructions are a person's own, and you are the agent %s", c.Caller.Name).
			WithHint("Leave global out, for this project alone.")
	}
	if len(secret.Find(in.Text)) > 0 {
		return nil, fault.New(fault.Secret, "the instruction looks like it holds a credential").
			WithHint("Say where the credential is kept instead.")
	}

	line := text.Line(in.Text)
	if err := addGlobalInstruction(line, c.DryRun); err != nil {
		return nil, err
	}
	return instruction{Layer: globalLayer, Text: line}, nil
}
