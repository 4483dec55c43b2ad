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

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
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
	server *sdk.ClientSession // its own MCP server, while it has one
}

// work acts as the agent that a role describes, until stdin ends.
func work(role string) error {
	var a agent
	if err := json.Unmarshal([]byte(role), &a); err != nil {
		return err
	}
	a.random = rand.New(rand.NewPCG(a.Seed, uint64(a.Life)))
	defer func() { _ = a.disconnect() }() // every call has had its answer

	var stop atomic.Bool
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // however it ends
		stop.Store(true)
	}()

	for !stop.Load() {
		a.act()
		time.Sleep(time.Duration(a.random.IntN(50)) * time.Millisecond)
	}
	return nil
}

// act does one thing, by chance.
func (a *agent) act() {
	n := a.random.IntN(100)
	switch {
	case n < 8 && a.Surface == hooks:
		a.wreck()
	case n < 50:
		a.edit()
	case n < 62:
		a.remember()
	case n < 72:
		a.addAndClose()
	case n < 97:
		a.contend()
	default:
		a.do(event{Kind: sync}, "sync", input{})
	}
}

func (a *agent) pick(from []string) string { return from[a.random.IntN(len(from))] }

// report is one write to a pipe, and short enough to be atomic.
func (a *agent) report(e event) {
	e.Agent = a.Name
	e.Clone = a.Clone.Name
	e.Database = a.Clone.Database
	e.Surface = a.Surface
	e.Said = fmt.Sprintf("%.500s", e.Said)

	if err := json.NewEncoder(os.Stdout).Encode(e); err != nil {
		panic(err)
	}
}

// reportEnd reports an event that has its answer, with the error of the last reply.
func (a *agent) reportEnd(e event, last reply) {
	e.Code = last.Error.Code
	e.Said = last.Error.Message
	a.report(e)
}

// do runs an action, and reports it before and after.
func (a *agent) do(e event, action string, in input) reply {
	a.report(e)
	r := a.call(action, in)
	e.Answer = r.answer()
	a.reportEnd(e, r)
	return r
}

// mark returns a text that no other write has.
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

func (a *agent) addAndClose() {
	mark := a.mark()
	added := a.do(event{Kind: task, Mark: mark}, "task.add", input{Title: mark})
	if added.OK {
		a.do(event{Kind: done, Task: added.Data.ID}, "task.done", input{ID: added.Data.ID})
	}
}

// contend holds one of the few tasks that all want, for the time of a comment.
func (a *agent) contend() {
	id := a.pick(a.Clone.Tasks)
	claimed := a.do(event{Kind: claim, Task: id}, "task.claim", input{ID: id})
	if !claimed.OK {
		return
	}

	mark := a.mark()
	a.do(event{Kind: comment, Mark: mark, Task: id}, "task.comment", input{ID: id, Body: mark})
	a.do(event{Kind: release, Task: id}, "task.release", input{ID: id})
}

// edit puts a line with its mark into some files: two or three that exist, or one if the agent uses its own tools.
func (a *agent) edit() {
	e := event{Kind: edit, Mark: a.mark()}
	for _, i := range a.random.Perm(len(a.Hot))[:2+a.random.IntN(2)] {
		e.Files = append(e.Files, a.Hot[i])
	}
	if a.Surface != hooks {
		a.applyChange(e)
		return
	}

	e.Files = e.Files[:1]
	if a.random.IntN(2) == 0 {
		e.Files[0] = a.pick(a.Fragile)
	}
	a.editNatively(e)
}

// applyChange makes an edit as one change, which at times also creates a file.
func (a *agent) applyChange(e event) {
	var in input
	for _, path := range e.Files {
		f, ok := a.marked(path, e.Mark)
		if !ok {
			return
		}
		in.Files = append(in.Files, f)
	}

	if a.random.IntN(4) == 0 {
		path := fmt.Sprintf("new%d/%s.go", a.random.IntN(8), e.Mark)
		e.Files = append(e.Files, path)
		in.Files = append(in.Files, file{Path: path, Content: markLine(e.Mark)})
	}
	a.do(e, "change.apply", in)
}

// marked returns a file's part of a change: a replacement, or else the whole file, which may be stale by the time it
// arrives. It fails if the file cannot be read.
func (a *agent) marked(path, mark string) (f file, ok bool) {
	if a.random.IntN(3) != 0 {
		return file{Path: path, Edits: []replacement{{Old: anchor, New: anchor + markLine(mark)}}}, true
	}

	r := a.do(event{Kind: read}, "file.read", input{Path: path, Budget: 1 << 20})
	if !r.OK {
		return file{}, false
	}
	return file{Path: path, Content: a.insert(r.Data.Content, mark), Base: r.Data.SHA256}, true
}

// insert puts a mark's line anywhere in a text.
func (a *agent) insert(text, mark string) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.Insert(lines, a.random.IntN(len(lines)), markLine(mark)), "")
}
