package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
)

// ref names the seeded record with some number.
func ref(i int) string { return fmt.Sprint("R-", i) }

// line is a record as import reads it.
type line struct {
	Kind     string   `json:"kind"`
	Ref      string   `json:"ref"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Paths    []string `json:"paths"`
	Tags     []string `json:"tags,omitempty"`
	Status   string   `json:"status,omitempty"`
	Priority *int     `json:"priority,omitempty"`
	After    []string `json:"after,omitempty"`
}

// stores returns a project of each size, which all parts share.
func (b *bench) stores(on backend, sizes ...int) ([]project, error) {
	var all []project
	for _, n := range sizes {
		name := fmt.Sprint(on, "-", n)
		if _, isSeeded := b.seeded[name]; !isSeeded {
			p, err := b.seed(name, on, n, true)
			if err != nil {
				return nil, err
			}
			b.seeded[name] = p
		}
		all = append(all, b.seeded[name])
	}
	return all, nil
}

// seed makes a project of n records.
func (b *bench) seed(name string, on backend, n int, withTasks bool) (project, error) {
	p, err := b.newProject(name, on)
	if err != nil {
		return p, err
	}
	p.records = n
	if err := writeRecords(p.seedFile(), n, withTasks); err != nil {
		return p, err
	}

	p.imported, err = measure(p.belay("import", "jsonl", p.seedFile()))
	if err != nil {
		return p, err
	}
	if !strings.HasPrefix(p.imported.said, fmt.Sprint(n, " created")) {
		return p, errors.New("import said " + p.imported.said)
	}

	if on != postgres {
		return p, nil
	}
	// The server would otherwise do these by itself, during a measurement.
	if err := b.server.Exec("VACUUM ANALYZE"); err != nil {
		return p, err
	}
	return p, b.server.Exec("CHECKPOINT")
}

// seedFile holds the records that the project was seeded with.
func (p project) seedFile() string { return p.dir + ".jsonl" }

// writeRecords writes notes. With tasks, every second record is one.
func writeRecords(name string, n int, withTasks bool) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	defer f.Close()

	words := newProse(1)
	w := bufio.NewWriter(f)
	for i := range n {
		record := words.note(i)
		if withTasks && i%2 == 0 {
			record = words.asTask(record, i)
		}
		if err := json.NewEncoder(w).Encode(record); err != nil {
			return err
		}
	}

	if err := w.Flush(); err != nil {
		return err
	}
	return f.Close()
}

// note makes the record with some number.
func (p prose) note(i int) line {
	kinds := []string{"fact", "decision", "constraint", "trap", "fact"}
	return line{
		Kind:  kinds[i/2%len(kinds)],
		Ref:   ref(i),
		Title: p.text(7),
		Body:  p.text(60),
		Paths: []string{fmt.Sprintf("pkg%d/file%d.go", p.IntN(100), p.IntN(20))},
		Tags:  tagsOf(i),
	}
}

const (
	commonTag = "common" // which a third of the records have
	rareTag   = "rare"   // which ten of the first thousand have, and no others
)

// tagsOf gives tasks and notes alike.
func tagsOf(i int) []string {
	switch {
	case i < few && i%200 < 2:
		return []string{rareTag}
	case i/2%3 == 0:
		return []string{commonTag}
	default:
		return nil
	}
}

// asTask makes a task of the record with some number. Some tasks are done, and some wait for an earlier one.
func (p prose) asTask(record line, i int) line {
	record.Kind = "task"
	record.Priority = new(p.IntN(5))
	if p.IntN(3) == 0 {
		record.Status = "done"
	}
	if i > 0 && p.IntN(3) == 0 {
		record.After = []string{ref(2 * p.IntN(i/2))}
	}
	return record
}
