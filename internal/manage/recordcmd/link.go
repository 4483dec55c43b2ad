package recordcmd

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type linkInput struct {
	idInput
	To   string          `json:"to" is:"required word" doc:"The other record; PROJECT:ID for one in a linked project"`
	Type record.LinkType `json:"type" is:"default=related" doc:"With after, the first record waits for the other"`
}

// namedLink is a link that a caller has named, whether or not it exists.
type namedLink struct {
	from  *record.Draft
	field *record.Field
	to    string // an id
}

func resolveLink(tx *store.Tx, in linkInput) (namedLink, error) {
	d, err := editRecord(tx, in.ID)
	if err != nil {
		return namedLink{}, err
	}

	kind := d.Base.Kind
	field := kind.Field(string(in.Type))
	if field == nil {
		issues := fault.Issues{{Path: "type", Message: "a " + kind.Name + " has no link " + string(in.Type)}}
		return namedLink{}, issues.Err()
	}

	to, err := tx.Target(in.To, field.Target)
	if err != nil {
		return namedLink{}, err
	}
	return namedLink{from: d, field: field, to: to}, nil
}

func link(c *action.Call, tx *store.Tx, in linkInput) (view, error) {
	l, err := resolveLink(tx, in)
	if err != nil {
		return view{}, err
	}

	if l.field.Many {
		l.from.Add(l.field, l.to)
	} else {
		l.from.Set(l.field, l.to)
	}
	return sealAndView(c.Ctx, c.Workspace, tx, l.from.Base.ID)
}

func unlink(c *action.Call, tx *store.Tx, in linkInput) (view, error) {
	l, err := resolveLink(tx, in)
	if err != nil {
		return view{}, err
	}

	id := l.from.Base.ID
	targets := l.from.Base.List(l.field)
	if !slices.Contains(targets, l.to) {
		return view{}, fault.New(fault.NotFound,
			"%s has no %s link to %s", record.Short(id), l.field.Name, record.Short(l.to)).
			WithHint("`belay record get %s` lists its links and their types.", record.Short(id))
	}

	others := slices.DeleteFunc(targets, func(target string) bool { return target == l.to })
	l.from.Replace(l.field, others...)
	return sealAndView(c.Ctx, c.Workspace, tx, id)
}
