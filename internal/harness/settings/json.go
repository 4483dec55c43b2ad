package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is a member of an object or, without a Key, an item of a list, in a file that may hold comments. It goes last,
// since Codex trusts hooks by their place.
type JSON struct {
	Under []string // the keys that lead to the object or list
	Key   string
	Value string
	Mark  string // text by which a value is known to be Belay's
	Start string // a new file, if {} is not enough

	Outdated []string // values of an item that Value replaces, in its place
	Variant  string   // text that tells an item from Belay's other one in the same list
}

func (p JSON) isItem() bool { return p.Key == "" }

// isOurs reports whether an element is this part, as any release wrote it.
func (p JSON) isOurs(e element) bool {
	if !p.isItem() && !e.isNamed(p.Key) {
		return false
	}
	return bytes.Contains(minimized(*e.value), []byte(p.Mark))
}

// minimized returns a value without its comments and white space.
func minimized(value hujson.Value) []byte {
	value = value.Clone()
	value.Minimize()
	return value.Pack()
}

// outdatedIn returns the item that the part replaces, or nil. One that someone has edited stays.
func (p JSON) outdatedIn(parent container) *hujson.Value {
	for _, text := range p.Outdated {
		if text == p.Value {
			continue
		}
		for _, e := range parent.elements() {
			if holdsSame(*e.value, text) {
				return e.value
			}
		}
	}
	return nil
}

// holdsSame ignores the layout and the order of members, which a harness may change when it saves its settings.
func holdsSame(value hujson.Value, text string) bool {
	var a, b any
	if err := json.Unmarshal(minimized(value), &a); err != nil {
		return false
	}
	if err := json.Unmarshal([]byte(text), &b); err != nil {
		return false
	}
	return reflect.DeepEqual(a, b)
}

func (p JSON) add(file []byte, newline string) ([]byte, error) {
	value, err := hujson.Parse([]byte(p.Value))
	if err != nil {
		return nil, err
	}

	if hasOnlyComments(file) {
		file = slices.Concat(terminated(file, newline), []byte(cmp.Or(p.Start, "{}")+"\n"))
	}
	root, err := parseJSON(file)
	if err != nil {
		return nil, err
	}
	if !root.isObject() {
		return nil, errors.New("is not a JSON object")
	}

	style := layout{newline: newline, indent: root.indentation()}
	parent, err := p.makeParent(root, style)
	if err != nil {
		return nil, err
	}
	if outdated := p.outdatedIn(parent); outdated != nil {
		outdated.Value = value.Value
		return root.node.Pack(), nil
	}
	if p.isIn(parent) {
		return file, nil
	}

	parent.push(p.Key, value, style, len(p.Under))
	return root.node.Pack(), nil
}

// makeParent returns the object or list that the part belongs in, and adds what is missing on the way there.
func (p JSON) makeParent(root container, style layout) (container, error) {
	parent := root
	for depth, key := range p.Under {
		var empty hujson.ValueTrimmed = &hujson.Object{}
		wanted := "an object"
		if p.isItem() && depth == len(p.Under)-1 {
			empty = &hujson.Array{}
			wanted = "a list"
		}

		if !parent.has(key) {
			parent.push(key, hujson.Value{Value: empty}, style, depth)
		}
		child := parent.child(parent.index(key))
		if child.isNull() {
			child.node.Value = empty
		}
		if child.node.Value.Kind() != empty.Kind() {
			return container{}, fmt.Errorf("%s is not %s", strings.Join(p.Under[:depth+1], "."), wanted)
		}
		parent = child
	}
	return parent, nil
}

// isIn reports whether the part's place is taken. A member with its key counts, whoever wrote it.
func (p JSON) isIn(parent container) bool {
	if p.isItem() {
		return slices.ContainsFunc(parent.elements(), func(e element) bool {
			return p.isOurs(e) && bytes.Contains(e.value.Pack(), []byte(p.Variant))
		})
	}
	return parent.has(p.Key)
}

func (p JSON) remove(file []byte, newline string) ([]byte, error) {
	if !bytes.Contains(file, []byte(p.Mark)) {
		return file, nil
	}
	root, err := parseJSON(file)
	if err != nil {
		return nil, err
	}

	if !p.removeUnder(root, p.Under, newline) {
		return file, nil
	}
	if p.saysNothing(root) {
		return nil, nil // nothing is left of the file
	}
	return root.node.Pack(), nil
}

// removeUnder follows keys from a container and removes the part there, along with the objects and lists that this
// leaves empty. It reports whether the part was there.
func (p JSON) removeUnder(c container, keys []string, newline string) bool {
	if len(keys) == 0 {
		return p.removeFrom(c, newline)
	}

	i := c.index(keys[0])
	if i < 0 {
		return false
	}
	child := c.child(i)
	if !p.removeUnder(child, keys[1:], newline) {
		return false
	}

	if child.isEmpty() {
		c.drop(i, newline)
	}
	return true
}

func (p JSON) removeFrom(parent container, newline string) bool {
	removed := false
	for i := len(parent.elements()) - 1; i >= 0; i-- {
		if !p.isOurs(parent.elements()[i]) {
			continue
		}
		removed = true

		// Someone may have put a hook of their own into Belay's group. Then only Belay's hook goes.
		if p.isItem() {
			group := parent.child(i)
			wasInGroup := p.removeUnder(group, []string{"hooks"}, newline)
			if wasInGroup && group.has("hooks") {
				continue
			}
		}
		parent.drop(i, newline)
	}
	return removed
}

// saysNothing reports whether a file has no comments, and no members but those that say what sort of file it is.
func (p JSON) saysNothing(root container) bool {
	for _, e := range root.elements() {
		isFromStart := p.Start != "" && e.isNamed("version")
		if !isFromStart && !e.isNamed("$schema") {
			return false
		}
	}
	return root.node.IsStandard()
}

// hasOnlyComments reports whether a file has no value: only then can one follow it.
func hasOnlyComments(file []byte) bool {
	_, err := hujson.Parse(slices.Concat(file, []byte("\nnull")))
	return err == nil
}

// parseJSON lends the file a last line break, without which the library refuses a comment on the last line.
func parseJSON(file []byte) (container, error) {
	whole := terminated(file, "\n")
	root, err := hujson.Parse(whole)
	if err != nil {
		return container{}, err
	}

	if len(whole) > len(file) {
		root.AfterExtra = bytes.TrimSuffix(root.AfterExtra, []byte("\n"))
	}
	return container{node: &root}, nil
}
