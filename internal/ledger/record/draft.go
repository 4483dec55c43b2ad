package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Draft collects writes to one record. A write that would change nothing is
// left out, unless it ends a conflict.
type Draft struct {
	Base *Record // as it was read
	puts []oplog.Put
}

// Create starts a new record.
func Create(id string, kind *Kind) *Draft {
	d := &Draft{Base: &Record{ID: id, Kind: kind}}
	d.Set(KindField, kind.Name)
	return d
}

// IsNew reports whether the draft creates its record.
func (d *Draft) IsNew() bool { return len(d.Base.Entries) == 0 }

// Edit returns the draft in the log's terms. It has no puts if nothing changes.
func (d *Draft) Edit() oplog.Edit {
	return oplog.Edit{Record: d.Base.ID, Base: &d.Base.State, Puts: d.puts}
}

func (d *Draft) put(f *Field, value string, replaced []oplog.Head) {
	put := oplog.Put{Field: f.Name, Value: value, Free: !f.Structural}
	for _, head := range replaced {
		put.Replaces = append(put.Replaces, head.ID())
	}
	d.puts = append(d.puts, put)
}

func (d *Draft) forget(f *Field) {
	d.puts = slices.DeleteFunc(d.puts, func(p oplog.Put) bool { return p.Field == f.Name })
}

// Set gives a single-valued field a value; "" clears it.
func (d *Draft) Set(f *Field, value string) {
	d.forget(f)
	heads := d.Base.Heads(f.Name)
	differs := slices.ContainsFunc(heads, func(h oplog.Head) bool { return h.Value != value })
	if differs || len(heads) == 0 && value != "" || f == Removed && len(d.Base.Tips()) > 1 {
		d.put(f, value, heads)
	}
}

// SetText gives a record free text: its first line as the title and, unless that is all, the whole as the body.
func (d *Draft) SetText(s string) {
	title, body := text.Headline(s, TitleLength)
	d.Set(Title, title)
	d.Set(Body, body)
}

// SetJSON gives a JSON field a value, which must be plain data.
func (d *Draft) SetJSON(f *Field, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("record: field %s: %v", f.Name, err))
	}
	d.Set(f, string(data))
}

// Add puts values in a set.
func (d *Draft) Add(f *Field, values ...string) {
	have := map[string]bool{"": true}
	if !f.Repeats {
		for _, value := range d.List(f) {
			have[value] = true
		}
	}
	for _, value := range values {
		if !have[value] {
			d.put(f, value, nil)
			have[value] = !f.Repeats
		}
	}
}

// Replace makes a field hold exactly these values. From a set it removes
// only what the draft's base shows, so a concurrent addition survives.
func (d *Draft) Replace(f *Field, values ...string) {
	if !f.Many {
		d.Set(f, strings.Join(values, ""))
		return
	}
	d.forget(f)
	dropped := slices.DeleteFunc(d.Base.Heads(f.Name), func(h oplog.Head) bool {
		return h.Value == "" || !f.Repeats && slices.Contains(values, h.Value)
	})
	if len(dropped) > 0 {
		d.put(f, "", dropped)
	}
	d.Add(f, values...)
}

// Touches reports whether the draft writes the field.
func (d *Draft) Touches(f *Field) bool {
	return slices.ContainsFunc(d.puts, func(p oplog.Put) bool { return p.Field == f.Name })
}

// Written returns the values that the draft gives or adds to the field.
func (d *Draft) Written(f *Field) (values []string) {
	for _, p := range d.puts {
		if p.Field == f.Name && p.Value != "" {
			values = append(values, p.Value)
		}
	}
	return values
}

// Get returns what a single-valued field will be.
func (d *Draft) Get(f *Field) string {
	if d.Touches(f) {
		return strings.Join(d.Written(f), "")
	}
	return d.Base.Get(f)
}

// List returns what a set will hold.
func (d *Draft) List(f *Field) (values []string) {
	replaced := map[oplog.WriteID]bool{}
	for _, p := range d.puts {
		for _, id := range p.Replaces {
			replaced[id] = true
		}
	}
	for _, head := range d.Base.Heads(f.Name) {
		if head.Value != "" && !replaced[head.ID()] {
			values = append(values, head.Value)
		}
	}
	return append(values, d.Written(f)...)
}

// IsPrivate reports whether the draft's record never leaves this machine.
func (d *Draft) IsPrivate() bool { return d.Get(Private) == "true" }

// CheckPresent refuses a removed record, and a stand-in.
func (r *Record) CheckPresent() error {
	if home := r.Get(Home); home != "" && !r.IsRemoved() {
		return fault.New(fault.NotFound, "%s %s is in another project", r.Kind.Name, Short(r.ID)).
			WithHint("Give `--project %s`. `belay link list` shows the projects that can be reached.", home)
	}
	if !r.IsRemoved() {
		return nil
	}
	return fault.New(fault.NotFound, "%s %s was removed", r.Kind.Name, Short(r.ID)).
		WithHint("`belay record restore %s` brings it back.", Short(r.ID))
}

// Check applies the kind's rules for a local write: no credentials, values
// within their limits, and only the moves that the state machine has.
func (d *Draft) Check() error {
	var secrets, issues fault.Issues
	kind := d.Base.Kind
	if err := d.Base.CheckPresent(); err != nil && !slices.ContainsFunc([]*Field{Removed, Home, Ended}, d.Touches) {
		return err
	}
	for _, p := range d.puts {
		f := kind.Field(p.Field)
		if f == nil {
			issues.Add(p.Field, "a %s has no such field", kind.Name)
			continue
		}
		if p.Free {
			for _, found := range secret.Find(p.Value) {
				secrets.Add(f.Name, "line %d looks like a credential (%s)", found.Line, found.Kind)
			}
		}
		if _, err := f.Format.Clean(p.Value); err != nil && !f.JSON {
			issues.Add(f.Name, "%v", err)
		}
	}
	if len(secrets) > 0 {
		return secrets.As(fault.Secret).WithHint("Nothing was stored. Say where the credential is kept instead of its value, and rotate it if it has leaked.")
	}
	for _, f := range kind.Fields {
		switch {
		case f.Required && d.Get(f) == "":
			issues.Add(f.Name, "is required")
		case f.Many && d.Touches(f) && len(d.List(f)) > Ceiling:
			issues.Add(f.Name, "would have more than the limit of %d", Ceiling)
		}
	}
	d.checkMove(&issues)
	return issues.Err()
}

func (d *Draft) checkMove(issues *fault.Issues) {
	kind, from, to := d.Base.Kind, d.Base.Get(Status), d.Get(Status)
	// Choosing either side of a conflict is no move.
	stays := slices.ContainsFunc(d.Base.Heads(Status.Name), func(h oplog.Head) bool { return h.Value == to })
	next := kind.State(from).Next
	switch {
	case from == to, stays, slices.Contains(next, to), (d.IsNew() || d.Touches(Home)) && kind.rank(to) >= 0:
	case len(next) == 0:
		issues.Add(Status.Name, "a %s that is %s cannot be moved", kind.Name, from)
	default:
		issues.Add(Status.Name, "a %s cannot go from %s to %s; it can go to %s", kind.Name, from, schema.Quote(to), strings.Join(next, ", "))
	}
}
