package memory

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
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

func globalFile() (string, error) {
	dir, err := config.UserDir()
	return filepath.Join(dir, "instructions.md"), err
}

// GlobalInstructions returns the user's own, for every project: each item or paragraph of a Markdown file.
func GlobalInstructions() (all []string, err error) {
	name, homeless := globalFile()
	data, err := os.ReadFile(name)
	if homeless != nil || fsx.Missing(err) {
		return nil, nil
	}
	continues := false
	for line := range strings.Lines(string(text.Decode(data[:min(len(data), schema.MaxText)]))) {
		line = strings.TrimSpace(line)
		item := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
		switch {
		case line == "" || line[0] == '#':
		case item:
			all = append(all, strings.TrimSpace(line[2:]))
		case continues:
			all[len(all)-1] += " " + line
		default:
			all = append(all, line)
		}
		continues = line != "" && line[0] != '#'
	}
	return all, err
}

// isFor reports whether an audience is the agent's name, its harness, its role, or the worker that it is a run of.
func isFor(agent workspace.Caller, audience string) bool {
	name := fsx.Fold(agent.Name)
	return audience == name || audience == agent.Harness || audience == agent.Role || agent.Assigned != "" && audience == name[:max(strings.LastIndexByte(name, '-'), 0)]
}

// sameAudience reports whether two notes are for the same agents, so that one can stand for the other.
func sameAudience(a, b *record.Record) bool {
	return fsx.Fold(a.Get(record.Audience)) == fsx.Fold(b.Get(record.Audience))
}

// forAudienceOf makes a proposal be for the same agents as an older note, if its kind can say so.
func (p Proposal) forAudienceOf(older *record.Record) Proposal {
	if p.Kind == record.Instruction {
		p.Values = append(p.Values, record.Audience.Given(older.Get(record.Audience)))
	}
	return p
}

// Addressed returns the ids of the live instructions that are for the agent in particular, and of those that are for others.
func Addressed(tx *store.Tx, agent workspace.Caller) (mine, others []string, err error) {
	var id, audience string
	err = tx.Each("SELECT id, value FROM labels CROSS JOIN records WHERE name = ? AND records.num = labels.num AND status = 'active' AND expires > ? ORDER BY born DESC",
		[]any{store.LabelFor, tx.Micros()}, []any{&id, &audience}, func() error {
			if isFor(agent, audience) {
				mine = append(mine, id)
			} else {
				others = append(others, id)
			}
			return nil
		})
	return mine, others, err
}

type instruction struct {
	ID    string `json:"id,omitempty"`
	Layer string `json:"layer"`
	For   string `json:"for,omitempty"`
	Text  string `json:"text"`
}

func (i instruction) Print(p *term.Page) {
	p.Row(cmp.Or(record.Short(i.ID), "(yours) "), cmp.Or(i.For, i.Layer), i.Text)
}

type instructionsInput struct {
	For string `json:"for" is:"word" doc:"As this agent, worker, role or harness gets them. Default: as you do"`
	All bool   `json:"all" doc:"Also those for other agents"`
	action.Paging
}

func instructions(c *action.Call, tx *store.Tx, in instructionsInput) (action.List[instruction], error) {
	var all []instruction
	global, globalErr := GlobalInstructions()
	for _, said := range global {
		all = append(all, instruction{Layer: globalLayer, Text: said})
	}
	agent := c.Caller
	if in.For != "" {
		agent = workspace.Caller{Actor: oplog.Actor{Name: in.For}}
	}
	notes, err := tx.Records(tx.Current(store.Of(record.Instruction)))
	for _, layer := range []string{projectLayer, agentLayer} {
		for _, note := range notes {
			audience := note.Get(record.Audience)
			if (audience != "") == (layer == agentLayer) && (audience == "" || in.All || isFor(agent, fsx.Fold(audience))) {
				all = append(all, instruction{note.ID, layer, audience, text.Clip(strings.TrimSpace(note.Get(record.Title)+"\n"+note.Get(record.Body)), 2000)})
			}
		}
	}
	return action.PageOf(all, in.Paging), cmp.Or(globalErr, err)
}

type instructInput struct {
	Text       string   `json:"text" is:"required line" doc:"What to do, in one sentence"`
	For        string   `json:"for" is:"word" doc:"Only for this agent, worker, role or harness"`
	Global     bool     `json:"global" doc:"For all your projects, on this machine. For people only"`
	Supersedes []string `json:"supersedes" is:"word" doc:"Ids of the instructions that it replaces"`
}

// Check implements action.Checker.
func (in *instructInput) Check(issues *fault.Issues) {
	if in.Global && (in.For != "" || len(in.Supersedes) > 0) {
		issues.Add("global", "cannot be given with for or supersedes")
	}
}

func instruct(c *action.Call, in instructInput) (term.Printer, error) {
	if !in.Global {
		return Offer(c.Ctx, c.Workspace, Proposal{Kind: record.Instruction, Values: record.Values{
			record.Title.Given(in.Text), record.Audience.Given(in.For), record.Supersedes.Given(in.Supersedes...),
		}}, nil)
	}
	out := instruction{Layer: globalLayer, Text: text.Line(in.Text)}
	name, err := globalFile()
	has, hasErr := GlobalInstructions()
	switch {
	case !c.Caller.Person:
		return out, fault.New(fault.Refused, "global instructions are a person's own, and you are the agent %s", c.Caller.Name).WithHint("Leave global out, for this project alone.")
	case len(secret.Find(in.Text)) > 0:
		return out, fault.New(fault.Secret, "the instruction looks like it holds a credential").WithHint("Say where the credential is kept instead.")
	case cmp.Or(err, hasErr) != nil || c.DryRun || slices.Contains(has, out.Text):
		return out, cmp.Or(err, hasErr)
	}
	data, _ := os.ReadFile(name) // it was just read, or is not there
	if data = text.Decode(data); len(data) > 0 && data[len(data)-1] != '\n' {
		data = append(data, '\n')
	}
	return out, fsx.Save(name, append(data, "- "+out.Text+"\n"...))
}
