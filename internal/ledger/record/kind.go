package record

import (
	"cmp"
	"slices"

	"github.com/belay-dev/belay/internal/platform/schema"
)

// Family groups the kinds that behave alike.
type Family string

// The families.
const (
	Tasks    Family = "task"
	Notes    Family = "note"
	Handoffs Family = "handoff"
	Changes  Family = "change"
	Leases   Family = "lease"
	Mails    Family = "mail"

	Sequences   Family = "sequence"
	Reviews     Family = "review"
	Requests    Family = "request"
	Assignments Family = "assignment"

	Missions  Family = "mission"
	Proposals Family = "proposal"
)

// Kind is a sort of record.
type Kind struct {
	Name   string
	Doc    string
	Family Family
	Fields []*Field
	// States runs from least to most finished. A record starts in the first,
	// and of two concurrent statuses the earlier is shown.
	States   []State
	Managed  bool // only its own actions write it
	Unlisted bool // left out of search, and of lists that do not ask for it
}

// Field returns the kind's field with the given name, or nil.
func (k *Kind) Field(name string) *Field {
	for _, f := range k.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// State returns the named state. One that the kind lacks leads nowhere.
func (k *Kind) State(name string) State {
	i := k.rank(name)
	if i < 0 {
		return State{Name: name}
	}
	return k.States[i]
}

// firstStatus returns the status of a record that has not been given one.
func (k *Kind) firstStatus() string { return k.States[0].Name }

// rank returns how finished a status is, or -1 if the kind lacks it.
func (k *Kind) rank(status string) int {
	return slices.IndexFunc(k.States, func(s State) bool { return s.Name == status })
}

// Show returns the status that a standing reads as.
func (k *Kind) Show(standing string, claimed bool) string {
	if claimed {
		return cmp.Or(k.State(standing).Claimed, standing)
	}
	return standing
}

// Finished reports whether a standing ends the waiting of those that come after.
func (k *Kind) Finished(standing string) bool {
	return standing == Gone || standing == EndedElsewhere || k.State(standing).Final
}

// Schema describes the fields that pass the test as one object.
func (k *Kind) Schema(test func(*Field) bool) schema.Type {
	t := schema.Type{Kind: schema.Map}
	for _, f := range k.Fields {
		if test(f) {
			t.Fields = append(t.Fields, k.describe(f))
		}
	}
	return t
}

// describe is Field.Schema, with the kind's own statuses as the choices of the status.
func (k *Kind) describe(f *Field) schema.Field {
	described := f.Schema()
	if f == Status {
		for _, s := range k.States {
			described.Choices = append(described.Choices, s.Name)
		}
	}
	return described
}

// IsSearchable reports whether search can find the kind's records. It finds mail only when asked for that kind.
func (k *Kind) IsSearchable() bool { return !k.Unlisted || k == Mail }
