package store

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// IDLength is the number of hex digits in an id.
const IDLength = 20

// NewID returns a random id.
func NewID() string {
	raw := make([]byte, IDLength/2)
	_, _ = rand.Read(raw) // never fails
	return hex.EncodeToString(raw)
}

// IsID reports whether NewID could have returned a string.
func IsID(s string) bool { return len(s) == IDLength && strings.Trim(s, "0123456789abcdef") == "" }

// Create starts a record of the given kind.
func (tx *Tx) Create(kind *record.Kind) *record.Draft {
	id := cmp.Or(tx.nextID, NewID())
	tx.nextID = ""
	return tx.Add(record.Create(id, kind))
}

// Drafted returns the transaction's draft for an id, or nil.
func (tx *Tx) Drafted(id string) *record.Draft { return tx.draftOf[id] }

// Drafts returns those that are not sealed yet.
func (tx *Tx) Drafts() []*record.Draft { return tx.drafts }

// Edit returns the transaction's draft for a record.
func (tx *Tx) Edit(r *record.Record) *record.Draft {
	if d := tx.draftOf[r.ID]; d != nil {
		return d
	}
	return tx.Add(&record.Draft{Base: r})
}

// Add takes a draft into the transaction.
func (tx *Tx) Add(d *record.Draft) *record.Draft {
	if tx.draftOf == nil {
		tx.draftOf = map[string]*record.Draft{}
	}
	tx.drafts, tx.draftOf[d.Base.ID] = append(tx.drafts, d), d
	return d
}

// Seal checks the drafts, appends them to the log as one op, and applies it. Private records get an op of their own.
// Update does this at its end; call it earlier to read the result. Records
// read before a Seal must be read again before they are edited.
func (tx *Tx) Seal() error {
	if len(tx.drafts) == 0 {
		return nil
	}
	if tx.writer == nil {
		return errors.New("store: a write inside a view")
	}
	for i := 0; i < len(tx.drafts); i++ { // rules may add drafts
		for _, rule := range tx.writer.Rules {
			if err := rule(tx, tx.drafts[i]); err != nil {
				return err
			}
		}
	}
	defer tx.reveal()()
	edits := map[bool][]oplog.Edit{} // by privacy
	drafts := tx.drafts
	for _, d := range drafts {
		if edit := d.Edit(); len(edit.Puts) > 0 {
			if err := errors.Join(d.Check(), tx.checkPrivacy(d)); err != nil {
				return err
			}
			edits[d.IsPrivate()] = append(edits[d.IsPrivate()], edit)
		}
	}
	if err := tx.checkRefs(); err != nil {
		return err
	}
	tx.drafts, tx.draftOf = nil, nil
	for _, private := range []bool{false, true} {
		if origin := tx.origin(); len(edits[private]) > 0 {
			origin.Private = private
			if err := tx.write(origin, edits[private]); err != nil {
				return err
			}
		}
	}
	for _, d := range drafts {
		if err := tx.checkCycles(d); err != nil {
			return err
		}
	}
	return nil
}

// Saved seals the transaction, and returns a draft's record as it now is.
func (tx *Tx) Saved(d *record.Draft) (*record.Record, error) {
	if err := tx.Seal(); err != nil {
		return nil, err
	}
	return tx.Load(d.Base.ID)
}

func (tx *Tx) origin() oplog.Origin {
	return oplog.Origin{Project: tx.store.Project, Action: tx.writer.Action, Actor: tx.writer.Actor, Time: tx.Now}
}

func (tx *Tx) write(origin oplog.Origin, edits []oplog.Edit) error {
	op, err := oplog.Seal(origin, edits, rand.Reader)
	switch {
	case err != nil:
		return err
	case origin.Adopts != "":
		return tx.admit(op)
	default:
		return tx.append(op)
	}
}

