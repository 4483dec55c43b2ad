//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// event is one line of an agent's account. It reports each write twice: before it asks, and with the answer.
type event struct {
	Agent, Clone, Database, Surface string

	Kind   kind
	Mark   string   // the unique text that it writes
	Task   string   // that it concerns
	Files  []string // that get the mark
	Answer answer
	Code   string // of the error
	Said   string

	Bytes        int       `json:",omitempty"` // that a hook added to the context
	Sum          string    `json:",omitempty"` // of a line of news
	Began, Ended time.Time `json:",omitzero"`  // of that line's hook, or of a full disk
}

func (e event) String() string {
	return fmt.Sprintf("the %s %s of %s over %s in %s (%s %s %s)",
		e.Kind, e.Mark+e.Task, e.Agent, e.Surface, e.Clone, e.Answer, e.Code, e.Said)
}

// kind is what an agent does, or a fault that the conductor causes.
type kind string

const (
	note    kind = "note"
	task    kind = "task"
	comment kind = "comment"
	done    kind = "done"
	edit    kind = "edit"
	wreck   kind = "wreck"
	claim   kind = "claim"
	release kind = "release"
	read    kind = "read"
	sync    kind = "sync"

	hookCall kind = "hook call"
	news     kind = "news"

	kill     kind = "agents killed"
	fullDisk kind = "full disks"
	crash    kind = "server crashes"
)

// answer is what the agent may conclude.
type answer string

const (
	asking  answer = ""
	landed  answer = "acknowledged"
	refused answer = "refused"
	unknown answer = "unknown"
)

// history is all events, in the order in which they happened.
type history []event

// writes returns the last word on each marked write.
func (h history) writes() map[string]event {
	last := map[string]event{}
	for _, e := range h {
		if e.Mark != "" {
			last[e.Mark] = e
		}
	}
	return last
}

// summary counts the writes by their answers, the faults, and the errors by their codes.
func (h history) summary() string {
	type cell struct {
		kind
		surface string
		answer
	}
	counts := map[cell]int{}
	codes := map[string]int{}
	for _, e := range h {
		counts[cell{e.Kind, e.Surface, e.Answer}]++
		if e.Code != "" {
			codes[e.Code]++
		}
	}

	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "write\tover\t%s\t%s\t%s\t\n", landed, refused, unknown)
	for _, k := range []kind{edit, wreck, note, task, comment, done, claim, sync} {
		for _, surface := range surfaces {
			asked := counts[cell{k, surface, asking}]
			yes := counts[cell{k, surface, landed}]
			no := counts[cell{k, surface, refused}]
			if asked > 0 {
				fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t\n", k, surface, yes, no, asked-yes-no)
			}
		}
	}
	_ = table.Flush() // a builder takes everything

	for _, k := range []kind{kill, fullDisk, crash} {
		fmt.Fprintf(&b, "%s: %d\n", k, counts[cell{k, "", landed}])
	}

	b.WriteString("errors:")
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		fmt.Fprintf(&b, " %s %d", code, codes[code])
	}
	return b.String() + "\n" + h.contextSummary()
}
