package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// prose makes seeded text whose words are as unevenly common as a language's.
type prose struct {
	*rand.Rand
	rank *rand.Zipf
}

func newProse() prose {
	const vocabulary = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	return prose{random, rand.NewZipf(random, 1.1, 2, vocabulary)}
}

func (p prose) text(words int) string {
	syllables := strings.Fields("ba co du fi ga ho ju ka lo mi nu po qua ri so tu vo wa xi zo")
	var b strings.Builder
	for range words {
		for n := int(p.rank.Uint64()) + len(syllables); n > 0; n /= len(syllables) {
			b.WriteString(syllables[n%len(syllables)])
		}
		b.WriteByte(' ')
	}
	return strings.TrimSpace(b.String())
}

func ref(i int) string { return fmt.Sprint("R-", i) }

type line struct {
	Kind     string   `json:"kind"`
	Ref      string   `json:"ref"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Paths    []string `json:"paths"`
	Status   string   `json:"status,omitempty"`
	Priority *int     `json:"priority,omitempty"`
	After    []string `json:"after,omitempty"`
}

// seed imports n records: half are notes, and half are tasks, of which some
// are done and some wait for others.
func (p project) seed(words prose, n int) (usage, error) { return p.fill(words, n, true) }

func (p project) fill(words prose, n int, withTasks bool) (usage, error) {
	name := filepath.Join(p.home, "seed.jsonl")
	f, err := os.Create(name)
	if err != nil {
		return usage{}, err
	}
	w := bufio.NewWriter(f)
	notes := []string{"fact", "decision", "constraint", "trap", "fact"}
	for i := range n {
		l := line{
			Kind: notes[i/2%len(notes)], Ref: ref(i), Title: words.text(7), Body: words.text(60),
			Paths: []string{fmt.Sprintf("pkg%d/file%d.go", words.IntN(100), words.IntN(20))},
		}
		if withTasks && i%2 == 0 {
			l.Kind, l.Priority = "task", new(words.IntN(5))
			if words.IntN(3) == 0 {
				l.Status = "done"
			}
			if i > 0 && words.IntN(3) == 0 {
				l.After = []string{ref(2 * words.IntN(i/2))}
			}
		}
		err = errors.Join(err, json.NewEncoder(w).Encode(l))
	}
	if err := errors.Join(err, w.Flush(), f.Close()); err != nil {
		return usage{}, err
	}
	used, err := p.measure("belay", "import", "jsonl", name)
	if err == nil && !strings.HasPrefix(used.said, fmt.Sprint(n, " created")) {
		err = errors.New("import said " + used.said)
	}
	return used, err
}
