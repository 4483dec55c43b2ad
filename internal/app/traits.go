package app

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
)

const offered = `start context finish status task sequence vocabulary lease mail handoff request who board audit denials policy stats digest changes
	change.apply change.begin change.add change.check change.abort change.seal change.rollback change.undo change.status change.list change.show file.read why
	remember instruction search ask capture memory.list memory.pending memory.promote memory.reject memory.confirm memory.receipts memory.consolidate
	memory.reclassify memory.compact memory.graduate memory.health memory.map code.status code.find code.brief
	record.get record.find record.create record.update record.transition record.remove record.restore record.link record.unlink record.history record.trace
	dispatch.analyze dispatch.list dispatch.show dispatch.cancel mission.draft mission.propose mission.list mission.show mission.cancel recipe proposal
	skill role.list role.propose registry.list whoami schema`

// declareTraits sets the traits that the actions do not declare themselves yet.
func declareTraits(all action.Catalogue) {
	names := strings.Fields(offered)
	for _, a := range all {
		a.OverHTTP = slices.Contains(names, a.Name) || slices.Contains(names, a.Command()[0])
		a.LocalFields = []string{"linked", "global", "worktree", "audio"}
		if a.Command()[0] == "skill" {
			a.LocalFields = append(a.LocalFields, "path")
		}
		a.NeedsWorktree = a.Name == "start" || a.Name == "finish"
		a.EndsWork = a.Name == "finish"
		a.ShowsTasks = a.Name == "record.get"
		a.PicksReady = a.Name == "task.ready" || a.Name == "task.next"
		a.ChoosesBackend = a.Name == "migrate" || a.Name == "init"
		switch a.Name {
		case "task.break":
			a.Waives = action.Claims
		case "import", "record.move":
			a.Waives = action.Vocabulary
		case "memory.consolidate", "memory.confirm":
			a.Waives = action.NoteUpkeep
		}
	}
}
