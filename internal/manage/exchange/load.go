package exchange

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// These keep ops small enough to read one record's history quickly. All of an import's ops still commit together.
const (
	recordsPerOp = 100
	bytesPerOp   = 1 << 20
)

const recordsPerLookup = 100

const privateOnServer = "it is private, and this store is on a server"

// loader puts incoming records into a store.
type loader struct {
	tx       *store.Tx
	console  *workspace.Console
	project  string
	onServer bool
}

func newLoader(ws *workspace.Workspace, tx *store.Tx) loader {
	return loader{tx: tx, console: ws.Console, project: ws.ProjectID(), onServer: ws.Store.Server != ""}
}

// load creates the records that are new and sound, and marks the others as present or skipped.
func (l loader) load(records []*incoming) error {
	byName, err := l.identify(records)
	if err != nil {
		return err
	}

	for start := 0; start < len(records); start += recordsPerLookup {
		l.console.Progress("checking", start, len(records))
		end := min(start+recordsPerLookup, len(records))
		if err := l.checkBatch(records[start:end]); err != nil {
			return err
		}
	}

	if err := resolveLinks(l.tx, records, byName); err != nil {
		return err
	}
	if err := l.create(records); err != nil {
		return err
	}
	if err := l.followAll(records); err != nil {
		return err
	}
	return l.addLateLinks(records)
}

// nameIndex holds the first record of an import that has each ref, id or alias.
type nameIndex map[string]*incoming

func (byName nameIndex) add(rec *incoming) {
	rec.sameName = cmp.Or(byName[rec.ref], byName[rec.id])
	for _, name := range append([]string{rec.ref, rec.id}, rec.aliases...) {
		if name != "" && byName[name] == nil {
			byName[name] = rec
		}
	}
}

// identify gives each record that has no id one that follows from its ref, or else from its content. So a repeated
// import finds its records, and two clones that import one file make the same ones.
func (l loader) identify(records []*incoming) (nameIndex, error) {
	byName := make(nameIndex, len(records))
	repeats := map[string]int{} // by fingerprint
	for _, rec := range records {
		if rec.isSkipped() {
			byName.add(rec) // so that a link to it can say what happened
			continue
		}

		rec.fingerprint = fingerprintOf(rec)
		if rec.qualifiedRef != "" {
			if err := l.qualify(rec, byName); err != nil {
				return nil, err
			}
		}
		byName.add(rec)

		if rec.ref != "" {
			rec.id = cmp.Or(rec.id, shortSum(l.project, "ref", rec.ref))
			continue
		}
		repeats[rec.fingerprint]++
		rec.id = cmp.Or(rec.id, shortSum(l.project, rec.fingerprint, strconv.Itoa(repeats[rec.fingerprint])))
	}
	return byName, nil
}

// qualify identifies a record by its qualified ref. It keeps its plain ref unless another record has that.
func (l loader) qualify(rec *incoming, byName nameIndex) error {
	rec.id = shortSum(l.project, "ref", rec.qualifiedRef)
	isTaken, err := isRefOfAnother(l.tx, rec.ref, rec.id)
	if err != nil {
		return err
	}

	if isTaken || byName[rec.ref] != nil {
		rec.ref = rec.qualifiedRef
		rec.valuesOf(record.Ref)[0] = rec.qualifiedRef
	}
	return nil
}

// checkBatch marks the records that are present already, and skips those that cannot be created.
func (l loader) checkBatch(batch []*incoming) error {
	var ids, refs []string
	for _, rec := range batch {
		ids = append(ids, rec.id)
		refs = append(refs, rec.ref)
	}
	found, err := recordsNamed(l.tx, ids, refs)
	if err != nil {
		return err
	}

	byID := map[string]*record.Record{}
	byRef := map[string]*record.Record{}
	for _, r := range found {
		byID[r.ID] = r
		if ref := r.Get(record.Ref); ref != "" {
			byRef[ref] = r
		}
	}

	for _, rec := range batch {
		if rec.isSkipped() {
			continue
		}
		stored := cmp.Or(byID[rec.id], byRef[rec.ref])
		if stored != nil {
			l.checkAgainstStored(rec, stored)
		} else {
			l.checkUnstored(rec)
		}
	}
	return nil
}

