// Package capture makes notes of what nobody wrote as a note: a quick line (capture.go), a session's transcript
// (extract.go), or what a repository has already (bootstrap.go). All of them are curated like any other note.
package capture

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns capture, bootstrap and memory.extract.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:    "capture",
			Summary: "Keep a quick line as the kind of note, or the task, that it reads like.",
			Help: "A start such as \"trap:\" names the kind. #words become tags, and the files that it names its " +
				"paths.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"text"},
			Phrase:   true,
			Queues:   true,
			OverHTTP: true,
		}, capture),
		action.Define(action.Spec{
			Name:    "bootstrap",
			Summary: "Make first notes of the repository's decision records, instruction files and history.",
			Help: "plan asks a few questions, preview lists the notes, apply stores them, and uninstall removes " +
				"those that nobody has touched since.",
			Category:   action.Setup,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"step"},
			Idempotent: true,
		}, bootstrap),
		action.Define(action.Spec{
			Name: "memory.extract",
			Summary: "Have your harness propose notes from a session's transcript. With your opt-in, the hook does " +
				"so as each session ends.",
			Category: action.Memory,
			Tier:     action.Admin,
			Effect:   action.Adds,
			Args:     []string{"harness", "transcript"},
		}, extract),
	}
}