// checkPrivacy keeps private records off a server, and out of shared records' links.
func (tx *Tx) checkPrivacy(d *record.Draft) error {
	switch onServer := tx.store.Server != ""; {
	case d.IsPrivate() && tx.store.hidesPrivate:
		return fault.New(fault.Refused, "a private record is written only on its own machine").WithHint("Use the command line there.")
	case d.IsPrivate() && onServer:
		return fault.New(fault.Refused, "a private record never leaves its machine, and this store is on a server")
	case d.IsPrivate(), onServer: // which has none to link to
		return nil
	}
	for _, f := range d.Base.Kind.Fields {
		if !f.Link {
			continue
		}
		for _, id := range d.Written(f) {
			private, err := One[bool](tx, "SELECT TRUE FROM records r JOIN ops ON ops.seq = r.seq WHERE r.id = ? AND sort = ?", id, sortPrivate)
			if other := tx.draftOf[id]; private || other != nil && other.IsPrivate() {
				err = fault.Issues{{Path: f.Name, Message: "names the private record " + record.Short(id) + ", which a shared one cannot"}}.As(fault.Refused)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *Tx) checkRefs() error {
	var refs []string
	takers := map[string]string{}
	for _, d := range tx.drafts {
		for _, ref := range d.Written(record.Ref) {
			refs, takers[ref] = append(refs, ref), d.Base.ID
		}
	}
	for _, q := range Among("ref", refs) {
		others, err := tx.Items(q)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(others, func(other record.Item) bool { return other.ID != takers[other.Ref] }); i >= 0 {
			return fault.New(fault.Conflict, "record %s already has the ref %s", record.Short(others[i].ID), schema.Quote(others[i].Ref))
		}
	}
	return nil
}

// checkCycles runs once the draft's links are in the table.
func (tx *Tx) checkCycles(d *record.Draft) error {
	for _, f := range d.Base.Kind.Fields {
		// A new record links only to older ones; an import checks its own.
		if !f.Acyclic || d.IsNew() || d.Get(record.Removed) != "" {
			continue
		}
		added := d.Written(f)
		if d.Base.IsRemoved() { // restoring it brings its links back
			added = d.List(f)
		}
		cycle, err := tx.Cycle(d.Base.ID, f, added)
		if err != nil {
			return err
		}
		if cycle != nil {
			shown, err := tx.ShowCycle(cycle)
			return errors.Join(err, fault.Issues{{Path: f.Name, Message: "would make a cycle: " + shown}}.As(fault.Invalid).
				WithHint("Nothing was changed. `belay record trace %s` shows the links as they are.", record.Short(d.Base.ID)))
		}
	}
	return nil
}

// Cycle returns a shortest way along the field's links from id, through one
// of firstSteps, back to id. It returns nil if there is none.
func (tx *Tx) Cycle(id string, f *record.Field, firstSteps []string) ([]string, error) {
	cameFrom := map[string]string{}
	var queue []string
	visit := func(from string, targets []string) {
		for _, to := range targets {
			if _, seen := cameFrom[to]; !seen {
				cameFrom[to], queue = from, append(queue, to)
			}
		}
	}
	for visit(id, firstSteps); len(queue) > 0 && cameFrom[id] == ""; queue = queue[1:] {
		next, err := tx.Targets(queue[0], f)
		if err != nil {
			return nil, err
		}
		visit(queue[0], next)
	}
	if cameFrom[id] == "" {
		return nil, nil
	}
	cycle := []string{id}
	for at := cameFrom[id]; at != id; at = cameFrom[at] {
		cycle = append(cycle, at)
	}
	cycle = append(cycle, id)
	slices.Reverse(cycle)
	return cycle, nil
}

// ShowCycle spells a cycle with its records' titles.
func (tx *Tx) ShowCycle(cycle []string) (string, error) {
	const most = 20
	var steps []string
	for i, id := range cycle {
		if i == most && len(cycle) > most+1 {
			steps = append(steps, fmt.Sprintf("%d more", len(cycle)-most-1))
		}
		if i >= most && i < len(cycle)-1 {
			continue
		}
		title, err := One[string](tx, "SELECT title FROM records WHERE id = ?", id)
		if err != nil {
			return "", err
		}
		steps = append(steps, fmt.Sprintf("%s %q", record.Short(id), text.Clip(title, 60)))
	}
	return strings.Join(steps, " -> "), nil
}
