package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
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

// stores returns a project of each size, which all parts share.
func (b *bench) stores(on backend, sizes ...int) (all []project, err error) {
	for _, n := range sizes {
		name := fmt.Sprint(on, "-", n)
		p, ok := b.seeded[name]
		if !ok {
			if p, err = b.seed(name, on, n, true); err != nil {
				return nil, err
			}
			b.seeded[name] = p
		}
		all = append(all, p)
	}
	return all, nil
}

// seed makes a project of n records.
func (b *bench) seed(name string, on backend, n int, withTasks bool) (project, error) {
	p, err := b.newProject(name, on)
	if p.records = n; err == nil {
		err = writeRecords(p.dir+".jsonl", n, withTasks)
	}
	if err == nil {
		p.imported, err = measure(p.belay("import", "jsonl", p.dir+".jsonl"))
	}
	if err == nil && !strings.HasPrefix(p.imported.said, fmt.Sprint(n, " created")) {
		err = errors.New("import said " + p.imported.said)
	}
	if err == nil && on == postgres { // or the server would do this by itself, during a measurement
		err = errors.Join(b.server.Exec("VACUUM ANALYZE"), b.server.Exec("CHECKPOINT"))
	}
	return p, err
}

// writeRecords writes notes. With tasks, every second record is one, and of those some are done and some wait for others.
func writeRecords(name string, n int, withTasks bool) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	words := newProse(1)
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
	return errors.Join(err, w.Flush(), f.Close())
}
