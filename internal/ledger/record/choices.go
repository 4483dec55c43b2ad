package record

import "slices"

// AnyKind is input that names a kind.
type AnyKind string

// Choices implements schema.Chooser.
func (AnyKind) Choices() []string { return KindNames(func(*Kind) bool { return true }) }

// OpenKind is input that names a kind which callers may create.
type OpenKind string

// Choices implements schema.Chooser.
func (OpenKind) Choices() []string { return KindNames(func(k *Kind) bool { return !k.Managed }) }

// NoteKind is input that names a kind of note.
type NoteKind string

// Choices implements schema.Chooser.
func (NoteKind) Choices() []string { return KindNames(func(k *Kind) bool { return k.Family == Notes }) }

// AnyStatus is input that names a status.
type AnyStatus string

// Choices implements schema.Chooser.
func (AnyStatus) Choices() []string {
	var names []string
	for _, k := range kinds {
		for _, s := range k.States {
			names = appendNew(names, s.Name)
			names = appendNew(names, s.Claimed)
		}
	}
	return append(names, Expired, Superseded, Gone, Elsewhere, EndedElsewhere)
}

// LinkType is input that names a link which callers may make.
type LinkType string

// Choices implements schema.Chooser.
func (LinkType) Choices() []string {
	var names []string
	for _, k := range kinds {
		for _, f := range k.Fields {
			if f.Link && !f.Managed {
				names = appendNew(names, f.Name)
			}
		}
	}
	return names
}

// appendNew adds a name to a list, unless it is empty or already there.
func appendNew(names []string, name string) []string {
	if name == "" || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
