// Bench measures whole Belay processes beside an empty Go program, and exits 1
// if one misses its goal. Run it with `make bench`.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const (
	records   = 10_000
	memoryMiB = 40
	largeRuns = 5
)

func main() {
	runs := flag.Int("runs", 100, "processes for each row")
	only := flag.Bool("dashboard", false, "measure only the dashboard")
	flag.Parse()
	if err := run(flag.Arg(0), *runs, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// row is one command to measure.
type row struct {
	name  string
	goal  float64 // times the empty program's CPU; 0 for none
	args  func(run int) []string
	input func(run int) string // on stdin
	reply string               // what it must say
	large bool                 // its input is large, so it runs less often and has no goal for memory
}

func run(bin string, runs int, onlyDashboard bool) error {
	bin, err := filepath.Abs(bin)
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "belay-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if onlyDashboard {
		return dashboard(bin, home, newProse())
	}
	p, err := newProject(bin, home, "records")
	if err != nil {
		return err
	}
	words := newProse()
	if _, err := p.seed(words, records); err != nil {
		return err
	}
	fixed := func(args ...string) func(int) []string { return func(int) []string { return args } }
	agent := func(i int) string { return fmt.Sprint("--agent=agent-", i) }
	fmt.Printf("%d records; the median of %d processes, each beside an empty one\n\n", records, runs)
	_, missed := p.table(runs, []row{
		{name: "record get", goal: 8, args: func(i int) []string { return []string{"record", "get", ref(i * 97 % records)} }},
		{name: "task ready", goal: 8, args: fixed("task", "ready")},
		{name: "task add", goal: 12, args: func(int) []string { return []string{"task", "add", words.text(7), "--body", words.text(60)} }},
		{name: "task next", goal: 12, args: fixed("task", "next", "--ttl=1h")},
		{name: "search", goal: 12, args: func(int) []string { return []string{"search", words.text(3)} }},
		{name: "start", goal: 12, args: fixed("start")},
		{name: "start --next", goal: 12, args: func(i int) []string { return []string{"start", "--next", agent(i)} }},
		{name: "remember", args: func(int) []string { return []string{"remember", words.text(9), words.text(60)} }},
	})
	return errors.Join(missed, p.hooks(words, runs), p.changes(words, runs), teams(bin, home, words, runs), notes(bin, home, words, runs), codeMap(bin, home), dashboard(bin, home, words))
}

// table measures the rows. It returns their ratios, and reports those that miss their goals.
func (p project) table(runs int, rows []row) (ratios []float64, _ error) {
	var missed []error
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, "command\tCPU ms\tempty ms\tratio\tgoal\twall ms\tpeak MiB\t")
	for _, r := range rows {
		var cpu, floor, wall []time.Duration
		var peak float64
		for i := 0; i < runs && (!r.large || i < largeRuns); i++ {
			empty, err := p.measure("empty")
			if err != nil {
				return nil, err
			}
			if p.stdin = ""; r.input != nil {
				p.stdin = r.input(i)
			}
			used, err := p.measure("belay", append(r.args(i), "--json")...)
			if err != nil {
				return nil, err
			}
			if !strings.Contains(used.said, r.reply) {
				return nil, fmt.Errorf("%s said %s", r.name, used.said)
			}
			cpu, floor, wall, peak = append(cpu, used.cpu), append(floor, empty.cpu), append(wall, used.wall), max(peak, used.peakMiB)
		}
		ratio, goal := median(cpu)/median(floor), "-"
		if ratios = append(ratios, ratio); r.goal > 0 {
			goal = fmt.Sprint(r.goal)
		}
		fmt.Fprintf(out, "%s\t%.1f\t%.2f\t%.1f\t%s\t%.1f\t%.0f\t\n", r.name, median(cpu), median(floor), ratio, goal, median(wall), peak)
		if r.goal > 0 && ratio > r.goal || !r.large && peak >= memoryMiB {
			missed = append(missed, fmt.Errorf("%s misses its goal", r.name))
		}
	}
	return ratios, errors.Join(append(missed, out.Flush())...)
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
