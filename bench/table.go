package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const (
	memoryMiB = 40
	largeRuns = 5
)

// row is one command to measure.
type row struct {
	name    string
	goal    float64 // times the empty program's CPU, with the usual number of records; 0 for none
	growth  float64 // from the usual number to many
	command func(turn) (*exec.Cmd, error)
	reply   string // what it must say
	large   bool   // its input is large, so it runs less often and has no goal for memory
}

// turn is one run of a row in one project. Each project gets the same words.
type turn struct {
	project
	prose
	run int
}

// cost holds medians in milliseconds.
type cost struct{ cpu, empty, wall, peakMiB float64 }

func (c cost) ratio() float64 { return c.cpu / c.empty }

// costs runs a row in the projects by turns, each time after an empty program.
func (b *bench) costs(r row, projects ...project) ([]cost, error) {
	var floor []time.Duration
	cpu, wall, costs := make([][]time.Duration, len(projects)), make([][]time.Duration, len(projects)), make([]cost, len(projects))
	for run := 0; run < b.runs && (!r.large || run < largeRuns); run++ {
		b.turns++
		for i, p := range projects {
			cmd, err := r.command(turn{p, newProse(b.turns), run})
			empty, emptyErr := measure(p.empty())
			if err := errors.Join(err, emptyErr); err != nil {
				return nil, err
			}
			used, err := measure(cmd)
			if err != nil || !strings.Contains(used.said, r.reply) {
				return nil, errors.Join(err, fmt.Errorf("%s said %s", r.name, used.said))
			}
			cpu[i], wall[i], floor = append(cpu[i], used.cpu), append(wall[i], used.wall), append(floor, empty.cpu)
			costs[i].peakMiB = max(costs[i].peakMiB, used.peakMiB)
		}
	}
	for i := range costs {
		costs[i].cpu, costs[i].wall, costs[i].empty = median(cpu[i]), median(wall[i]), median(floor)
	}
	return costs, nil
}

// misses holds a cost against the row's goals.
func (r row) misses(c cost) error {
	if r.goal > 0 && c.ratio() > r.goal || !r.large && c.peakMiB >= memoryMiB {
		return fmt.Errorf("%s misses its goal, at %.1f times the empty program and %.0f MiB", r.name, c.ratio(), c.peakMiB)
	}
	return nil
}

// bySize measures rows in projects of which the last two have the usual number of records and many.
func (b *bench) bySize(title string, projects []project, rows []row) (missed error) {
	columns := []string{"command"}
	for _, p := range projects {
		columns = append(columns, fmt.Sprint(p.records))
	}
	out := newTable(title+": CPU in times the empty program's, by the number of records", append(columns, "goal", "growth", "goal", "CPU ms", "wall ms", "peak MiB")...)
	for _, r := range rows {
		costs, err := b.costs(r, projects...)
		if err != nil {
			return errors.Join(missed, out.Flush(), err)
		}
		base, largest := costs[len(costs)-2], costs[len(costs)-1]
		growth := largest.cpu / base.cpu
		if projects[0].backend == postgres { // the server's work shows only on the clock
			growth = max(growth, largest.wall/base.wall)
		}
		fmt.Fprint(out, r.name, "\t")
		for _, c := range costs {
			fmt.Fprintf(out, "%.1f\t", c.ratio())
			base.peakMiB = max(base.peakMiB, c.peakMiB)
		}
		fmt.Fprintf(out, "%s\t%.2f\t%s\t%.1f\t%.1f\t%.0f\t\n", orDash(r.goal), growth, orDash(r.growth), base.cpu, base.wall, base.peakMiB)
		if err = r.misses(base); growth > r.growth {
			err = errors.Join(err, fmt.Errorf("%s grows %.2f times", r.name, growth))
		}
		if err != nil {
			missed = errors.Join(missed, fmt.Errorf("%s: %w", title, err))
		}
	}
	return errors.Join(missed, out.Flush())
}

func newTable(title string, columns ...string) *tabwriter.Writer {
	fmt.Printf("\n%s\n\n", title)
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, strings.Join(columns, "\t")+"\t")
	return out
}

func orDash(goal float64) string {
	if goal == 0 {
		return "-"
	}
	return fmt.Sprint(goal)
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
