package symbols

import (
	"slices"
	"strings"
)

// Definition is a symbol with what its users depend on.
type Definition struct {
	Symbol
	Signature string // on one line, without comments, and without its body or its value

	shape string // the signature without what a formatter may change
	body  string // all that follows the signature, without spaces
}

// Outline is what a file offers to others.
type Outline struct {
	Definitions []Definition
	faults      []string // the places that do not parse
}

// OutlineOf reads a file's definitions.
func OutlineOf(name string, source []byte) (Outline, error) {
	language, err := languageOf(name, source)
	if err != nil {
		return Outline{}, err
	}
	if language == "go" {
		return outlineGo(source), nil
	}
	return outlineWithTreeSitter(name, language, source)
}

// IsBrokenSince reports whether the file has a fault that an earlier version lacked, as it has while it is half written.
// Syntax that the parser does not know is a fault in both.
func (o Outline) IsBrokenSince(old Outline) bool {
	return slices.ContainsFunc(o.faults, func(fault string) bool { return !slices.Contains(old.faults, fault) })
}

// word is a name or a sign of a signature.
type word struct {
	text     string
	isSpaced bool // something stands between it and the one before
	isIdle   bool // no user of the definition depends on it
}

func newDefinition(s Symbol, signature []word, body []byte) Definition {
	opening, closing := []string{"(", "["}, []string{")", "]", "}", ">"}
	closes := func(i int) bool { return i == len(signature) || slices.Contains(closing, signature[i].text) }
	opens := func(i int) bool { return i < 0 || slices.Contains(opening, signature[i].text) }

	var shown strings.Builder
	var shape []string
	for i, w := range signature {
		if (w.text == "," || w.text == ";") && closes(i+1) {
			continue
		}
		if w.isSpaced && !opens(i-1) && w.text != ")" && w.text != "]" {
			shown.WriteByte(' ')
		}
		shown.WriteString(w.text)
		if !w.isIdle && w.text != "(" && w.text != ")" && w.text != ";" {
			shape = append(shape, strings.ReplaceAll(w.text, "'", `"`))
		}
	}

	return Definition{
		Symbol:    s,
		Signature: strings.TrimRight(strings.Join(strings.Fields(shown.String()), " "), " :="),
		shape:     strings.Join(shape, " "),
		body:      strings.Join(strings.Fields(string(body)), ""),
	}
}

// Change is a definition that is no longer as it was.
type Change struct {
	Old Definition
	New *Definition // nil if nothing took its place

	WentAlong bool // with the type or module around it
}

// LosesName reports whether the old name is gone, or at least one of its overloads.
func (c Change) LosesName() bool { return c.New == nil || c.New.Name != c.Old.Name }

// Changes lists the definitions that were removed or renamed, or have another signature, in their old order.
func Changes(old, now Outline) []Change {
	gone := lacking(old, now)
	added := lacking(now, old)
	remains := map[string]bool{}
	for _, d := range now.Definitions {
		remains[d.Full()] = true
	}
	isGone := map[string]bool{}
	for _, d := range gone {
		isGone[d.Full()] = !remains[d.Full()]
	}

	var changes []Change
	for _, d := range gone {
		changes = append(changes, Change{Old: d, WentAlong: isGone[d.In]})
	}

	// From the surest sign to the weakest.
	added = pair(changes, added, func(d Definition) string { return d.Full() + " " + d.body })
	added = pair(changes, added, Definition.Full)
	added = pair(changes, added, func(d Definition) string { return d.nameless() + " " + d.body })
	added = pair(changes, added, func(d Definition) string { return d.In + " " + d.Kind + " " + d.tellingBody() })
	pair(changes, added, Definition.namelessIfTelling)
	return changes
}

// lacking returns the definitions of one outline that another does not have.
func lacking(these, other Outline) (missing []Definition) {
	has := map[[2]string]bool{}
	for _, d := range other.Definitions {
		has[[2]string{d.Full(), d.shape}] = true
	}
	for _, d := range these.Definitions {
		key := [2]string{d.Full(), d.shape}
		if !has[key] {
			missing = append(missing, d)
			has[key] = true // a variable may be assigned many times
		}
	}
	return missing
}

// pair gives each change that lacks a successor the first added definition with the same key, and returns the others.
func pair(changes []Change, added []Definition, key func(Definition) string) (left []Definition) {
	waiting := map[string][]*Change{}
	for i := range changes {
		if c := &changes[i]; c.New == nil {
			waiting[key(c.Old)] = append(waiting[key(c.Old)], c)
		}
	}

	for _, d := range added {
		k := key(d)
		if len(waiting[k]) == 0 {
			left = append(left, d)
			continue
		}
		waiting[k][0].New = &d
		waiting[k] = waiting[k][1:]
	}
	return left
}

// nameless is what a rename keeps of a signature.
func (d Definition) nameless() string {
	words := slices.DeleteFunc(strings.Fields(d.shape), func(w string) bool { return w == d.Name })
	return d.In + " " + strings.Join(words, " ")
}

// tellingBody is the body, or the name if the body is so short that unrelated definitions share it.
func (d Definition) tellingBody() string {
	const shortest = 8
	if len(d.body) < shortest {
		return d.Name
	}
	return d.body
}

// namelessIfTelling is nameless, or the name if the signature is as short as that of any function without parameters.
func (d Definition) namelessIfTelling() string {
	const shortest = 4
	if len(strings.Fields(d.shape)) < shortest {
		return d.Full()
	}
	return d.nameless()
}

// Find returns the outline's version of a definition from another file, if it has one.
func (o Outline) Find(d Definition) (found *Definition, isSame bool) {
	for _, other := range o.Definitions {
		if other.Full() != d.Full() {
			continue
		}
		if other.shape == d.shape {
			return &other, true
		}
		found = &other
	}
	return found, false
}

// Defines reports whether anything in the outline has a name.
func (o Outline) Defines(name string) bool {
	return slices.ContainsFunc(o.Definitions, func(d Definition) bool { return d.Name == name })
}
