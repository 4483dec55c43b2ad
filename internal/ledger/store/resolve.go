package store

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	// maxMatches is how many ids with one start are read. With so many, there may be more.
	maxMatches = 50

	// shortestDigest is the least of a change's digest that names it.
	shortestDigest = 8
)

// Get returns the record that a caller means by an id, a ref or a unique start
// of an id. With a family, the record must be of it.
func (tx *Tx) Get(name string, family record.Family) (*record.Record, error) {
	// A ref goes before the start of an id, but not before a whole id.
	lookUps := []func(string, record.Family) (*record.Record, error){tx.byRef, tx.byID, tx.byDigest}
	if len(name) == IDLength {
		lookUps[0], lookUps[1] = lookUps[1], lookUps[0]
	}

	for _, lookUp := range lookUps {
		r, err := lookUp(name, family)
		if err != nil || r != nil {
			return r, err
		}
	}
	return nil, fault.New(fault.NotFound, "no %s has the id or ref %s", nounOf(family), schema.Quote(name)).
		WithHint("Look for it with `belay search`.")
}

// byRef returns nil if no record has the ref.
func (tx *Tx) byRef(ref string, family record.Family) (*record.Record, error) {
	found, err := tx.Items(Query{Where: "ref = ?", Args: []any{ref}})
	if err != nil || len(found) == 0 {
		return nil, err
	}

	fitting := ofFamily(found, family)
	if len(fitting) == 1 {
		return tx.Load(fitting[0].ID)
	}

	// Two joined projects may each have had the ref.
	present := slices.DeleteFunc(fitting, func(item record.Item) bool { return item.Status == record.Gone })
	if len(present) == 1 {
		return tx.Load(present[0].ID)
	}
	return nil, unclearName(ref, family, found)
}

// byID returns nil if no id has that start.
func (tx *Tx) byID(start string, family record.Family) (*record.Record, error) {
	prefix := strings.ToLower(start)
	q := Query{Where: "id >= ? AND id < ?", Args: []any{prefix, prefix + "~"}, Order: "id", Limit: maxMatches}
	found, err := tx.Items(q)
	if err != nil || len(found) == 0 {
		return nil, err
	}

	fitting := ofFamily(found, family)
	if len(fitting) == 1 && len(found) < maxMatches {
		return tx.Load(fitting[0].ID)
	}
	return nil, unclearName(start, family, found)
}

// byDigest finds a change by the name that replies give it. It returns nil unless there is exactly one.
func (tx *Tx) byDigest(start string, family record.Family) (*record.Record, error) {
	if family != "" || len(start) < shortestDigest {
		return nil, nil
	}

	changes, err := tx.Records(Digested(strings.ToLower(start)))
	if err != nil || len(changes) != 1 {
		return nil, err
	}
	return changes[0], nil
}

// ofFamily returns the items of a family, or all if that is empty.
func ofFamily(items []record.Item, family record.Family) []record.Item {
	var fitting []record.Item
	for _, item := range items {
		if family == "" || record.KindOf(item.Kind).Family == family {
			fitting = append(fitting, item)
		}
	}
	return fitting
}

func nounOf(family record.Family) string { return cmp.Or(string(family), "record") }

// unclearName says why a name means none of the records that have it.
func unclearName(name string, family record.Family, found []record.Item) error {
	if len(found) == 1 {
		return fault.New(fault.Invalid, "%s is a %s, not a %s", schema.Quote(name), found[0].Kind, nounOf(family))
	}

	var matches []string
	for _, item := range found {
		matches = append(matches, fmt.Sprintf("%s (%s %q)", item.ID, item.Kind, text.Clip(item.Title, 40)))
	}
	return fault.New(fault.Invalid, "%s is ambiguous: %s", schema.Quote(name), text.Some(matches, 5)).
		WithHint("Give more of the id.")
}

// Target returns the id that a link to a name must hold. The name may be of a record in another project.
func (tx *Tx) Target(name string, family record.Family) (string, error) {
	r, errHere := tx.Get(name, family)
	if errHere == nil {
		return r.ID, nil
	}
	if !fault.Is(errHere, fault.NotFound) || tx.writer == nil || tx.writer.Elsewhere == nil {
		return "", errHere
	}

	id, err := tx.writer.Elsewhere(tx, name, family)
	if err != nil {
		return "", err
	}
	if id == "" {
		return "", errHere
	}
	return id, nil
}

// Resolve turns the names in link fields into ids, and reports all that it cannot find.
func (tx *Tx) Resolve(values record.Values) error {
	var issues fault.Issues
	code := fault.NotFound
	for _, v := range values {
		if !v.Field.Link {
			continue
		}
		for i, name := range v.Values {
			id, err := tx.Target(name, v.Field.Target)
			switch {
			case err == nil:
				v.Values[i] = id
			case fault.Is(err, fault.Invalid):
				code = fault.Invalid
				issues.Add(pathOf(v.Field, i), "%v", err)
			case fault.Is(err, fault.NotFound):
				issues.Add(pathOf(v.Field, i), "%v", err)
			default:
				return err
			}
		}
	}

	if len(issues) > 0 {
		return issues.As(code).WithHint("Look for the ids with `belay search`.")
	}
	return nil
}

// pathOf names one of a field's values in a message.
func pathOf(f *record.Field, i int) string {
	if f.Many {
		return fmt.Sprintf("%s[%d]", f.Name, i)
	}
	return f.Name
}

// Fill resolves values and writes them to a draft.
func (tx *Tx) Fill(d *record.Draft, values record.Values) error {
	if err := tx.Resolve(values); err != nil {
		return err
	}
	for _, v := range values {
		d.Replace(v.Field, v.Values...)
	}
	return nil
}
