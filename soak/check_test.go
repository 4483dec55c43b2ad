//go:build linux

package main

import (
	"maps"
	"slices"
	"testing"
	"time"
)

// sound is a short history, and two clones that agree with it.
func sound() (history, remains) {
	at := func(agent string, e event) event {
		e.Agent, e.Clone, e.Database = agent, "one", "sqlite"
		return e
	}
	told := history{
		at("red", event{Kind: note, Mark: "m1", Answer: landed}),
		at("red", event{Kind: note, Mark: "m2", Answer: refused, Code: "disk_full"}),
		at("red", event{Kind: edit, Mark: "m3", Files: []string{"a"}, Answer: landed}),
		at("red", event{Kind: edit, Mark: "m4", Files: []string{"a", "b"}}), // it was killed
		at("red", event{Kind: claim, Task: "t", Answer: landed}),
		at("red", event{Kind: release, Task: "t"}),
		at("blue", event{Kind: claim, Task: "t", Answer: landed}),
		at("blue", event{Kind: done, Task: "t", Answer: landed}),
		at("blue", event{Kind: edit, Mark: "m5", Files: []string{"c"}, Answer: landed}),
		at("red", event{Kind: wreck, Files: []string{"c"}, Answer: landed}),
		at("red", event{Kind: news, Sum: "1", Began: time.Unix(1, 0), Ended: time.Unix(3, 0)}),
		{Kind: fullDisk, Began: time.Unix(2, 0), Ended: time.Unix(4, 0)},
		at("red", event{Kind: news, Sum: "1", Began: time.Unix(5, 0), Ended: time.Unix(6, 0)}),
		at("blue", event{Kind: news, Sum: "1", Began: time.Unix(7, 0), Ended: time.Unix(8, 0)}),
	}
	records := []record{{Title: "m1", Line: "1"}, {ID: "t", Status: "done", Line: "2"}}
	source := map[string]string{"a": "a\n", "b": "b\n", "c": "c\n"}
	tree := map[string]string{"a": markLine("m3") + "a\n", "b": "b\n", "c": "c\n"}
	return told, remains{source, []string{"c"}, []replica{
		{Name: "one", Records: slices.Clone(records), Tree: tree, Restorable: markLine("m5")},
		{Name: "two", Records: records, Tree: source},
	}}
}

func TestCheckNoticesEachDamage(t *testing.T) {
	if found := check(sound()); len(found) > 0 {
		t.Fatal(found)
	}
	for name, c := range map[string]struct {
		rule   string
		damage func(history, *replica)
	}{
		"a lost note":        {lostWrite, func(_ history, r *replica) { r.Records[0].Title = "" }},
		"a reopened task":    {lostWrite, func(_ history, r *replica) { r.Records[1].Status = "open" }},
		"a lost edit":        {lostWrite, func(_ history, r *replica) { r.Tree["a"] = "a\n" }},
		"a wreck for good":   {lostWrite, func(_ history, r *replica) { r.Restorable = "" }},
		"a refused note":     {strayWrite, func(_ history, r *replica) { r.Records[1].Title = "m2" }},
		"an edit twice":      {strayWrite, func(_ history, r *replica) { r.Tree["a"] += markLine("m3") }},
		"half a change":      {tornTree, func(_ history, r *replica) { r.Tree["b"] += markLine("m4") }},
		"a file cut short":   {tornTree, func(_ history, r *replica) { r.Tree["b"] = "b" }},
		"a file gone":        {tornTree, func(_ history, r *replica) { delete(r.Tree, "b") }},
		"a temporary file":   {tornTree, func(_ history, r *replica) { r.Tree["b.tmp"] = "" }},
		"a second holder":    {twoHolders, func(h history, _ *replica) { h[5].Agent = "green" }},
		"news twice":         {saidTwice, func(h history, _ *replica) { h[13].Agent = "red" }},
		"another record":     {diverged, func(_ history, r *replica) { r.Records[0].Line = "3" }},
		"another digest":     {diverged, func(_ history, r *replica) { r.Digest = "x" }},
		"a fault of Belay's": {oddError, func(h history, _ *replica) { h[1].Code = "internal" }},
	} {
		told, left := sound()
		c.damage(told, &left.Replicas[0])
		if found := slices.Collect(maps.Keys(check(told, left))); !slices.Equal(found, []string{c.rule}) {
			t.Errorf("%s: found %v", name, found)
		}
	}
}
