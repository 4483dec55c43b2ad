package merge

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tokenPattern matches the spaces before a token, and the token. A version is one token, since 1.3.0 and 1.2.1 do not
// make 1.3.1. So is an operator.
var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[ \t\r]*(v?\d\w*(?:[.:-]\d\w*)+|[\pL\pN\pM_]+|[-+*/%=<>!&|:]+|(?s:.))`)
})

func tokenize(text string) (tokens []piece) {
	for _, at := range tokenPattern().FindAllStringSubmatchIndex(text, -1) {
		tokens = append(tokens, piece{key: text[at[2]:at[3]], text: text[at[0]:at[1]]})
	}
	return tokens
}

// combineTokens merges lines that both sides have changed, if they changed different tokens or added to a list.
func (w way) combineTokens(sides [3][]piece) (string, bool) {
	const most = 64 << 10 // bytes; two changes to more than that are no edits of one line
	var tokens [3][]piece
	for s, all := range sides {
		text := textOf(all)
		if len(text) > most {
			return "", false
		}
		tokens[s] = tokenize(text)
	}

	return combine(tokens, func(m meeting) (string, bool) {
		if len(m.sides[base]) > 0 {
			return "", false
		}
		return w.joinTokens(m)
	})
}

// joinTokens keeps both of two insertions at one place, if they are items of a list, or lines. Any other two, such as
// "+ 1" and "* 2", make something that neither side wrote.
func (w way) joinTokens(m meeting) (string, bool) {
	a, b := m.sides[ours], m.sides[theirs]
	if w.theirsFirst {
		a, b = b, a
	}
	if firstWord(a) != "" && firstWord(a) == firstWord(b) && !slices.Contains(keysOf(a), "\n") { // one name, twice
		return "", false
	}

	bothBegin := func(key string) bool { return a[0].key == key && b[0].key == key }
	bothEnd := func(key string) bool { return a[len(a)-1].key == key && b[len(b)-1].key == key }
	opensList := strings.ContainsAny(m.before.key, "([{,")
	beginsLine := m.before.key == "" || m.before.key == "\n"
	switch {
	case bothBegin(","), bothBegin("\n") && m.after.key == "\n", bothEnd("\n") && beginsLine:
		return textOf(a) + textOf(b), true
	case bothEnd(",") && (opensList || beginsLine):
		return textOf(a) + spaced(textOf(b)), true
	case opensList && strings.ContainsAny(m.after.key, ")]}"): // the list was empty
		first := textOf(a)
		return strings.TrimSuffix(strings.TrimRight(first, " \t\r\n"), ",") + "," + spaced(textOf(b)), true
	}
	return "", false
}

func firstWord(tokens []piece) string {
	for _, t := range tokens {
		if isWord(t.key) {
			return t.key
		}
	}
	return ""
}

// spaced makes sure that white space comes before an item.
func spaced(item string) string {
	if strings.TrimLeft(item, " \t\r\n") == item {
		return " " + item
	}
	return item
}
