package settings

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is a member of an object or, without a Key, an item of a list, in a file
// that may hold comments. It goes last, since Codex trusts hooks by their place.
type JSON struct {
	Under []string // the keys that lead to the object or list
	Key   string
	Value string
	Mark  string // text by which a value is known to be Belay's
	Start string // a new file, if {} is not enough
}

// element is a member or an item. Its comments stand in the head's BeforeExtra.
type element struct{ head, value *hujson.Value }

func (e element) named(key string) bool {
	name, ok := e.head.Value.(hujson.Literal)
	return ok && e.head != e.value && name.String() == key
}

// container makes objects and lists alike.
type container struct{ *hujson.Value }

func (c container) elements() (all []element) {
	switch v := c.Value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			all = append(all, element{&v.Members[i].Name, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			all = append(all, element{&v.Elements[i], &v.Elements[i]})
		}
	}
	return all
}

func (c container) find(key string) int {
	return slices.IndexFunc(c.elements(), func(e element) bool { return e.named(key) })
}

// end is what stands before the closing bracket.
func (c container) end() *hujson.Extra {
	if object, ok := c.Value.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &c.Value.Value.(*hujson.Array).AfterExtra
}

func comments(extra hujson.Extra) string { return strings.TrimRight(string(extra), " \t\r\n") }

func (c container) push(key string, value hujson.Value, outer, inner string) {
	before, end := c.elements(), string(*c.end())
	said := comments(*c.end())
	if *c.end() = []byte(end[len(said):]); len(before) == 0 && !strings.Contains(end, "\n") {
		*c.end() = []byte(outer)
	}
	if len(before) > 0 && before[len(before)-1].value.AfterExtra != nil { // a trailing comma
		value.AfterExtra = []byte{}
	}
	switch v := c.Value.Value.(type) {
	case *hujson.Object:
		value.BeforeExtra = []byte(" ")
		v.Members = append(v.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: []byte(said + inner), Value: hujson.String(key)}, Value: value})
	case *hujson.Array:
		value.BeforeExtra = []byte(said + inner)
		v.Elements = append(v.Elements, value)
	}
}

// drop removes an element, and keeps the comments before it.
func (c container) drop(i int, newline string) {
	all := c.elements()
	next := c.end()
	switch {
	case i+1 < len(all):
		next = &all[i+1].head.BeforeExtra
	case i > 0 && all[i].value.AfterExtra == nil: // or else a comma would trail
		*next, all[i-1].value.AfterExtra = slices.Concat(all[i-1].value.AfterExtra, *next), nil
	case i > 0:
		all[i-1].value.AfterExtra = append([]byte{}, all[i-1].value.AfterExtra...)
	}
	said := comments(all[i].head.BeforeExtra)
	if strings.Contains(said[strings.LastIndexByte(said, '\n')+1:], "//") && !bytes.HasPrefix(*next, []byte(newline)) {
		said += newline
	}
	*next = slices.Concat([]byte(said), *next)
	switch v := c.Value.Value.(type) {
	case *hujson.Object:
		v.Members = slices.Delete(v.Members, i, i+1)
	case *hujson.Array:
		v.Elements = slices.Delete(v.Elements, i, i+1)
	}
}

func (c container) isBare() bool { return len(c.elements()) == 0 && comments(*c.end()) == "" }

// parseJSON also takes a last comment that no line break ends.
func parseJSON(file []byte, newline string) (hujson.Value, error) {
	root, err := hujson.Parse(file)
	if err != nil {
		return hujson.Parse(terminated(file, newline))
	}
	return root, nil
}

func (p JSON) add(file []byte, newline string) ([]byte, error) {
	root, err := parseJSON(file, newline)
	if _, failure := hujson.Parse(slices.Concat(file, []byte("\nnull"))); failure == nil { // it holds comments at most
		root, err = hujson.Parse(slices.Concat(terminated(file, newline), []byte(cmp.Or(p.Start, "{}")+"\n")))
	}
	if err != nil {
		return nil, err
	}
	at, unit := container{&root}, "  "
	if root.Value.Kind() != '{' {
		return nil, fmt.Errorf("is not a JSON object")
	}
	if all := at.elements(); len(all) > 0 {
		before := string(all[0].head.BeforeExtra)
		if i := strings.LastIndexByte(before, '\n'); i >= 0 && strings.TrimSpace(before[i:]) == "" {
			unit = before[i+1:]
		}
	}
	indent := func(depth int) string { return newline + strings.Repeat(unit, depth) }
	for depth, key := range p.Under {
		empty, kind := hujson.ValueTrimmed(&hujson.Object{}), "an object"
		if depth == len(p.Under)-1 && p.Key == "" {
			empty, kind = &hujson.Array{}, "a list"
		}
		if at.find(key) < 0 {
			at.push(key, hujson.Value{Value: empty}, indent(depth), indent(depth+1))
		}
		if at = (container{at.elements()[at.find(key)].value}); at.Value.Value.Kind() == 'n' {
			at.Value.Value = empty
		} else if at.Value.Value.Kind() != empty.Kind() {
			return nil, fmt.Errorf("%s is not %s", strings.Join(p.Under[:depth+1], "."), kind)
		}
	}
	if p.Key != "" && at.find(p.Key) >= 0 || p.Key == "" && slices.ContainsFunc(at.elements(), p.marks) {
		return file, nil
	}
	value, err := hujson.Parse([]byte(p.Value))
	at.push(p.Key, value, indent(len(p.Under)), indent(len(p.Under)+1))
	return root.Pack(), err
}

func (p JSON) marks(e element) bool {
	value := e.value.Clone()
	value.Minimize()
	return (p.Key == "" || e.named(p.Key)) && bytes.Contains(value.Pack(), []byte(p.Mark))
}

func (p JSON) remove(file []byte, newline string) ([]byte, error) {
	if !bytes.Contains(file, []byte(p.Mark)) {
		return file, nil
	}
	root, err := parseJSON(file, newline)
	if err != nil {
		return nil, err
	}
	top := container{&root}
	if !p.removeFrom(top, p.Under, newline) {
		return file, nil
	}
	// What only says what sort of file it is does not keep it alive.
	rest := root.Pack()
	if plain, _ := hujson.Standardize(slices.Clone(rest)); bytes.Equal(plain, rest) &&
		!slices.ContainsFunc(top.elements(), func(e element) bool { return !e.named("$schema") && (p.Start == "" || !e.named("version")) }) {
		return nil, nil
	}
	return rest, nil
}

func (p JSON) removeFrom(c container, under []string, newline string) (removed bool) {
	if len(under) > 0 {
		i := c.find(under[0])
		if i < 0 {
			return false
		}
		inner := container{c.elements()[i].value}
		if removed = p.removeFrom(inner, under[1:], newline); removed && inner.isBare() {
			c.drop(i, newline)
		}
		return removed
	}
	for i := len(c.elements()) - 1; i >= 0; i-- {
		if e := c.elements()[i]; p.marks(e) {
			// Someone may have put a hook of their own into Belay's group.
			if group := (container{e.value}); p.Key != "" || !p.removeFrom(group, []string{"hooks"}, newline) || group.find("hooks") < 0 {
				c.drop(i, newline)
			}
			removed = true
		}
	}
	return removed
}
