package record

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
)

// MaxMembers is the most members that a local write may give a set.
const MaxMembers = 10_000

// CheckPresent refuses a removed record, and a stand-in.
func (r *Record) CheckPresent() error {
	if r.IsRemoved() {
		return fault.New(fault.NotFound, "%s %s was removed", r.Kind.Name, Short(r.ID)).
			WithHint("`belay record restore %s` brings it back.", Short(r.ID))
	}

	home := r.Get(Home)
	if home != "" {
		return fault.New(fault.NotFound, "%s %s is in another project", r.Kind.Name, Short(r.ID)).
			WithHint("Give `--project %s`. `belay link list` shows the projects that can be reached.", home)
	}
	return nil
}

// Check applies the kind's rules for a local write: no credentials, values within their limits, and only the moves
// that the state machine has.
func (d *Draft) Check() error {
	changesPresence := d.Touches(Removed) || d.Touches(Home) || d.Touches(Ended)
	if !changesPresence {
		if err := d.Base.CheckPresent(); err != nil {
			return err
		}
	}
	if err := d.checkSecrets(); err != nil {
		return err
	}

	var issues fault.Issues
	d.checkValues(&issues)
	d.checkSizes(&issues)
	d.checkMove(&issues)
	return issues.Err()
}

func (d *Draft) checkSecrets() error {
	var issues fault.Issues
	for _, p := range d.puts {
		if !p.Free || d.Base.Kind.Field(p.Field) == nil {
			continue
		}
		for _, found := range secret.Find(p.Value) {
			issues.Add(p.Field, "line %d looks like a credential (%s)", found.Line, found.Kind)
		}
	}

	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Secret).WithHint("Nothing was stored. " +
		"Say where the credential is kept instead of its value, and rotate it if it has leaked.")
}

// checkValues finds the writes to fields that the kind lacks, and the values that do not fit their fields.
func (d *Draft) checkValues(issues *fault.Issues) {
	kind := d.Base.Kind
	for _, p := range d.puts {
		f := kind.Field(p.Field)
		if f == nil {
			issues.Add(p.Field, "a %s has no such field", kind.Name)
			continue
		}
		if f.JSON {
			continue
		}
		if _, err := f.Format.Clean(p.Value); err != nil {
			issues.Add(f.Name, "%v", err)
		}
	}
}

// checkSizes finds the required fields that would be empty, and the sets that would be too large.
func (d *Draft) checkSizes(issues *fault.Issues) {
	for _, f := range d.Base.Kind.Fields {
		switch {
		case f.Required && d.Get(f) == "":
			issues.Add(f.Name, "is required")
		case f.Many && d.Touches(f) && len(d.List(f)) > MaxMembers:
			issues.Add(f.Name, "would have more than the limit of %d", MaxMembers)
		}
	}
}

func (d *Draft) checkMove(issues *fault.Issues) {
	kind := d.Base.Kind
	from := d.Base.Get(Status)
	to := d.Get(Status)
	if d.mayMove(from, to) {
		return
	}

	next := kind.State(from).Next
	if len(next) == 0 {
		issues.Add(Status.Name, "a %s that is %s cannot be moved", kind.Name, from)
		return
	}
	issues.Add(Status.Name, "a %s cannot go from %s to %s; it can go to %s",
		kind.Name, from, schema.Quote(to), strings.Join(next, ", "))
}

func (d *Draft) mayMove(from, to string) bool {
	kind := d.Base.Kind
	if from == to || slices.Contains(kind.State(from).Next, to) {
		return true
	}

	// Choosing either side of a conflict is no move.
	if slices.ContainsFunc(d.Base.Heads(Status.Name), func(h oplog.Head) bool { return h.Value == to }) {
		return true
	}

	// A record that is made, or that comes from another project, may start in any of its kind's states.
	arrives := d.IsNew() || d.Touches(Home)
	return arrives && kind.rank(to) >= 0
}
