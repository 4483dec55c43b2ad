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

const (
	writers    = 8
	writesEach = 25

	editGoal = 4 // one edit over MCP, in times the reference file server's by the clock
)

// contender is one tool at one job. It gets a project of its own, with the usual number of records.
type contender struct {
	job, tool string
	isBelay   bool // so it may lose no write

	prepare func(p project, slots int) error // nil if the project needs nothing more
	server  func(project) *exec.Cmd          // each writer starts its own, as each agent does; nil for a command
	act     func(w writer, slot int) error
	held    func(project) (string, error) // all that it has kept; nil if the job only reads
}

// mark is what the write of one slot must leave behind.
func mark(slot int) string { return fmt.Sprintf("mark%dx", slot) }

// writer is one agent that uses a contender.
type writer struct {
	project
	prose
	session *sdk.ClientSession
}

func (c contender) writer(p project, n int) (w writer, err error) {
	w = writer{project: p.withEnv(fmt.Sprint("BELAY_AGENT=writer-", n)), prose: newProse(uint64(100 + n))}
	if c.server == nil {
		return w, nil
	}

	client := sdk.NewClient(&sdk.Implementation{Name: "bench", Version: "1"}, nil)
	w.session, err = client.Connect(context.Background(), &sdk.CommandTransport{Command: c.server(w.project)}, nil)
	return w, err
}

func (w writer) call(tool string, input any) error {
	result, err := w.session.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: input})
	if err != nil {
		return err
	}
	if result.IsError {
		return fmt.Errorf("%s said %v", tool, result.Content[0])
	}
	return nil
}

func (w writer) close() {
	if w.session != nil {
		_ = w.session.Close() // what it has kept is checked afterwards
	}
}

// tally is what became of some writes.
type tally struct{ acknowledged, lost int }

// peers times each contender alone, and then counts what it loses when several write at once.
func peers(b *bench) (missed error) {
	out := newTable(fmt.Sprintf("Peers, by the clock; then %d writers make %d writes each", writers, writesEach),
		"job", "tool", "ms", "acknowledged", "refused", "lost")
	editTimes := map[string]float64{} // by tool
	for i, c := range contenders() {
		took, writes, err := c.measure(b, fmt.Sprint("peer-", i))
		if err != nil {
			missed = errors.Join(missed, fmt.Errorf("%s: %w", c.tool, err))
			continue
		}

		if c.job == editJob {
			editTimes[c.tool] = took
		}

		counts := "-\t-\t-"
		if c.held != nil {
			refused := writers*writesEach - writes.acknowledged
			counts = fmt.Sprintf("%d\t%d\t%d", writes.acknowledged, refused, writes.lost)
		}
		fmt.Fprintf(out, "%s\t%s\t%.1f\t%s\t\n", c.job, c.tool, took, counts)
		if c.isBelay && writes.lost > 0 {
			missed = errors.Join(missed, fmt.Errorf("%s has lost writes", c.tool))
		}
	}
	missed = errors.Join(missed, out.Flush())
	return errors.Join(missed, reportEdit(editTimes[belayEditor], editTimes[referenceEditor]))
}

func reportEdit(belay, reference float64) error {
	ratio := belay / reference
	fmt.Printf(
		"\nOne edit over MCP takes %.1f times as long as the reference server's; the goal is %d.\n",
		ratio,
		editGoal,
	)
	if ratio > editGoal {
		return errors.New("one edit over MCP misses its goal")
	}
	return nil
}

// measure runs the contender in a new project: alone, and then with several writers if its job is to write.
func (c contender) measure(b *bench, name string) (milliseconds float64, writes tally, err error) {
	p, err := b.seed(name, sqlite, usual, true)
	if err != nil {
		return 0, tally{}, err
	}
	if c.prepare != nil {
		if err := c.prepare(p, b.runs+writers*writesEach); err != nil {
			return 0, tally{}, err
		}
	}
	settle()

	milliseconds, err = c.alone(p, b.runs)
	if err != nil || c.held == nil {
		return milliseconds, tally{}, err
	}
	writes, err = c.together(p, b.runs)
	return milliseconds, writes, err
}

// alone also shows that the tool is used rightly, since it must keep every write of a single writer.
func (c contender) alone(p project, runs int) (milliseconds float64, err error) {
	w, err := c.writer(p, writers)
	if err != nil {
		return 0, err
	}
	defer w.close()

	times := make([]time.Duration, runs)
	for slot := range runs {
		began := time.Now()
		if err := c.act(w, slot); err != nil {
			return 0, err
		}
		times[slot] = time.Since(began)
	}
	if c.held == nil {
		return median(times), nil
	}

	writes, err := c.count(p, slices.Repeat([]bool{true}, runs))
	if err != nil {
		return 0, err
	}
	if writes.lost > 0 {
		return 0, fmt.Errorf("a single writer lost %d writes", writes.lost)
	}
	return median(times), nil
}

// together has several writers fill the slots from the first free one.
func (c contender) together(p project, first int) (tally, error) {
	var all []writer
	for n := range writers {
		w, err := c.writer(p, n)
		if err != nil {
			return tally{}, err
		}
		defer w.close()
		all = append(all, w)
	}

	isAcknowledged := make([]bool, first+writers*writesEach)
	var running sync.WaitGroup
	for n, w := range all {
		running.Go(func() {
			for i := range writesEach {
				slot := first + n*writesEach + i
				isAcknowledged[slot] = c.act(w, slot) == nil
			}
		})
	}
	running.Wait()
	return c.count(p, isAcknowledged)
}

// count looks for the mark of each slot whose write was acknowledged.
func (c contender) count(p project, isAcknowledged []bool) (writes tally, err error) {
	held, err := c.held(p)
	if err != nil {
		return tally{}, err
	}

	for slot, ok := range isAcknowledged {
		if !ok {
			continue
		}
		writes.acknowledged++
		if !strings.Contains(held, mark(slot)) {
			writes.lost++
		}
	}
	return writes, nil
}
