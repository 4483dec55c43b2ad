//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	lostWrite  = "acknowledged writes that are lost"
	strayWrite = "writes that were refused but landed, or landed twice"
	tornTree   = "torn trees"
	twoHolders = "tasks with two holders"
	diverged   = "replicas that differ or ail"
	saidTwice  = "things that an agent was told twice"
	oddError   = "errors that no fault explains"
)

// findings are the details of each broken rule.
type findings map[string][]string

func (f findings) add(rule, format string, args ...any) {
	f[rule] = append(f[rule], fmt.Sprintf(format, args...))
}

// hasDamage reports whether records or files are harmed.
func (f findings) hasDamage() bool {
	return len(f[lostWrite])+len(f[strayWrite])+len(f[tornTree]) > 0
}

// print shows a few details of each broken rule.
func (f findings) print() {
	for _, rule := range slices.Sorted(maps.Keys(f)) {
		details := f[rule]
		fmt.Printf("%s: %d, such as:\n", rule, len(details))
		for _, detail := range details[:min(len(details), 3)] {
			fmt.Printf("  %.700s\n", detail)
		}
	}
}

// check holds what the agents were told against what is left.
func check(told history, left remains) findings {
	f := findings{}
	writes := told.writes()
	for _, r := range left.Replicas {
		f.checkRecords(told, writes, r)
		f.checkTree(writes, left, r)
		f.checkWrecks(writes, left, r)
		f.checkAgreement(left.Replicas[0], r)
	}
	f.checkClaims(told)
	f.checkErrors(told)
	f.checkRepeats(told)
	return f
}

// checkErrors wants no error but those that contention and the faults cause.
func (f findings) checkErrors(told history) {
	expected := []string{
		"claimed", "conflict", "stale", "leased", "locked", "denied",
		"disk_full", "unreachable", "outcome_unknown", killed, unchecked,
	}
	for _, e := range told {
		mayBeFullDisk := e.Kind == sync && e.Code == "io" // git does not always say so
		if e.Code != "" && !slices.Contains(expected, e.Code) && !mayBeFullDisk {
			f.add(oddError, "%s", e)
		}
	}
}

// judge compares an answer with how often its write is there.
func (f findings) judge(e event, times int, where string) {
	switch {
	case e.Answer == landed && times == 0:
		f.add(lostWrite, "%s is not in %s", e, where)
	case e.Answer == refused && times > 0, times > 1:
		f.add(strayWrite, "%s is in %s %d times", e, where, times)
	}
}

// checkRecords wants each acknowledged note, task and comment once, and each closed task closed.
func (f findings) checkRecords(told history, writes map[string]event, r replica) {
	times := map[string]int{}     // by mark
	status := map[string]string{} // by id
	for _, held := range r.Records {
		times[held.Title]++
		status[held.ID] = held.Status
		for _, c := range held.Comments {
			times[c.Body]++
		}
	}

	for mark, e := range writes {
		if e.Kind != edit {
			f.judge(e, times[mark], r.Name)
		}
	}
	for _, e := range told {
		if e.Kind == done && e.Answer == landed && status[e.Task] != "done" {
			f.add(lostWrite, "%s left it %q in %s", e, status[e.Task], r.Name)
		}
	}
}

const markPrefix = "// soak "

// markLine is what an edit puts into a file.
func markLine(mark string) string { return markPrefix + mark + "\n" }

// spot is a mark in a file.
type spot struct{ mark, path string }

// checkTree wants each edit in all of its files or in none, and nothing else changed.
func (f findings) checkTree(writes map[string]event, left remains, r replica) {
	times := map[spot]int{}
	for path, text := range r.Tree {
		marks, rest := splitMarks(writes, r.Name, path, text)
		for _, mark := range marks {
			times[spot{mark, path}]++
		}
		was, isOld := left.Source[path]
		if rest != was || !isOld && text == "" {
			f.add(tornTree, "%s in %s holds what nobody wrote there", path, r.Name)
		}
	}

	for path := range left.Source {
		if _, ok := r.Tree[path]; !ok {
			f.add(tornTree, "%s is gone from %s", path, r.Name)
		}
	}

	for _, e := range writes {
		if e.Kind == edit && e.Clone == r.Name && !left.isFragile(e) {
			f.checkEdit(e, times)
		}
	}
}

// splitMarks parts a clone's file into the marks that were meant for it, and the rest of its text.
func splitMarks(writes map[string]event, clone, path, text string) (marks []string, rest string) {
	var others strings.Builder
	for line := range strings.Lines(text) {
		e := writes[strings.TrimSpace(strings.TrimPrefix(line, markPrefix))]
		if line == markLine(e.Mark) && e.Clone == clone && slices.Contains(e.Files, path) {
			marks = append(marks, e.Mark)
		} else {
			others.WriteString(line)
		}
	}
	return marks, others.String()
}

func (f findings) checkEdit(e event, times map[spot]int) {
	var in []string
	for _, path := range e.Files {
		n := times[spot{e.Mark, path}]
		f.judge(e, n, path)
		if n > 0 {
			in = append(in, path)
		}
	}

	if len(in) > 0 && len(in) < len(e.Files) {
		f.add(tornTree, "%s is in %v, but was for %v", e, in, e.Files)
	}
}

// checkWrecks wants each edit of a fragile file in the tree, or back from a restore.
// An edit whose last hook was killed or had no room may have gone before anything could record it.
func (f findings) checkWrecks(writes map[string]event, left remains, r replica) {
	for mark, e := range writes {
		if e.Kind != edit || e.Clone != r.Name || !left.isFragile(e) {
			continue
		}
		isRecorded := e.Answer == landed && e.Code == ""
		if isRecorded && !strings.Contains(r.Tree[e.Files[0]]+r.Restorable, markLine(mark)) {
			f.add(lostWrite, "%s is not in %s, and no restore gives it", e, e.Files[0])
		}
	}
}

// checkClaims counts an agent as a holder from the answer to its claim until it
// asks to release it. No claim lapses within a run.
func (f findings) checkClaims(told history) {
	type claimed struct{ database, task string }
	holders := map[claimed]string{}
	for _, e := range told {
		c := claimed{e.Database, e.Task}
		switch {
		case e.Kind == claim && e.Answer == landed:
			if holders[c] != "" && holders[c] != e.Agent {
				f.add(twoHolders, "%s came while %s held it", e, holders[c])
			}
			holders[c] = e.Agent
		case e.Kind == release && holders[c] == e.Agent:
			delete(holders, c)
		}
	}
}

// checkAgreement wants the same records in each clone as in the first, and doctor content with each.
func (f findings) checkAgreement(first, r replica) {
	if r.Digest != first.Digest || !slices.Equal(r.sortedLines(), first.sortedLines()) {
		f.add(diverged, "%s has %d records and the digest %.12s, and %s has %d and %.12s",
			first.Name, len(first.Records), first.Digest, r.Name, len(r.Records), r.Digest)
	}
	for _, failed := range r.FailedChecks {
		f.add(diverged, "%s: %s", r.Name, failed)
	}
}

func (r replica) sortedLines() (lines []string) {
	for _, held := range r.Records {
		lines = append(lines, held.Line)
	}
	slices.Sort(lines)
	return lines
}
