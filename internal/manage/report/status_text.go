package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// The ranks of the sections of status.
const (
	rankTotals = iota
	rankLost
	rankNeeds
	rankWork
	rankAgents
)

// The room for text in a row, in the lines under one, and in a field.
const (
	indent       = "          "
	rowColumns   = screenColumns - 23
	underColumns = screenColumns - len(indent)
	fieldColumns = screenColumns - 14
)

func (s status) Print(p *term.Page) {
	view := screen{
		sections: slices.Concat(s.lostSections(), s.needSections(), s.workSections(), s.teamSections()),
		showsAll: "`belay status --all` shows more.",
	}
	if s.isWhole {
		view.showsAll = "`belay board`, `belay who` and `belay timeline --lost` list them."
		view.showAll()
		view.Print(p)
		return
	}

	// There is always a sign of what has landed and what runs. Beyond that, what needs a person has the room.
	view.grow(rankTotals, 1)
	view.grow(rankLost, 1)
	view.grow(rankWork, 1)
	view.grow(rankNeeds, 1)
	view.grow(rankLost, 3)
	view.grow(rankNeeds, screenLines)
	view.grow(rankAgents, 1)
	for rank := rankLost; rank <= rankAgents; rank++ {
		view.grow(rank, screenLines)
	}
	view.Print(p)
}

func counted(noun string) func(int) string {
	return func(n int) string { return text.Count(n, noun) }
}

func labelled(label string) func(int) string {
	return func(n int) string { return fmt.Sprintf("%d %s", n, label) }
}

func (s status) lostSections() []*section {
	lost := &section{total: s.LostTotal, name: labelled("LOST"), rank: rankLost}
	for _, l := range s.Lost {
		lost.add(func(p *term.Page) { s.printSentences(p, "LOST: "+l.Said) })
	}

	stashed := &section{total: len(s.Stashed), name: labelled("stashed"), rank: rankLost}
	for _, sentence := range s.Stashed {
		stashed.add(func(p *term.Page) { s.printSentences(p, sentence+".") })
	}
	return []*section{lost, stashed}
}

// printSentences cuts the middle out of what would take much of a screen. The end has the command.
func (s status) printSentences(p *term.Page, sentences string) {
	lines := wrap(sentences, screenColumns)
	if len(lines) > 4 && !s.isWhole {
		lines = slices.Concat([]string{clip(lines[0]+" …", screenColumns)}, lines[len(lines)-2:])
	}
	for _, line := range lines {
		p.Line("%s", line)
	}
}

// needSections has one for each kind, so that many of one kind hide no other.
func (s status) needSections() []*section {
	heading := fmt.Sprintf("Needs a person (%d)", s.Needs.Total)
	if s.Needs.TotalCapped {
		heading = fmt.Sprintf("Needs a person (%d+)", s.Needs.Total)
	}

	var sections []*section
	for _, kind := range needKinds {
		sec := &section{heading: heading, total: s.Needs.Counts[kind], name: labelled(string(kind)), rank: rankNeeds}
		ofKind := slices.DeleteFunc(slices.Clone(s.Needs.Items), func(n need) bool { return n.Kind != kind })

		if together, others := landTogether(ofKind); len(together) > 1 && !s.isWhole {
			isAll := sec.total == len(ofKind)
			sec.blocks = append(sec.blocks, block{summaryOf(together, isAll).printBriefly, len(together)})
			ofKind = others
		}
		for _, n := range ofKind {
			if s.isWhole {
				sec.add(n.printWhole)
			} else {
				sec.add(n.printBriefly)
			}
		}
		sections = append(sections, sec)
	}
	return sections
}

// landTogether picks out the needs that one landing deals with.
func landTogether(all []need) (together, others []need) {
	for _, n := range all {
		if n.Commands[0] == "belay "+landPassed || n.Commands[0] == "belay "+landAccepted {
			together = append(together, n)
		} else {
			others = append(others, n)
		}
	}
	return together, others
}

func summaryOf(passed []need, isAll bool) need {
	var ids []string
	for _, n := range passed {
		ids = append(ids, record.Short(n.ID))
	}

	title := fmt.Sprintf("%d tasks wait to land", len(passed))
	if !isAll {
		title = "At least " + title
	}
	return need{Kind: needLanding, Title: title, Why: text.Some(ids, 3), Commands: []string{"belay " + landPassed}}
}

// printBriefly takes two to four lines: what it is, why, what it holds back, and its first commands.
func (n need) printBriefly(p *term.Page) {
	var commands []string
	for _, command := range n.Commands {
		if columnsOf(strings.Join(commands, "  ")+command)+4 <= underColumns {
			commands = append(commands, "`"+command+"`")
		}
	}

	title := n.Title
	if len(n.HoldsBack) > 0 {
		suffix := " (holds back " + text.Some(shortIDs(n.HoldsBack), 2) + ")"
		title = clip(title, rowColumns-len(suffix)) + suffix
	}

	inOneLine := strings.TrimSuffix(text.Line(title+": "+n.Why), ":")
	if n.Why == "" || columnsOf(inOneLine) <= rowColumns {
		n.printRow(p, inOneLine)
	} else {
		n.printRow(p, title)
		why := wrap(n.Why, underColumns)
		printUnder(p, why[0])
		if len(why) > 1 {
			printUnder(p, clip(strings.Join(why[1:], " "), underColumns))
		}
	}
	printUnder(p, strings.Join(commands, "  "))
}

func (n need) printWhole(p *term.Page) {
	p.Row(fmt.Sprintf("%-8s", record.Short(n.ID)), string(n.Kind), n.Title)
	for _, line := range wrap(n.Why, underColumns) {
		printUnder(p, line)
	}
	for line := range strings.Lines(n.Evidence) {
		printUnder(p, "| "+line)
	}
	for _, t := range n.HoldsBack {
		printUnder(p, text.Line("holds back "+t.String()))
	}
	for _, command := range n.Commands {
		printUnder(p, "`"+command+"`")
	}
}

