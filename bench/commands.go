package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// How much more a command may cost with ten times the records.
const (
	plain     = 1.5
	searching = 3

	searchingAMillion = 4 // with a hundred times the records
)

// call makes a row's command from its arguments.
func call(args func(t turn) []string) func(turn) (*exec.Cmd, error) {
	return func(t turn) (*exec.Cmd, error) { return t.belay(append(args(t), "--json")...), nil }
}

// fixed is call for arguments that are the same in each turn.
func fixed(args ...string) func(turn) (*exec.Cmd, error) {
	return call(func(turn) []string { return args })
}

// agent is the flag that names an agent of this run's own.
func (t turn) agent() string { return fmt.Sprint("--agent=agent-", t.run) }

// task is one of the seeded tasks.
func (t turn) task() string { return ref(2 * t.IntN(few/2)) }

var (
	search = row{name: "search", goal: 12, growth: searching, command: call(func(t turn) []string {
		return []string{"search", t.text(3)}
	})}
	remember = row{name: "remember", growth: searching, command: call(func(t turn) []string {
		return []string{"remember", t.text(9), t.text(60)}
	})}
)

// commands measures what agents do all day.
func commands(b *bench, on backend) error {
	stores, err := b.stores(on, few, usual, many)
	if err != nil {
		return err
	}
	return b.allCommands(string(on), stores, searching)
}

// million measures the same with a hundred times the usual number of records.
func million(b *bench) error {
	usualStore, err := b.seed("before-a-million", sqlite, usual, true) // which no other part has written to
	if err != nil {
		return err
	}
	largest, err := b.seed("million", sqlite, most, true)
	if err != nil {
		return err
	}

	missed := b.allCommands("A million", []project{usualStore, largest}, searchingAMillion)
	return errors.Join(missed, os.RemoveAll(largest.dir), os.Remove(largest.seedFile())) // they take gigabytes
}

// allCommands measures every row. Those that search may grow by searchGrowth.
func (b *bench) allCommands(title string, stores []project, searchGrowth float64) error {
	settle()

	// It ends the sessions that the last of sessionRows has started, and that are at work during the hooks.
	finish := row{name: "finish", goal: 12, growth: plain, command: call(func(t turn) []string {
		return []string{"finish", "--done", t.text(20), t.agent()}
	})}
	rows := slices.Concat(
		readingRows(),
		filterRows(),
		reportRows(),
		writingRows(),
		sessionRows(),
		hookRows(),
		[]row{finish},
	)
	for i := range rows {
		if rows[i].growth == searching {
			rows[i].growth = searchGrowth
		}
	}

	missed := b.bySize(title, stores, rows)
	for _, p := range stores {
		missed = errors.Join(missed, p.hookFailures())
	}
	return missed
}

func readingRows() []row {
	return []row{
		{name: "version", goal: 2.5, growth: plain, command: fixed("version")},
		{name: "record get", goal: 5, growth: plain, command: call(func(t turn) []string {
			return []string{"record", "get", ref(t.IntN(t.records))}
		})},
		{name: "task ready", goal: 5, growth: plain, command: fixed("task", "ready")},
		{name: "task list", growth: plain, command: fixed("task", "list")},
		{name: "task list --status all", growth: plain, command: fixed("task", "list", "--status=all")},
		{name: "board", growth: plain, command: fixed("board")},
		{name: "memory list", growth: plain, command: fixed("memory", "list")},
		{name: "status", growth: plain, command: fixed("status")},
		search,
	}
}

func writingRows() []row {
	return []row{
		remember,
		{name: "task add", goal: 8, growth: searching, command: call(func(t turn) []string {
			return []string{"task", "add", t.text(7), "--body", t.text(60)}
		})},
		{name: "task comment", growth: plain, command: call(func(t turn) []string {
			return []string{"task", "comment", t.task(), t.text(20)}
		})},
		{name: "mail send", growth: plain, command: call(func(t turn) []string {
			return []string{"mail", "send", "anyone", t.text(20)}
		})},
		changeRow(10),
	}
}

func sessionRows() []row {
	return []row{
		{name: "task next", goal: 12, growth: plain, command: fixed("task", "next", "--ttl=1h")},
		// The agent now holds a task, so its brief searches for notes like that.
		{name: "start", goal: 7, growth: searching, command: fixed("start")},
		{name: "start --next", goal: 12, growth: searching, command: call(func(t turn) []string {
			return []string{"start", "--next", t.agent()}
		})},
	}
}

// notes measures a memory that holds nothing else.
func notes(b *bench) error {
	small, err := b.seed("notes", sqlite, usual, false)
	if err != nil {
		return err
	}
	large, err := b.seed("more-notes", sqlite, many, false)
	if err != nil {
		return err
	}
	return b.bySize("Notes alone", []project{small, large}, []row{remember, search})
}
