package terms

import "strings"

const (
	firstLineWeight = 3   // of a word in the first of several lines; any other counts for 1
	saturation      = 1.2 // as in BM25: the lower it is, the less a repeated word adds
)

// stopWords has a space on both sides of each word.
const stopWords = " a about all also am an and any are as at be been being but by can could did do does for from" +
	" had has have he her here him his how i if in into is it its may me might must my of on or our shall she" +
	" should so than that the their them then there these they this those to us was we were what when where which" +
	" who whom whose why will with would you your s t d ll m re ve doing having hers ours theirs yours itself" +
	" myself ourselves themselves yourself anyone anything someone something "

// IsStop reports whether a word says nothing of a text's subject.
func IsStop(word string) bool {
	return strings.Contains(stopWords, " "+strings.ToLower(word)+" ")
}

// Term is a word of a query, with what it counts for.
type Term struct {
	Text   string // as it is indexed
	Word   string // as the query first has it
	Weight float64
}

// Weigh returns the distinct terms of a query, at most limit of them. One that is repeated counts for more, up to
// a point, as does the first of several lines. Stop words count only in a query that has nothing else.
func Weigh(query string, limit int) []Term {
	var (
		stemmer    Stemmer
		kept, stop []Term
	)
	firstLineEnd := strings.IndexByte(strings.TrimRight(query, " \r\n"), '\n')
	for at, word := range Words(query) {
		term := Term{Text: stemmer.Term(word), Word: word, Weight: 1}
		if at < firstLineEnd {
			term.Weight = firstLineWeight
		}

		if IsStop(word) {
			stop = tally(stop, term)
		} else {
			kept = tally(kept, term)
		}
		if len(kept) == limit {
			break
		}
	}

	if len(kept) == 0 {
		kept = stop
	}
	for i, term := range kept {
		kept[i].Weight = term.Weight * (saturation + 1) / (term.Weight + saturation)
	}
	return kept
}

// tally adds a term to a list, or its weight to the entry that the list has for it.
func tally(list []Term, term Term) []Term {
	if term.Text == "" {
		return list
	}

	for i := range list {
		if list[i].Text == term.Text {
			list[i].Weight += term.Weight
			return list
		}
	}
	return append(list, term)
}

// Query returns the texts of the terms that Weigh does.
func Query(query string, limit int) []string {
	var texts []string
	for _, term := range Weigh(query, limit) {
		texts = append(texts, term.Text)
	}
	return texts
}
