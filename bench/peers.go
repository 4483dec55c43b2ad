package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const writers, writesEach = 8, 25

// contender is one tool at one job. It gets a project of its own, with the usual number of records.
type contender struct {
	job, tool string
	prepare   func(p project, slots int) error
	server    func(project) *exec.Cmd // each writer starts its own, as each agent does; nil for a command
	act       func(w writer, slot int) error
	held      func(project) (string, error) // all that it has kept; nil if the job only reads
}

// mark is what the write of one slot must leave behind.
func mark(slot int) string { return fmt.Sprintf("mark%dx", slot) }

type writer struct {
	project
	prose
	session *sdk.ClientSession
}

func (c contender) writer(p project, n int) (w writer, err error) {
	p.env = append(slices.Clip(p.env), fmt.Sprint("BELAY_AGENT=writer-", n))
	if w = (writer{project: p, prose: newProse(uint64(100 + n))}); c.server != nil {
		client := sdk.NewClient(&sdk.Implementation{Name: "bench", Version: "1"}, nil)
		w.session, err = client.Connect(context.Background(), &sdk.CommandTransport{Command: c.server(p)}, nil)
	}
	return w, err
}

func (w writer) call(tool string, input any) error {
	result, err := w.session.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: input})
	if err == nil && result.IsError {
		err = fmt.Errorf("%s said %v", tool, result.Content[0])
	}
	return err
}

func (w writer) close() {
	if w.session != nil {
		_ = w.session.Close() // what it has kept is checked afterwards
	}
}

// peers times each contender alone, and then counts what it loses when several write at once.
func peers(b *bench) (missed error) {
	out := newTable(fmt.Sprintf("Peers, by the clock; then %d writers make %d writes each", writers, writesEach), "job", "tool", "ms", "acknowledged", "refused", "lost")
	for i, c := range contenders() {
		p, err := b.seed(fmt.Sprint("peer-", i), sqlite, usual, true)
		if err == nil && c.prepare != nil {
			err = c.prepare(p, b.runs+writers*writesEach)
		}
		var took float64
		if err == nil {
			settle()
			took, err = c.alone(p, b.runs)
		}
		counts := "-\t-\t-"
		if err == nil && c.held != nil {
			var acknowledged, lost int
			acknowledged, lost, err = c.together(p, b.runs)
			if counts = fmt.Sprintf("%d\t%d\t%d", acknowledged, writers*writesEach-acknowledged, lost); lost > 0 && strings.HasPrefix(c.tool, "belay") {
				missed = errors.Join(missed, fmt.Errorf("%s has lost writes", c.tool))
			}
		}
		if err != nil {
			missed = errors.Join(missed, fmt.Errorf("%s: %w", c.tool, err))
			continue
		}
		fmt.Fprintf(out, "%s\t%s\t%.1f\t%s\t\n", c.job, c.tool, took, counts)
	}
	return errors.Join(missed, out.Flush())
}

// alone also shows that the tool is used rightly, since it must keep every write of a single writer.
func (c contender) alone(p project, runs int) (milliseconds float64, err error) {
	w, err := c.writer(p, writers)
	if err != nil {
		return 0, err
	}
	defer w.close()
	times, acknowledged := make([]time.Duration, runs), make([]bool, runs)
	for slot := range runs {
		began := time.Now()
		if err := c.act(w, slot); err != nil {
			return 0, err
		}
		times[slot], acknowledged[slot] = time.Since(began), true
	}
	if c.held != nil {
		if _, lost, err := c.count(p, acknowledged); err != nil || lost > 0 {
			return 0, errors.Join(err, fmt.Errorf("a single writer lost %d writes", lost))
		}
	}
	return median(times), nil
}

// together has several writers fill the slots from the first free one.
func (c contender) together(p project, first int) (acknowledged, lost int, err error) {
	crew := make([]writer, writers)
	for n := range crew {
		if crew[n], err = c.writer(p, n); err != nil {
			return 0, 0, err
		}
		defer crew[n].close()
	}
	var all sync.WaitGroup
	landed := make([]bool, first+writers*writesEach)
	for n, w := range crew {
		all.Go(func() {
			for i := range writesEach {
				slot := first + n*writesEach + i
				landed[slot] = c.act(w, slot) == nil
			}
		})
	}
	all.Wait()
	return c.count(p, landed)
}

func (c contender) count(p project, landed []bool) (acknowledged, lost int, err error) {
	held, err := c.held(p)
	for slot, ok := range landed {
		if !ok {
			continue
		}
		if acknowledged++; !strings.Contains(held, mark(slot)) {
			lost++
		}
	}
	return acknowledged, lost, err
}