func (n need) printRow(p *term.Page, body string) { printRow(p, n.ID, string(n.Kind), body, "") }

// printRow cuts a row's text, and keeps its end whole.
func printRow(p *term.Page, id, label, body, end string) {
	p.Row(fmt.Sprintf("%-8s", record.Short(id)), label, clip(body, rowColumns-columnsOf(end))+end)
}

func printUnder(p *term.Page, line string) { p.Text(indent + line) }

func shortIDs(items []record.Item) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = record.Short(item.ID)
	}
	return ids
}

func (s status) workSections() []*section {
	heading := fmt.Sprintf("Landed since %s (%d)", describeTime(s.Since), s.Landed.Total)
	landed := &section{heading: heading, total: s.Landed.Total, name: labelled("landed"), rank: rankWork}
	for _, l := range s.Landed.Items {
		landed.add(l.Print)
	}

	heading = fmt.Sprintf("Running (%d)", s.Running.Total)
	running := &section{heading: heading, total: s.Running.Total, name: labelled("running"), rank: rankWork}
	for _, r := range s.Running.Items {
		running.add(r.Print)
	}

	paused := &section{heading: heading, total: len(s.Paused), name: labelled("paused"), rank: rankWork}
	for _, limit := range s.Paused {
		paused.add(func(p *term.Page) { printRow(p, "", "paused", limit.String(), "") })
	}
	return []*section{landed, running, paused}
}

func (l landing) Print(p *term.Page) {
	printRow(p, l.ID, fmt.Sprintf("%.10s", cmp.Or(l.Commit, "no change")), l.Title, "")
}

func (r run) Print(p *term.Page) {
	about := fmt.Sprintf("for %d min", int(time.Since(r.Since).Minutes()))
	if r.Worker != "" {
		about = clip(r.Worker, 24) + ", " + about
	}
	printRow(p, r.ID, r.Doing, r.Title, " ("+about+")")
}

// describeTime names the day too, and the date if the day alone could mislead.
func describeTime(at time.Time) string {
	if time.Since(at).Abs() < 6*24*time.Hour {
		return at.Local().Format("Mon 15:04")
	}
	return at.Local().Format("2006-01-02 15:04")
}

func (s status) teamSections() []*section {
	totals := &section{rank: rankTotals, blocks: []block{{print: s.printTotals}}}

	uncommitted := &section{total: len(s.Uncommitted), name: labelled("with uncommitted lines"), rank: rankAgents}
	for _, u := range s.Uncommitted {
		uncommitted.add(func(p *term.Page) { printWrapped(p, "Uncommitted: "+u.describe()+".") })
	}

	agents := &section{total: s.Total, name: counted("agent"), rank: rankAgents}
	for _, a := range s.Items {
		isWorker := slices.ContainsFunc(s.Running.Items, func(r run) bool { return r.Agent == a.Name })
		if isWorker && !s.isWhole { // it has its line already
			agents.total--
			continue
		}
		agents.add(a.Print)
	}
	return []*section{totals, uncommitted, agents}
}

func (s status) printTotals(p *term.Page) {
	if s.Spent.Runs > 0 {
		printWrapped(p, fmt.Sprintf("Since %s: %s.", describeTime(s.Since), s.Spent.describe()))
	}

	p.Line("%s at work; %s in progress, %d ready.",
		text.Count(s.Total, "agent"), text.Count(s.InProgress, "task"), s.Ready)
	if s.Mail > 0 {
		p.Line("You have %s: `belay mail inbox`.", text.Count(s.Mail, "message"))
	}
	if s.Unsent > 0 {
		p.Line("%s unsent: `belay sync`.", text.Count(s.Unsent, "op"))
	}
}

func (s spending) describe() string {
	runs := text.Count(s.Runs, "run")
	if s.Usage.Tokens() == 0 {
		return runs + ", no tokens reported"
	}

	used := fmt.Sprintf("%s, %d tokens in and %d out", runs, s.Usage.Input, s.Usage.Output)
	switch {
	case s.Unpriced == 0:
		return used + ", cost " + s.Cost.String()
	case s.Cost == 0:
		return used + ", no price set"
	default:
		return fmt.Sprintf("%s, cost %s and %s with no price", used, s.Cost, text.Count(s.Unpriced, "run"))
	}
}

func (a agentStatus) Print(p *term.Page) {
	var about []string
	if a.Harness != "" {
		about = append(about, a.Harness)
	}
	if a.Model != "" {
		about = append(about, a.Model)
	}
	if a.Worktree != git.MainWorktree {
		about = append(about, "in "+a.Worktree)
	}
	about = append(about, describeIdle(time.Since(a.SeenAt)))

	p.Heading(clip(a.Name+" ("+strings.Join(about, ", ")+")", screenColumns))
	for _, task := range a.Tasks {
		p.Field("task", clip(task.String(), fieldColumns))
	}
	p.Field("holds", someThatFit(a.Leases, 8))
	p.Field("edited", someThatFit(a.Edited, 5))
}

// someThatFit names as many paths as a field has room for, and counts the rest.
func someThatFit(paths []string, most int) string {
	for most > 1 && columnsOf(text.Line(text.Some(paths, most))) > fieldColumns {
		most--
	}
	return clip(text.Some(paths, most), fieldColumns)
}

func describeIdle(idle time.Duration) string {
	if idle < 2*time.Minute { // the time of an agent's last call may lag by a minute
		return "active now"
	}
	return fmt.Sprintf("idle for %d minutes", int(idle.Minutes()))
}
