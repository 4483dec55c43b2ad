//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// remains is what the clones hold once all has settled.
type remains struct {
	Source   map[string]string
	Fragile  []string
	Replicas []replica
}

type replica struct {
	Name, Digest string
	Records      []record
	Tree         map[string]string
	Restorable   string   // the old versions of the fragile files that restore gives
	Ailments     []string // by doctor
}

// record is a line of an export.
type record struct {
	ID, Title, Status string
	Comments          []struct{ Body string }
	Line              string `json:"-"`
}

const (
	lostWrite  = "acknowledged writes that are lost"
	strayWrite = "writes that were refused but landed, or landed twice"
	tornTree   = "torn trees"
	twoHolders = "tasks with two holders"
	diverged   = "replicas that differ or ail"
	oddError   = "errors that no fault explains"
)

// findings are the details of each broken rule.
type findings map[string][]string

func (f findings) add(rule, format string, args ...any) {
	f[rule] = append(f[rule], fmt.Sprintf(format, args...))
}

func check(told history, left remains) findings {
	f, writes := findings{}, told.writes()
	for _, r := range left.Replicas {
		f.checkRecords(told, writes, r)
		f.checkTree(writes, left, r)
		f.checkWrecks(writes, left, r)
		f.checkAgreement(left.Replicas[0], r)
	}
	f.checkClaims(told)
	expected := strings.Fields("claimed conflict stale leased locked denied disk_full unreachable outcome_unknown killed unchecked")
	for _, e := range told {
		if e.Code != "" && !slices.Contains(expected, e.Code) && (e.Kind != sync || e.Code != "io") { // git does not always say that the disk is full
			f.add(oddError, "%s", e)
		}
	}
	return f
}

func (e event) String() string {
	return fmt.Sprintf("the %s %s of %s over %s in %s (%s %s %s)", e.Kind, e.Mark+e.Task, e.Agent, e.Surface, e.Clone, e.Answer, e.Code, e.Said)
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

func (f findings) checkRecords(told history, writes map[string]event, r replica) {
	times, status := map[string]int{}, map[string]string{}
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

func markLine(mark string) string { return "// soak " + mark + "\n" }

// checkTree wants each edit in all of its files or in none, and nothing else changed.
func (f findings) checkTree(writes map[string]event, left remains, r replica) {
	type spot struct{ mark, path string }
	source := left.Source
	times := map[spot]int{}
	for path, text := range r.Tree {
		var rest strings.Builder
		for line := range strings.Lines(text) {
			if e := writes[strings.TrimSpace(strings.TrimPrefix(line, "// soak "))]; line == markLine(e.Mark) && e.Clone == r.Name && slices.Contains(e.Files, path) {
				times[spot{e.Mark, path}]++
			} else {
				rest.WriteString(line)
			}
		}
		if was, isOld := source[path]; rest.String() != was || !isOld && text == "" {
			f.add(tornTree, "%s in %s holds what nobody wrote there", path, r.Name)
		}
	}
	for path := range source {
		if _, ok := r.Tree[path]; !ok {
			f.add(tornTree, "%s is gone from %s", path, r.Name)
		}
	}
	for mark, e := range writes {
		if e.Kind != edit || e.Clone != r.Name || slices.Contains(left.Fragile, e.Files[0]) {
			continue
		}
		var in []string
		for _, path := range e.Files {
			if f.judge(e, times[spot{mark, path}], path); times[spot{mark, path}] > 0 {
				in = append(in, path)
			}
		}
		if len(in) > 0 && len(in) < len(e.Files) {
			f.add(tornTree, "%s is in %v, but was for %v", e, in, e.Files)
		}
	}
}

// checkWrecks wants each edit of a fragile file in the tree, or back from a restore.
// An edit whose last hook was killed or had no room may have gone before anything could record it.
func (f findings) checkWrecks(writes map[string]event, left remains, r replica) {
	for mark, e := range writes {
		if e.Kind != edit || e.Clone != r.Name || !slices.Contains(left.Fragile, e.Files[0]) || e.Answer != landed || e.Code != "" {
			continue
		}
		if !strings.Contains(r.Tree[e.Files[0]]+r.Restorable, markLine(mark)) {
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
		switch c := (claimed{e.Database, e.Task}); {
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

func (f findings) checkAgreement(first, r replica) {
	lines := func(r replica) (all []string) {
		for _, held := range r.Records {
			all = append(all, held.Line)
		}
		slices.Sort(all)
		return all
	}
	if r.Digest != first.Digest || !slices.Equal(lines(r), lines(first)) {
		f.add(diverged, "%s has %d records and the digest %.12s, and %s has %d and %.12s", first.Name, len(first.Records), first.Digest, r.Name, len(r.Records), r.Digest)
	}
	for _, ailment := range r.Ailments {
		f.add(diverged, "%s: %s", r.Name, ailment)
	}
}
