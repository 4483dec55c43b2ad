package record

import (
	"strings"
	"unicode"
)

// Gist returns a note's words apart from case, spacing, sentence marks and articles. Two notes with one gist say
// the same: every negation, number, name and operator is kept, in its order, and so is the case of code.
func Gist(title, body string) string {
	text := strings.TrimSpace(title + " " + body)

	var gist strings.Builder
	gist.Grow(len(text))
	for rest := text; rest != ""; {
		isFirst := len(rest) == len(text)
		word, plain := firstWord(rest)
		rest = strings.TrimLeftFunc(rest[len(word):], unicode.IsSpace)

		// The A of "plan A" is a name: it has a capital or a mark within the text, or it ends the text.
		couldBeName := (word != plain && !isFirst) || rest == ""
		if isArticle(plain) && !couldBeName {
			continue
		}
		if gist.Len() > 0 {
			gist.WriteByte(' ')
		}
		gist.WriteString(plain)
	}
	return gist.String()
}

// firstWord returns the word with which s begins, and that without its marks, in small letters unless its case counts.
func firstWord(s string) (word, plain string) {
	end := 0
	for end < len(s) && 'a' <= s[end] && s[end] <= 'z' {
		end++
	}
	if end == len(s) || s[end] == ' ' { // as with most words
		return s[:end], s[:end]
	}

	word = s
	if end := strings.IndexFunc(s, unicode.IsSpace); end >= 0 {
		word = s[:end]
	}
	plain = withoutMarks(word)
	if KeepsCase(plain) {
		return word, plain
	}
	return word, strings.ToLower(plain)
}

// withoutMarks takes off the quotes and sentence marks around a word, unless they are all that it has.
func withoutMarks(word string) string {
	trimmed := strings.TrimRight(word, `.,;:!"'”’。`)
	trimmed = strings.TrimLeft(trimmed, `"'“‘`)
	if trimmed == "" {
		return word
	}
	return trimmed
}

// isArticle also takes "we" and "our", which add as little to a note.
func isArticle(word string) bool {
	switch word {
	case "the", "a", "an", "we", "our":
		return true
	default:
		return false
	}
}

// KeepsCase reports whether a word looks like a flag, a path or an identifier, in which case counts.
func KeepsCase(word string) bool {
	if strings.HasPrefix(word, "-") || strings.ContainsAny(word, "`_/") {
		return true
	}

	// In camelCase, a capital follows a small letter.
	firstSmall := strings.IndexFunc(word, unicode.IsLower)
	return firstSmall >= 0 && strings.ContainsFunc(word[firstSmall:], unicode.IsUpper)
}
