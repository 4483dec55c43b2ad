// Package memory keeps notes true: it curates what comes in, ties notes to the
// code, and finds records.
package memory

import "github.com/belay-dev/belay/internal/action"

// Actions returns remember, search, ask and the actions that look after notes.
func Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: "memory." + name, Summary: summary, Category: action.Memory, Tier: action.Standard, Effect: effect, Args: args}
	}
	return []*action.Action{
		action.Define(action.Spec{
			Name: "remember", Category: action.Memory, Tier: action.Core, Effect: action.Adds, Args: []string{"title", "body"}, Idempotent: true, Queues: true,
			Summary: "Keep a fact, decision, constraint or trap for later agents. Never a credential.",
			Help:    "A note with paths comes up when an agent works there, and reads as stale once that code changes. FILE#SYMBOL ties it to one definition.",
		}, remember),
		action.Define(action.Spec{
			Name: "instruction.add", Category: action.Memory, Tier: action.Standard, Effect: action.Adds, Args: []string{"text"}, Idempotent: true,
			Summary: "Tell agents how to work: in all your projects, in this one, or one agent alone.",
		}, instruct),
		action.Define(action.Spec{
			Name: "instruction.list", Category: action.Memory, Tier: action.Standard,
			Summary: "List an agent's instructions: global, project, then its own. The later ones win.",
		}, action.Reading(instructions)),
		action.Define(action.Spec{
			Name: "search", Category: action.Memory, Tier: action.Core, Args: []string{"query"}, Phrase: true,
			Summary: "Search notes, tasks and changes, best match first.",
			Help:    "Any text is a valid query. Word order, case, accents and English endings do not matter, and parseConfig matches \"parse config\".",
		}, search),
		action.Define(action.Spec{
			Name: "ask", Category: action.Memory, Tier: action.Standard, Args: []string{"question"}, Phrase: true,
			Summary: "Get the passages that bear on a question, with their sources, and how well they cover it.",
		}, ask),
		action.Define(spec("pending", action.Reads, "List the notes, and the checks of constraints, that wait for a person."), action.Reading(pending)),
		action.Define(spec("promote", action.Adds, "Let a waiting note in, and write its check into the policy. For people, unless the policy says otherwise.", "id"), action.Writing(promote)),
		action.Define(spec("reject", action.Replaces, "Turn a waiting note down.", "id", "reason"), action.Writing(reject)),
		action.Define(spec("confirm", action.Adds, "Say that a note still holds, as the code is now.", "id"), action.Writing(confirm)),
		action.Define(spec("receipts", action.Reads, "List the notes that were dropped, each with its cause and next step."), action.Reading(receipts)),
		action.Define(spec("policy", action.Replaces, "Show the policy for notes. A person can change it with set."), policy),
		action.Define(spec("consolidate", action.Replaces, "Supersede notes that nearly repeat another. Nothing is deleted."), consolidate),
		action.Define(spec("reclassify", action.Replaces, "Give a note another kind or, without an id, each fact that reads like another kind.", "id", "kind"), action.Writing(reclassify)),
		action.Define(spec("compact", action.Replaces, "Replace several notes by one. The first call returns them and a token; the second takes your summary.", "ids"), compact),
		action.Define(spec("graduate", action.Adds, "Stage the notes that recur across linked projects in the organisation's memory."), graduate),
		action.Define(spec("list", action.Reads, "List the active notes, newest first."), action.Reading(listNotes)),
		action.Define(spec("health", action.Reads, "List the notes that are stale, contradicted, orphaned or expired."), action.Reading(health)),
		action.Define(spec("map", action.Reads, "Show what the notes are about, by kind, tag and folder."), action.Reading(overview)),
		action.Define(spec("embed", action.Adds, "Get vectors for all records from your embeddings endpoint."), embedAll),
	}
}