func (l loader) checkAgainstStored(rec *incoming, stored *record.Record) {
	rec.id = stored.ID
	rec.isPresent = true
	if rec.followsSource && stored.Kind == rec.kind {
		rec.stored = stored
		return
	}

	isSame := stored.Get(record.Imported) == rec.fingerprint || isExportOf(l.tx, stored, rec)
	if !isSame {
		const conflict = "record %s has this id or ref, and other content; an import never overwrites"
		rec.skipReason = fmt.Sprintf(conflict, record.Short(rec.id))
	}
}

// isExportOf reports whether an incoming record is just what an export of a stored one would bring.
func isExportOf(tx *store.Tx, stored *record.Record, rec *incoming) bool {
	line, err := formatLine(tx, stored)
	if err != nil {
		return false
	}

	exported := parseLine(line, unknownFields{})
	if exported.kind == nil { // no export holds its kind, as with a tool
		return false
	}
	return fingerprintOf(exported) == rec.fingerprint
}

func (l loader) checkUnstored(rec *incoming) {
	first := rec.sameName
	switch {
	case first != nil && first.isNew() && first.fingerprint == rec.fingerprint:
		rec.isPresent = true
	case first != nil && !first.isLeftOut:
		rec.skipReason = first.String() + " has the same id or ref"
	case rec.isPrivate() && l.onServer:
		rec.skipReason = privateOnServer
	default:
		if err := rec.draft().Check(); err != nil {
			rec.skipReason = err.Error()
		}
	}
}

func (l loader) create(records []*incoming) error {
	var opRecords, opBytes int
	for i, rec := range records {
		l.console.Progress("writing", i, len(records))
		if !rec.isNew() {
			continue
		}

		draft := l.tx.Add(rec.draft())
		rec.values = nil // a large import would otherwise hold everything twice
		opRecords++
		for _, put := range draft.Edit().Puts {
			opBytes += len(put.Value)
		}
		if opRecords < recordsPerOp && opBytes <= bytesPerOp {
			continue
		}

		if err := l.tx.Seal(); err != nil {
			return err
		}
		// A record's age is its op's time and its place there, in microseconds. So this keeps the order of the source,
		// and the indexes by age grow at their ends.
		l.tx.Now = l.tx.Now.Add(time.Duration(opRecords) * time.Microsecond)
		opRecords = 0
		opBytes = 0
	}
	return nil
}

// addLateLinks gives records of an earlier import their links to those that are new.
func (l loader) addLateLinks(records []*incoming) error {
	made := 0
	for _, rec := range records {
		hasNewDependency := false
		for _, link := range rec.lateLinks {
			isMade, err := l.addLateLink(rec.id, link)
			if err != nil {
				return err
			}
			if isMade {
				made++
				hasNewDependency = hasNewDependency || link.Field == record.After || link.Field == record.Parent
			}
		}

		if hasNewDependency {
			if err := l.liftHold(rec); err != nil {
				return err
			}
		}
	}

	if made > 0 {
		l.console.Warn("made %s that an earlier import could not", text.Count(made, "link"))
	}
	return nil
}

// addLateLink makes a link if the record, which may have been edited since, still has room for it.
func (l loader) addLateLink(id string, link record.Value) (bool, error) {
	if err := l.tx.Seal(); err != nil { // the search for a cycle sees only what is written
		return false, err
	}
	r, err := l.tx.Load(id)
	if err != nil {
		return false, err
	}
	if r == nil || r.IsAbsent() || r.Kind.Field(link.Field.Name) == nil {
		return false, nil
	}
	if !link.Field.Many && r.Get(link.Field) != "" {
		return false, nil
	}

	cycle, err := l.tx.Cycle(id, link.Field, link.Values)
	if err != nil {
		return false, err
	}
	if cycle != nil && link.Field.Acyclic {
		return false, nil
	}

	l.tx.Edit(r).Add(link.Field, link.Values...)
	return true, nil
}
