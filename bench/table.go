package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const (
	memoryMiB = 40 // the goal for a command's peak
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
type cost struct {
	cpu, empty, wall, peakMiB float64

	meanCPU float64 // which also shows the work that only some runs do
}

func (c cost) ratio() float64 { return c.cpu / c.empty }

// costs runs a row in the projects by turns, each time after an empty program.
func (b *bench) costs(r row, projects ...project) ([]cost, error) {
	runs := b.runs
	if r.large {
		runs = min(runs, largeRuns)
	}

	var emptyCPU []time.Duration
	samples := make([][]usage, len(projects))
	for run := range runs {
		b.turns++
		for i, p := range projects {
			used, empty, err := r.measure(turn{project: p, prose: newProse(b.turns), run: run})
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], used)
			emptyCPU = append(emptyCPU, empty.cpu)
		}
	}

	costs := make([]cost, len(projects))
	for i := range costs {
		costs[i] = costOf(samples[i], median(emptyCPU))
	}
	return costs, nil
}

// measure runs an empty program, and then the row's command.
func (r row) measure(t turn) (used, empty usage, err error) {
	cmd, err := r.command(t)
	if err != nil {
		return used, empty, err
	}
	empty, err = measure(t.empty())
	if err != nil {
		return used, empty, err
	}

	used, err = measure(cmd)
	if err != nil {
		return used, empty, fmt.Errorf("%s: %w", r.name, err)
	}
	if !strings.Contains(used.said, r.reply) {
		return used, empty, fmt.Errorf("%s said %s", r.name, used.said)
	}
	used.said = "" // to keep it would make this process larger, and so its children's peaks
	return used, empty, nil
}

func costOf(samples []usage, empty float64) cost {
	var cpu, wall []time.Duration
	var peakMiB float64
	for _, used := range samples {
		cpu = append(cpu, used.cpu)
		wall = append(wall, used.wall)
		peakMiB = max(peakMiB, used.peakMiB)
	}
	return cost{cpu: median(cpu), empty: empty, wall: median(wall), peakMiB: peakMiB, meanCPU: mean(cpu)}
}

// misses holds a cost against the row's goals.
func (r row) misses(c cost) error {
	isSlow := r.goal > 0 && c.ratio() > r.goal
	isLarge := !r.large && c.peakMiB >= memoryMiB
	if !isSlow && !isLarge {
		return nil
	}
	return fmt.Errorf("%s misses its goal, at %.1f times the empty program and %.0f MiB", r.name, c.ratio(), c.peakMiB)
}

// bySize measures rows in projects of which the last two have the usual number of records and many.
func (b *bench) bySize(title string, projects []project, rows []row) error {
	columns := []string{"command"}
	for _, p := range projects {
		columns = append(columns, fmt.Sprint(p.records))
	}
	columns = append(columns, "goal", "growth", "goal", "mean", "its growth", "CPU ms", "wall ms", "peak MiB")
	out := newTable(title+": CPU in times the empty program's, by the number of records", columns...)

	var missed error
	for _, r := range rows {
		costs, err := b.costs(r, projects...)
		if err != nil {
			return errors.Join(missed, out.Flush(), err)
		}
		if err := r.report(out, costs, projects[0].backend); err != nil {
			missed = errors.Join(missed, fmt.Errorf("%s: %w", title, err))
		}
	}
	return errors.Join(missed, out.Flush())
}

// report prints a row's line of bySize's table, and returns the goals that it misses.
func (r row) report(out io.Writer, costs []cost, on backend) error {
	base, largest := costs[len(costs)-2], costs[len(costs)-1]
	growth := largest.cpu / base.cpu
	if on == postgres { // the server's work shows only on the clock
		growth = max(growth, largest.wall/base.wall)
	}

	fmt.Fprint(out, r.name, "\t")
	for _, c := range costs {
		fmt.Fprintf(out, "%.1f\t", c.ratio())
		base.peakMiB = max(base.peakMiB, c.peakMiB)
	}
	fmt.Fprintf(out, "%s\t%.2f\t%s\t", orDash(r.goal), growth, orDash(r.growth))
	fmt.Fprintf(out, "%.1f\t%.2f\t", base.meanCPU/base.empty, largest.meanCPU/base.meanCPU)
	fmt.Fprintf(out, "%.1f\t%.1f\t%.0f\t\n", base.cpu, base.wall, base.peakMiB)

	missed := r.misses(base)
	if growth > r.growth {
		missed = errors.Join(missed, fmt.Errorf("%s grows %.2f times", r.name, growth))
	}
	return missed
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

// mean is in milliseconds.
func mean(times []time.Duration) float64 {
	var sum time.Duration
	for _, t := range times {
		sum += t
	}
	return sum.Seconds() * 1000 / float64(len(times))
}
