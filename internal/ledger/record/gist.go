package record

import (
	"strings"
	"unicode"
)

// Gist returns a note's words apart from case, spacing, sentence marks and articles. Two notes with one gist say
// the same: every negation, number, name and operator is kept, in its order, and so is the case of code.
func Gist(title, body string) string {
	words := strings.Fields(title + " " + body)

	var kept []string
	for i, word := range words {
		plain := withoutMarks(word)
		if !KeepsCase(plain) {
			plain = strings.ToLower(plain)
		}

		// The A of "plan A" is a name: it has a capital or a mark within the text, or it ends the text.
		couldBeName := (word != plain && i > 0) || i == len(words)-1
		if isArticle(plain) && !couldBeName {
			continue
		}
		kept = append(kept, plain)
	}
	return strings.Join(kept, " ")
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
