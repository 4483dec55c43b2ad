package text

import "strings"

const (
	maxMisspelled = 64 // bytes of a word for which a suggestion is looked for
	minPrefix     = 3  // bytes of a word that may be an option cut short, or drawn out
)

// Suggest returns "; did you mean X?" for the option nearest to word, or "" if none is near.
func Suggest(word string, options []string) string {
	word = strings.ToLower(word)
	if word == "" || len(word) > maxMisspelled {
		return ""
	}

	best := nearest(word, options)
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// nearest returns the option that takes the fewest edits to reach, or "" if each takes too many.
func nearest(word string, options []string) string {
	maxEdits := max(len(word)/3, 1)
	best := ""
	bestEdits := maxEdits + 1
	for _, option := range options {
		edits := distance(word, option)
		isPrefix := strings.HasPrefix(option, word) || strings.HasPrefix(word, option)
		if isPrefix && len(word) >= minPrefix {
			edits = min(edits, maxEdits)
		}

		// Letters are more often swapped than added, so an option of the word's length wins a tie.
		isTie := best != "" && edits == bestEdits
		winsTie := isTie && len(option) == len(word) && len(best) != len(word)
		if edits < bestEdits || winsTie {
			best = option
			bestEdits = edits
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps between a and b.
func distance(a, b string) int {
	edits := make([][]int, len(a)+1) // edits[i][j] is the distance between a[:i] and b[:j]
	for i := range edits {
		edits[i] = make([]int, len(b)+1)
		edits[i][0] = i
	}
	for j := range edits[0] {
		edits[0][j] = j
	}

	for i := 1; i <= len(a); i++ {
		for j := 1; j <= len(b); j++ {
			change := 1
			if a[i-1] == b[j-1] {
				change = 0
			}
			edits[i][j] = min(edits[i-1][j]+1, edits[i][j-1]+1, edits[i-1][j-1]+change)

			isSwap := i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]
			if isSwap {
				edits[i][j] = min(edits[i][j], edits[i-2][j-2]+1)
			}
		}
	}
	return edits[len(a)][len(b)]
}
