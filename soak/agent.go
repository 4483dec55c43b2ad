//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// agent is one process of the swarm. A killed agent comes back under its name, in a new life.
type agent struct {
	options
	Name, Surface string
	Life          int
	Clone         clone
	Hot, Fragile  []string

	random *rand.Rand
	marks  int
	server *server
}

// work acts until stdin ends.
func work(role string) error {
	var a agent
	if err := json.Unmarshal([]byte(role), &a); err != nil {
		return err
	}
	a.random = rand.New(rand.NewPCG(a.Seed, uint64(a.Life)))
	var stop atomic.Bool
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // however it ends
		stop.Store(true)
	}()
	defer func() { _ = a.hangUp() }() // every call has had its answer
	for !stop.Load() {
		switch n := a.random.IntN(100); {
		case n < 8 && a.Surface == hooks:
			a.wreck()
		case n < 50:
			a.edit()
		case n < 62:
			a.remember()
		case n < 72:
			a.fileAndClose()
		case n < 97:
			a.contend()
		default:
			a.do(event{Kind: sync}, "sync", input{})
		}
		time.Sleep(time.Duration(a.random.IntN(50)) * time.Millisecond)
	}
	return nil
}

// report is one write to a pipe, and short enough to be atomic.
func (a *agent) report(e event) {
	e.Agent, e.Clone, e.Database, e.Surface, e.Said = a.Name, a.Clone.Name, a.Clone.Database, a.Surface, fmt.Sprintf("%.500s", e.Said)
	if err := json.NewEncoder(os.Stdout).Encode(e); err != nil {
		panic(err)
	}
}

func (a *agent) do(e event, action string, in input) reply {
	a.report(e)
	r := a.call(action, in)
	e.Answer, e.Code, e.Said = r.answer(), r.Error.Code, r.Error.Message
	a.report(e)
	return r
}

func (a *agent) mark() string {
	a.marks++
	return fmt.Sprintf("mark%dx%d", a.Life, a.marks)
}

// prose keeps a note from passing for junk, or for another's duplicate.
func (a *agent) prose() string {
	words := make([]string, 8)
	for i := range words {
		words[i] = fmt.Sprintf("w%x", a.random.Uint32())
	}
	return strings.Join(words, " ")
}

func (a *agent) remember() {
	mark := a.mark()
	a.do(event{Kind: note, Mark: mark}, "remember", input{Title: mark, Body: a.prose()})
}

func (a *agent) fileAndClose() {
	mark := a.mark()
	if r := a.do(event{Kind: task, Mark: mark}, "task.add", input{Title: mark}); r.OK {
		a.do(event{Kind: done, Task: r.Data.ID}, "task.done", input{ID: r.Data.ID})
	}
}

// contend holds one of the few tasks that all want, for the time of a comment.
func (a *agent) contend() {
	id := a.Clone.Tasks[a.random.IntN(len(a.Clone.Tasks))]
	if !a.do(event{Kind: claim, Task: id}, "task.claim", input{ID: id}).OK {
		return
	}
	mark := a.mark()
	a.do(event{Kind: comment, Mark: mark, Task: id}, "task.comment", input{ID: id, Body: mark})
	a.do(event{Kind: release, Task: id}, "task.release", input{ID: id})
}

// edit puts a line with its mark into some files: two or three that exist, and at times a new one.
func (a *agent) edit() {
	e := event{Kind: edit, Mark: a.mark()}
	for _, i := range a.random.Perm(len(a.Hot))[:2+a.random.IntN(2)] {
		e.Files = append(e.Files, a.Hot[i])
	}
	if a.Surface == hooks {
		e.Files = e.Files[:1]
		if a.random.IntN(2) == 0 {
			e.Files[0] = a.Fragile[a.random.IntN(len(a.Fragile))]
		}
		a.editNatively(e)
		return
	}
	var in input
	for _, path := range e.Files {
		f := file{Path: path, Edits: []replacement{{anchor, anchor + markLine(e.Mark)}}}
		if a.random.IntN(3) == 0 { // the whole file, which may be stale by the time it arrives
			r := a.do(event{Kind: read}, "file.read", input{Path: path, Budget: 1 << 20})
			if !r.OK {
				return
			}
			f = file{Path: path, Content: a.insert(r.Data.Content, e.Mark), Base: r.Data.SHA256}
		}
		in.Files = append(in.Files, f)
	}
	if a.random.IntN(4) == 0 {
		path := fmt.Sprintf("new%d/%s.go", a.random.IntN(8), e.Mark)
		e.Files, in.Files = append(e.Files, path), append(in.Files, file{Path: path, Content: markLine(e.Mark)})
	}
	a.do(e, "change.apply", in)
}

func (a *agent) insert(text, mark string) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.Insert(lines, a.random.IntN(len(lines)), markLine(mark)), "")
}
