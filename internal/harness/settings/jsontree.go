package settings

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// container lets an object and a list be edited alike. Any other value has no elements.
//
// hujson keeps white space and comments as "extra" before and after each value. The last element of a container is
// followed by a comma if its AfterExtra is not nil, even if that is empty.
type container struct{ node *hujson.Value }

// element is a member of an object, or an item of a list.
type element struct {
	head  *hujson.Value // a member's name, or the item itself; the element's comments are its BeforeExtra
	value *hujson.Value
}

func (e element) isNamed(key string) bool {
	isMember := e.head != e.value
	name, isLiteral := e.head.Value.(hujson.Literal)
	return isMember && isLiteral && name.String() == key
}

// layout is how a file breaks and indents its lines.
type layout struct{ newline, indent string }

func (l layout) lineBreak(depth int) string { return l.newline + strings.Repeat(l.indent, depth) }

func (c container) isObject() bool { return c.node.Value.Kind() == '{' }

func (c container) isNull() bool { return c.node.Value.Kind() == 'n' }

// isEmpty reports whether an object or a list has neither elements nor comments.
func (c container) isEmpty() bool { return len(c.elements()) == 0 && commentsIn(*c.end()) == "" }

func (c container) elements() []element {
	var all []element
	switch v := c.node.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			all = append(all, element{head: &v.Members[i].Name, value: &v.Members[i].Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			all = append(all, element{head: &v.Elements[i], value: &v.Elements[i]})
		}
	}
	return all
}

// index returns the place of the named member, or -1.
func (c container) index(key string) int {
	return slices.IndexFunc(c.elements(), func(e element) bool { return e.isNamed(key) })
}

func (c container) has(key string) bool { return c.index(key) >= 0 }

func (c container) child(i int) container { return container{node: c.elements()[i].value} }

// end returns what stands before the closing bracket of an object or a list.
func (c container) end() *hujson.Extra {
	if object, ok := c.node.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &c.node.Value.(*hujson.Array).AfterExtra
}

// indentation returns what the first element is indented with, or two spaces if it does not begin a line.
func (c container) indentation() string {
	const usual = "  "
	elements := c.elements()
	if len(elements) == 0 {
		return usual
	}

	before := string(elements[0].head.BeforeExtra)
	indent := lastLine(before)
	if !strings.Contains(before, "\n") || !isBlank(indent) {
		return usual
	}
	return indent
}

// push adds a last element, on a line of its own, to a container at the given depth. A list ignores the key.
func (c container) push(key string, value hujson.Value, style layout, depth int) {
	elements := c.elements()

	// Comments before the closing bracket are about what is there already, so the new element goes after them.
	end := string(*c.end())
	comments := commentsIn(*c.end())
	before := hujson.Extra(comments + style.lineBreak(depth+1))
	if len(elements) == 0 && !strings.Contains(end, "\n") {
		*c.end() = hujson.Extra(style.lineBreak(depth))
	} else {
		*c.end() = hujson.Extra(strings.TrimPrefix(end, comments))
	}

	if hasTrailingComma(elements) {
		value.AfterExtra = hujson.Extra{}
	}

	switch v := c.node.Value.(type) {
	case *hujson.Object:
		name := hujson.Value{BeforeExtra: before, Value: hujson.String(key)}
		value.BeforeExtra = hujson.Extra(" ")
		v.Members = append(v.Members, hujson.ObjectMember{Name: name, Value: value})
	case *hujson.Array:
		value.BeforeExtra = before
		v.Elements = append(v.Elements, value)
	}
}

// drop removes an element, and keeps the comments before it.
func (c container) drop(i int, newline string) {
	elements := c.elements()
	isLast := i == len(elements)-1

	following := c.end()
	if !isLast {
		following = &elements[i+1].head.BeforeExtra
	}
	if isLast && i > 0 {
		c.makeLast(elements[i-1], hasTrailingComma(elements))
	}

	comments := commentsIn(elements[i].head.BeforeExtra)
	endsInLineComment := strings.Contains(lastLine(comments), "//")
	if endsInLineComment && !bytes.HasPrefix(*following, []byte(newline)) {
		comments += newline // or else it would swallow what follows
	}
	*following = slices.Concat(hujson.Extra(comments), *following)

	switch v := c.node.Value.(type) {
	case *hujson.Object:
		v.Members = slices.Delete(v.Members, i, i+1)
	case *hujson.Array:
		v.Elements = slices.Delete(v.Elements, i, i+1)
	}
}

// makeLast prepares an element to be the container's last, with or without a comma after it.
func (c container) makeLast(e element, withComma bool) {
	if withComma {
		e.value.AfterExtra = append(hujson.Extra{}, e.value.AfterExtra...)
		return
	}

	*c.end() = slices.Concat(e.value.AfterExtra, *c.end())
	e.value.AfterExtra = nil
}

func hasTrailingComma(elements []element) bool {
	return len(elements) > 0 && elements[len(elements)-1].value.AfterExtra != nil
}

// commentsIn returns extra up to the end of its last comment.
func commentsIn(extra hujson.Extra) string { return strings.TrimRight(string(extra), " \t\r\n") }

func lastLine(s string) string { return s[strings.LastIndexByte(s, '\n')+1:] }
