package text

import "strings"

// Suggest returns "; did you mean X?" for the option nearest to word, or ""
// if none is near.
func Suggest(word string, options []string) string {
	word = strings.ToLower(word)
	if word == "" || len(word) > 64 {
		return ""
	}
	near := max(len(word)/3, 1)
	best, bestCost := "", near+1
	for _, option := range options {
		cost := distance(word, option)
		if len(word) >= 3 && (strings.HasPrefix(option, word) || strings.HasPrefix(word, option)) {
			cost = min(cost, near)
		}
		if cost < bestCost || cost == bestCost && best != "" && len(option) == len(word) && len(best) != len(word) { // letters are more often swapped than added
			best, bestCost = option, cost
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// distance counts the insertions, deletions, changes and swaps between a and b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			change := 1
			if a[i-1] == b[j-1] {
				change = 0
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+change)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
