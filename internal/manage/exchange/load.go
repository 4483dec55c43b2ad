package exchange

import (
	"cmp"
	"fmt"
	"slices"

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

// load creates the sources that are new and sound, and marks the others.
func load(ws *workspace.Workspace, tx *store.Tx, sources []*source) error {
	byName, err := identify(ws, tx, sources)
	if err != nil {
		return err
	}
	for done := 0; done < len(sources); done += recordsPerOp {
		ws.Progress("checking", done, len(sources))
		if err := judge(ws, tx, sources[done:min(done+recordsPerOp, len(sources))]); err != nil {
			return err
		}
	}
	if err := link(tx, sources, byName); err != nil {
		return err
	}
	records, size := 0, 0
	for i, s := range sources {
		if ws.Progress("writing", i, len(sources)); !s.isNew() {
			continue
		}
		for _, put := range tx.Add(s.draft()).Edit().Puts {
			size += len(put.Value)
		}
		if records, s.values = records+1, nil; records == recordsPerOp || size > bytesPerOp {
			if err := tx.Seal(); err != nil {
				return err
			}
			records, size = 0, 0
		}
	}
	return linkLate(ws.Console, tx, sources)
}

// identify gives each source an id that follows from its ref, or else from
// its content. So a repeated import finds its records, and two clones that
// import one file make the same ones.
func identify(ws *workspace.Workspace, tx *store.Tx, sources []*source) (byName map[string]*source, err error) {
	byName = map[string]*source{}
	repeats := map[string]int{}
	for _, s := range sources {
		if s.fault == "" {
			s.sum = s.fingerprint()
		}
		if s.fullRef != "" && s.fault == "" {
			if err := qualify(ws, tx, s, byName); err != nil {
				return nil, err
			}
		}
		s.namesake = cmp.Or(byName[s.ref], byName[s.id])
		for _, name := range append([]string{s.ref, s.id}, s.aliases...) {
			if name != "" && byName[name] == nil {
				byName[name] = s
			}
		}
		if s.fault != "" {
			continue
		}
		if s.ref != "" {
			s.id = cmp.Or(s.id, shortSum(ws.ProjectID(), "ref", s.ref))
		} else {
			repeats[s.sum]++
			s.id = cmp.Or(s.id, shortSum(ws.ProjectID(), s.sum, fmt.Sprint(repeats[s.sum])))
		}
	}
	return byName, nil
}

// judge marks the sources that are here already, and those that cannot be created.
func judge(ws *workspace.Workspace, tx *store.Tx, sources []*source) error {
	var ids, refs []string
	for _, s := range sources {
		ids, refs = append(ids, s.id), append(refs, s.ref)
	}
	byID, byRef := map[string]*record.Record{}, map[string]*record.Record{}
	for _, q := range slices.Concat(store.Among("id", ids), store.Among("ref", refs)) {
		found, err := tx.Records(q)
		if err != nil {
			return err
		}
		for _, r := range found {
			byID[r.ID], byRef[r.Get(record.Ref)] = r, r
		}
	}
	delete(byRef, "")
	for _, s := range sources {
		switch existing, first := cmp.Or(byID[s.id], byRef[s.ref]), s.namesake; {
		case s.fault != "":
		case existing != nil:
			if s.id, s.known = existing.ID, true; existing.Get(record.Imported) != s.sum && !isExportOf(tx, existing, s) {
				s.fault = fmt.Sprintf("record %s has this id or ref, and other content; an import never overwrites", record.Short(s.id))
			}
		case first != nil && first.isNew() && first.sum == s.sum:
			s.known = true
		case first != nil && !first.expected:
			s.fault = first.String() + " has the same id or ref"
		case s.isPrivate() && ws.Store.Server != "":
			s.fault = "it is private, and this store is on a server"
		default:
			if err := s.draft().Check(); err != nil {
				s.fault = err.Error()
			}
		}
	}
	return nil
}

func qualify(ws *workspace.Workspace, tx *store.Tx, s *source, byName map[string]*source) error {
	s.id = shortSum(ws.ProjectID(), "ref", s.fullRef)
	others, err := tx.IDs(store.Query{Where: "ref = ? AND id <> ?", Args: []any{s.ref, s.id}})
	if len(others) > 0 || byName[s.ref] != nil {
		s.ref, s.valuesOf(record.Ref)[0] = s.fullRef, s.fullRef
	}
	return err
}

// linkLate gives records of an earlier import their links to those that are new.
func linkLate(console *workspace.Console, tx *store.Tx, sources []*source) error {
	made := 0
	for _, s := range sources {
		for _, v := range s.late {
			if err := tx.Seal(); err != nil {
				return err
			}
			r, loadErr := tx.Load(s.id)
			cycle, err := tx.Cycle(s.id, v.Field, v.Values)
			if err := cmp.Or(loadErr, err); err != nil {
				return err
			}
			if r != nil && !r.IsAbsent() && r.Kind.Field(v.Field.Name) != nil && (cycle == nil || !v.Field.Acyclic) && (v.Field.Many || r.Get(v.Field) == "") {
				tx.Edit(r).Add(v.Field, v.Values...)
				made++
			}
		}
	}
	if made > 0 {
		console.Warn("made %s that an earlier import could not", text.Count(made, "link"))
	}
	return nil
}

func isExportOf(tx *store.Tx, r *record.Record, s *source) bool {
	line, err := lineOf(tx, r)
	return err == nil && parseLine(line, map[string]*record.Kind{}).fingerprint() == s.sum
}
