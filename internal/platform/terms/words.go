package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words yields the byte offset and spelling of each word of s. An identifier yields itself and then its parts. A
// script without spaces yields each character and each pair of neighbours.
func Words(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(s); {
			rest := s[at:]
			r, size := utf8.DecodeRuneInString(rest)
			plain := plainLength(rest)

			wantsMore := true
			switch {
			case r == ' ':
			case plain > 0:
				size = plain
				wantsMore = yield(at, rest[:size])
			case isUnspaced(r):
				wantsMore = yieldCharacterAndPair(at, rest, size, yield)
			case isInWord(r):
				size = wordLength(rest)
				wantsMore = yield(at, rest[:size]) && yieldParts(at, rest[:size], yield)
			case isEmoji(r):
				wantsMore = yield(at, rest[:size])
			}
			if !wantsMore {
				return
			}

			at += size
		}
	}
}

// plainLength returns the length of the word with which s begins, if that has only small ASCII letters and digits, and
// otherwise 0. Most words are such, and need no look at their script or for their parts.
func plainLength(s string) int {
	for i := range len(s) {
		c := s[i]
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
		case 'A' <= c && c <= 'Z', c == '_', c >= utf8.RuneSelf:
			return 0
		default:
			return i
		}
	}
	return len(s)
}

func isInWord(r rune) bool {
	if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
		return true
	}
	return r > unicode.MaxLatin1 && unicode.IsMark(r)
}

// isUnspaced reports whether r is of a script that puts no spaces between its words.
func isUnspaced(r rune) bool {
	const firstOfThem = 0x0e00 // spares most text the look-ups
	if r < firstOfThem {
		return false
	}
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func isEmoji(r rune) bool {
	return r > unicode.MaxLatin1 && r != utf8.RuneError && unicode.Is(unicode.So, r)
}

// wordLength returns the length of the word with which s begins.
func wordLength(s string) int {
	end := strings.IndexFunc(s, func(r rune) bool { return !isInWord(r) || isUnspaced(r) })
	if end < 0 {
		return len(s)
	}
	return end
}

// yieldCharacterAndPair yields the first character of s, which has the given size, and then the first two.
func yieldCharacterAndPair(at int, s string, size int, yield func(int, string) bool) bool {
	if !yield(at, s[:size]) {
		return false
	}

	next, nextSize := utf8.DecodeRuneInString(s[size:])
	if !isUnspaced(next) {
		return true
	}
	return yield(at, s[:size+nextSize])
}

// yieldParts yields the parts of an identifier such as max_size or parseHTTPConfig. A plain word has none.
func yieldParts(at int, word string, yield func(int, string) bool) bool {
	start := 0
	var previous rune
	for i, r := range word {
		endsPart := r == '_' || beginsPart(previous, r, word[i+utf8.RuneLen(r):])
		if endsPart && i > start {
			if !yield(at+start, word[start:i]) {
				return false
			}
			start = i
		}
		if r == '_' {
			start = i + 1
		}
		previous = r
	}

	if start == 0 || start == len(word) {
		return true
	}
	return yield(at+start, word[start:])
}

// beginsPart reports whether r is a capital that begins a part of an identifier, given what is on either side of it.
func beginsPart(previous, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	if unicode.IsLower(previous) {
		return true
	}

	next, _ := utf8.DecodeRuneInString(rest)
	isPlural := rest == "s" // IDs is one word
	return unicode.IsLower(next) && !isPlural
}
