package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Get returns the record that a caller means by an id, a ref or a unique start
// of an id. With a family, the record must be of it.
func (tx *Tx) Get(name string, family record.Family) (*record.Record, error) {
	noun := string(family)
	if family == "" {
		noun = "record"
	}
	prefix := strings.ToLower(name)
	queries := []Query{
		{Where: "ref = ?", Args: []any{name}},
		{Where: "id >= ? AND id < ?", Args: []any{prefix, prefix + "~"}, Order: "id", Limit: 50},
	}
	if len(name) == IDLength {
		slices.Reverse(queries)
	}
	for _, q := range queries {
		found, err := tx.Items(q)
		if err != nil {
			return nil, err
		}
		fitting := slices.DeleteFunc(slices.Clone(found), func(i record.Item) bool {
			return family != "" && record.KindOf(i.Kind).Family != family
		})
		if present := slices.DeleteFunc(slices.Clone(fitting), func(i record.Item) bool { return i.Status == record.Gone }); q.Limit == 0 && len(present) == 1 {
			fitting = present // two joined projects may each have had the ref
		}
		switch {
		case len(found) == 0:
		case len(fitting) == 1 && len(found) != q.Limit:
			return tx.Load(fitting[0].ID)
		case len(found) == 1:
			return nil, fault.New(fault.Invalid, "%s is a %s, not a %s", schema.Quote(name), found[0].Kind, noun)
		default:
			var matches []string
			for _, i := range found {
				matches = append(matches, fmt.Sprintf("%s (%s %q)", i.ID, i.Kind, text.Clip(i.Title, 40)))
			}
			return nil, fault.New(fault.Invalid, "%s is ambiguous: %s", schema.Quote(name), text.Some(matches, 5)).WithHint("Give more of the id.")
		}
	}
	if family == "" && len(name) >= 8 { // replies name a change by its digest
		if changes, err := tx.Records(Digested(prefix)); err != nil || len(changes) == 1 {
			return append(changes, nil)[0], err
		}
	}
	return nil, fault.New(fault.NotFound, "no %s has the id or ref %s", noun, schema.Quote(name)).WithHint("Look for it with `belay search`.")
}

// Target returns the id that a link to a name must hold. The name may be of a record in another project.
func (tx *Tx) Target(name string, family record.Family) (string, error) {
	r, err := tx.Get(name, family)
	if err == nil {
		return r.ID, nil
	}
	if fault.Is(err, fault.NotFound) && tx.writer != nil && tx.writer.Elsewhere != nil {
		if id, err := tx.writer.Elsewhere(tx, name, family); id != "" || err != nil {
			return id, err
		}
	}
	return "", err
}

// Resolve turns the names in link fields into ids, and reports all that it cannot find.
func (tx *Tx) Resolve(values record.Values) error {
	var issues fault.Issues
	code := fault.NotFound
	for _, v := range values {
		for i, name := range v.Values {
			if !v.Field.Link {
				break
			}
			id, err := tx.Target(name, v.Field.Target)
			switch {
			case err == nil:
				v.Values[i] = id
				continue
			case fault.Is(err, fault.Invalid):
				code = fault.Invalid
			case !fault.Is(err, fault.NotFound):
				return err
			}
			if v.Field.Many {
				issues.Add(fmt.Sprintf("%s[%d]", v.Field.Name, i), "%v", err)
			} else {
				issues.Add(v.Field.Name, "%v", err)
			}
		}
	}
	if len(issues) > 0 {
		return issues.As(code).WithHint("Look for the ids with `belay search`.")
	}
	return nil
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
