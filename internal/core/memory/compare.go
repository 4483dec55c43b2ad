package memory

import (
	"slices"
	"strings"
)

// mayContradict reports whether two notes say nearly the same, but for a negation, a number or one exchanged word.
func mayContradict(title, body, otherTitle, otherBody string) bool {
	a := parseStatement(title)
	b := parseStatement(otherTitle)
	if !slices.Equal(a.wording, b.wording) {
		return a.contradicts(b)
	}

	// Equal titles only name the subject, on which the bodies may disagree.
	subject := a.words
	a = parseStatement(body)
	b = parseStatement(otherBody)
	a.words = append(a.words, subject...)
	b.words = append(b.words, subject...)
	return a.contradicts(b)
}

func (s statement) contradicts(other statement) bool {
	onlyHere := without(s.words, other.words)
	onlyThere := without(other.words, s.words)
	shared := len(distinct(s.words)) - len(onlyHere)

	if s.negations != other.negations {
		mostlyShared := shared > 0 && shared >= len(onlyHere)+len(onlyThere)
		oneHoldsTheOther := len(onlyHere) == 0 || len(onlyThere) == 0
		return mostlyShared && (oneHoldsTheOther || shared > 3)
	}

	numbersDiffer := slices.ContainsFunc(onlyHere, hasDigit) && slices.ContainsFunc(onlyThere, hasDigit)
	if numbersDiffer && shared >= max(len(onlyHere), len(onlyThere)) {
		return true
	}

	// "Never A" and "never B" can both hold.
	if shared < 2 || s.negations > 0 {
		return false
	}
	oneSubjectWordDiffers := len(onlyHere) == 1 && len(onlyThere) == 1
	return oneSubjectWordDiffers || differByOneWord(s.wording, other.wording)
}

func hasDigit(word string) bool { return strings.ContainsAny(word, "0123456789") }

func differByOneWord(a, b []string) bool {
	return len(a) == len(b) && len(without(a, b)) == 1 && len(without(b, a)) == 1
}

// isRepeatedBy reports whether the fuller statement says what this one does, but for fillers and endings, and at most
// adds whole sentences. Any other word could reverse the meaning. Texts that differ by a negation, a number or a name
// never repeat each other.
func (s statement) isRepeatedBy(fuller statement) bool {
	length := len(s.wording)
	if length == 0 || len(s.words) == 0 || length > len(fuller.wording) {
		return false
	}
	if s.negations != fuller.negations || len(without(fuller.literals, s.words)) > 0 {
		return false
	}

	startsAlike := slices.Equal(s.wording, fuller.wording[:length])
	addsWholeSentences := length == len(fuller.wording) || s.wording[length-1] == "."
	return startsAlike && addsWholeSentences
}
