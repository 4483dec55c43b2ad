package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Draft collects writes to one record. A write that would change nothing is
// left out, unless it ends a conflict.
type Draft struct {
	Base *Record // as it was read
	puts []oplog.Put
}

// usualPuts is room for the writes that make most records.
const usualPuts = 8

// Create starts a new record.
func Create(id string, kind *Kind) *Draft {
	d := &Draft{Base: &Record{ID: id, Kind: kind}, puts: make([]oplog.Put, 0, usualPuts)}
	d.Set(KindField, kind.Name)
	return d
}

// IsNew reports whether the draft creates its record.
func (d *Draft) IsNew() bool { return len(d.Base.Entries) == 0 }

// Edit returns the draft in the log's terms. It has no puts if nothing changes.
func (d *Draft) Edit() oplog.Edit {
	return oplog.Edit{Record: d.Base.ID, Base: &d.Base.State, Puts: d.puts}
}

// put adds a write that takes the place of some heads.
func (d *Draft) put(f *Field, value string, replaced []oplog.Head) {
	put := oplog.Put{Field: f.Name, Value: value, Free: !f.Structural}
	for _, head := range replaced {
		put.Replaces = append(put.Replaces, head.ID())
	}
	d.puts = append(d.puts, put)
}

// forget takes back the draft's writes to a field.
func (d *Draft) forget(f *Field) {
	d.puts = slices.DeleteFunc(d.puts, func(p oplog.Put) bool { return p.Field == f.Name })
}

// Set gives a single-valued field a value; "" clears it.
func (d *Draft) Set(f *Field, value string) {
	d.forget(f)

	heads := d.Base.Heads(f.Name)
	differs := slices.ContainsFunc(heads, func(h oplog.Head) bool { return h.Value != value })
	isFirstValue := len(heads) == 0 && value != ""
	// A removal is in conflict with any edit that it did not see. Writing the field again settles that.
	settlesRemoval := f == Removed && len(d.Base.Tips()) > 1
	if differs || isFirstValue || settlesRemoval {
		d.put(f, value, heads)
	}
}

// SetSide gives one side of a field's conflict another value, and leaves the conflict to be settled.
func (d *Draft) SetSide(f *Field, side oplog.Head, value string) { d.put(f, value, []oplog.Head{side}) }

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
	present := map[string]bool{}
	if !f.Repeats {
		for _, value := range d.List(f) {
			present[value] = true
		}
	}

	for _, value := range values {
		if value == "" || present[value] {
			continue
		}
		d.put(f, value, nil)
		if !f.Repeats {
			present[value] = true
		}
	}
}

// Replace makes a field hold exactly these values. From a set it removes
// only what the draft's base shows, so a concurrent addition survives.
func (d *Draft) Replace(f *Field, values ...string) {
	if !f.Many {
		d.Set(f, strings.Join(values, "")) // there is one, or none
		return
	}
	d.forget(f)

	isWanted := setOf(values)
	var dropped []oplog.Head
	for _, head := range d.Base.Heads(f.Name) {
		stays := !f.Repeats && isWanted[head.Value]
		if head.Value != "" && !stays {
			dropped = append(dropped, head)
		}
	}
	if len(dropped) > 0 {
		d.put(f, "", dropped)
	}

	d.Add(f, values...)
}

func setOf(values []string) map[string]bool {
	set := make(map[string]bool, len(values))
	for _, value := range values {
		set[value] = true
	}
	return set
}

// Touches reports whether the draft writes the field.
func (d *Draft) Touches(f *Field) bool {
	return slices.ContainsFunc(d.puts, func(p oplog.Put) bool { return p.Field == f.Name })
}

// Written returns the values that the draft gives or adds to the field.
func (d *Draft) Written(f *Field) []string {
	var values []string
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
func (d *Draft) List(f *Field) []string {
	replaced := map[oplog.WriteID]bool{}
	for _, p := range d.puts {
		for _, id := range p.Replaces {
			replaced[id] = true
		}
	}

	var values []string
	for _, head := range d.Base.Heads(f.Name) {
		if head.Value != "" && !replaced[head.ID()] {
			values = append(values, head.Value)
		}
	}
	return append(values, d.Written(f)...)
}

// IsPrivate reports whether the draft's record never leaves this machine.
func (d *Draft) IsPrivate() bool { return d.Get(Private) == "true" }
