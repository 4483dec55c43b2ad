package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// prose makes seeded text whose words are as unevenly common as a language's.
type prose struct {
	*rand.Rand
	rank *rand.Zipf
}

func newProse(seed uint64) prose {
	const vocabulary = 20_000
	random := rand.New(rand.NewPCG(seed, 2))
	return prose{random, rand.NewZipf(random, 1.1, 2, vocabulary)}
}

var syllables = strings.Fields("ba co du fi ga ho ju ka lo mi nu po qua ri so tu vo wa xi zo")

// word returns the vocabulary's word of some rank.
func word(rank int) (w string) {
	for n := rank + len(syllables); n > 0; n /= len(syllables) {
		w += syllables[n%len(syllables)]
	}
	return w
}

func (p prose) text(length int) string {
	words := make([]string, length)
	for i := range words {
		words[i] = word(int(p.rank.Uint64()))
	}
	return strings.Join(words, " ")
}

func (p prose) lines(count int) string {
	var b strings.Builder
	for range count {
		b.WriteString(p.text(8) + "\n")
	}
	return b.String()
}

// noiseLines returns random text, which compresses far worse than code does.
func (p prose) noiseLines(bytes int) (lines []string) {
	for range bytes / 50 {
		lines = append(lines, fmt.Sprintf("%016x %016x%016x\n", p.Uint64(), p.Uint64(), p.Uint64()))
	}
	return lines
}

// noise is noiseLines as one text.
func (p prose) noise(bytes int) string { return strings.Join(p.noiseLines(bytes), "") }
