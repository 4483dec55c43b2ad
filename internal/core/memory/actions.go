// Package memory keeps a project's notes, and searches its records.
//
// A new note is curated (curate.go): it is stored, waits for a person, confirms a note that says the same, or is
// dropped with a receipt. A note that names code is anchored to hashes of that code (anchor.go), and reads as stale
// once they differ. The other files hold one action each, or what several of them share.
package memory

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns remember, search, ask and the actions that look after notes.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "remember",
			Summary: "Keep a fact, decision, constraint or trap for later agents. Never a credential.",
			Help: "A note with paths comes up when an agent works there, and reads as stale once that code " +
				"changes. FILE#SYMBOL ties it to one definition.",
			Category:   action.Memory,
			Tier:       action.Core,
			Effect:     action.Adds,
			Args:       []string{"title", "body"},
			Idempotent: true,
			Queues:     true,
			OverHTTP:   true,
		}, remember),
		action.Define(action.Spec{
			Name:        "instruction.add",
			Summary:     "Tell agents how to work: in all your projects, in this one, or one agent alone.",
			Category:    action.Memory,
			Tier:        action.Standard,
			Effect:      action.Adds,
			Args:        []string{"text"},
			Idempotent:  true,
			OverHTTP:    true,
			LocalFields: []string{"global"},
		}, addInstruction),
		action.Define(action.Spec{
			Name:     "instruction.list",
			Summary:  "List an agent's instructions: global, project, then its own. The later ones win.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listInstructions)),
		action.Define(action.Spec{
			Name:    "search",
			Summary: "Search notes, tasks and changes, best match first.",
			Help: "Any text is a valid query. Word order, case, accents and English endings do not matter, and " +
				"parseConfig matches \"parse config\".",
			Category:    action.Memory,
			Tier:        action.Core,
			Effect:      action.Reads,
			Args:        []string{"query"},
			Phrase:      true,
			OverHTTP:    true,
			LocalFields: []string{"linked"},
		}, search),
		action.Define(action.Spec{
			Name:        "ask",
			Summary:     "Get the passages that bear on a question, with their sources, and how well they cover it.",
			Category:    action.Memory,
			Tier:        action.Standard,
			Effect:      action.Reads,
			Args:        []string{"question"},
			Phrase:      true,
			OverHTTP:    true,
			LocalFields: []string{"linked"},
		}, ask),
		action.Define(action.Spec{
			Name:     "memory.pending",
			Summary:  "List the notes, and the checks of constraints, that wait for a person.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listPending)),
		action.Define(action.Spec{
			Name: "memory.promote",
			Summary: "Let a waiting note in, and write its check into the policy. For people, unless the policy " +
				"says otherwise.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Writing(promote)),
		action.Define(action.Spec{
			Name:     "memory.reject",
			Summary:  "Turn a waiting note down.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "reason"},
			OverHTTP: true,
		}, action.Writing(reject)),
		action.Define(action.Spec{
			Name:     "memory.confirm",
			Summary:  "Say that a note still holds, as the code is now.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id"},
			OverHTTP: true,
			Waives:   action.NoteUpkeep,
		}, action.Writing(confirm)),
		action.Define(action.Spec{
			Name:     "memory.receipts",
			Summary:  "List the notes that were dropped, each with its cause and next step.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listReceipts)),
		action.Define(action.Spec{
			Name:     "memory.policy",
			Summary:  "Show the policy for notes. A person can change it with set.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
		}, policy),
		action.Define(action.Spec{
			Name:     "memory.consolidate",
			Summary:  "Supersede notes that nearly repeat another. Nothing is deleted.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			OverHTTP: true,
			Waives:   action.NoteUpkeep,
		}, consolidate),
		action.Define(action.Spec{
			Name:     "memory.reclassify",
			Summary:  "Give a note another kind or, without an id, each fact that reads like another kind.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "kind"},
			OverHTTP: true,
		}, action.Writing(reclassify)),
		action.Define(action.Spec{
			Name: "memory.compact",
			Summary: "Replace several notes by one. The first call returns them and a token; the second takes your " +
				"summary.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"ids"},
			OverHTTP: true,
		}, compact),
		action.Define(action.Spec{
			Name:     "memory.graduate",
			Summary:  "Stage the notes that recur across linked projects in the organisation's memory.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			OverHTTP: true,
		}, graduate),
		action.Define(action.Spec{
			Name:     "memory.list",
			Summary:  "List the active notes, newest first.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(listNotes)),
		action.Define(action.Spec{
			Name:     "memory.health",
			Summary:  "List the notes that are stale, contradicted, orphaned or expired.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(health)),
		action.Define(action.Spec{
			Name:     "memory.map",
			Summary:  "Show what the notes are about, by kind, tag and folder.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(mapTopics)),
		action.Define(action.Spec{
			Name:        "memory.embed",
			Summary:     "Get vectors for all records from your embeddings endpoint.",
			Category:    action.Memory,
			Tier:        action.Standard,
			Effect:      action.Adds,
			NotForRoles: true,
		}, embedAll),
	}
}
