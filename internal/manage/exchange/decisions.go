package exchange

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// Decision is one decision record.
type Decision struct {
	Ref, File, Title string
	Values           record.Values // without its ref and links
	Supersedes       []string      // refs
}

// Decisions reads a folder of decision records without importing them, and warns of those that it cannot read.
func Decisions(ctx context.Context, ws *workspace.Workspace, root string) ([]Decision, error) {
	records, err := readADRs(ctx, reader{origin: ws.Origin, console: ws.Console}, root)
	if err != nil {
		return nil, err
	}
	superseded := supersededRefs(records)
	isLinkOrRef := func(v record.Value) bool { return v.Field.Link || v.Field == record.Ref }

	var decisions []Decision
	for _, rec := range records {
		if rec.isLeftOut {
			continue
		}
		if rec.isSkipped() {
			ws.Warn("%s: %s", rec.position, rec.skipReason)
			continue
		}

		decisions = append(decisions, Decision{
			Ref:        rec.ref,
			File:       rec.File,
			Title:      rec.valueOf(record.Title),
			Values:     slices.DeleteFunc(slices.Clone(rec.values), isLinkOrRef),
			Supersedes: slices.DeleteFunc(superseded[rec.ref], isBlank),
		})
	}
	return decisions, nil
}

// supersededRefs returns, for each ref, the refs that it supersedes, whichever of the two records says so. A name that
// no record has gives "".
func supersededRefs(records []*incoming) map[string][]string {
	refOf := map[string]string{}
	for _, rec := range records {
		for _, alias := range rec.aliases {
			refOf[alias] = rec.ref
		}
		refOf[rec.ref] = rec.ref
	}

	superseded := map[string][]string{}
	for _, rec := range records {
		for _, older := range rec.valuesOf(record.Supersedes) {
			superseded[rec.ref] = append(superseded[rec.ref], refOf[older])
		}
		for _, s := range rec.statements { // a decision record states only who supersedes it
			newer := refOf[s.about]
			superseded[newer] = append(superseded[newer], rec.ref)
		}
	}
	return superseded
}
