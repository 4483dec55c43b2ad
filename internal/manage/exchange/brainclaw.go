package exchange

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

var brainclawKinds = map[string]string{
	"constraints": "constraint", "decisions": "decision", "traps": "trap", "instructions": "instruction",
	"plans": "task", "sequences": "sequence", "handoffs": "handoff", "runtime": "fact", "inbox": "fact",
}

func readBrainclaw(c *action.Call, root string) ([]*source, error) {
	return folder{
		wants: func(name string) bool {
			entity, _ := brainclawPlace(name)
			return entity != "" && (path.Ext(name) == ".json" || path.Base(name) == "compacted.jsonl")
		},
		parse: func(name string, data []byte) (sources []*source) {
			entity, private := brainclawPlace(strings.ToLower(name))
			if strings.EqualFold(path.Ext(name), ".json") {
				return []*source{parseBrainclaw(data, entity, private)}
			}
			_ = eachLine(bytes.NewReader(data), len(data)+1, func(number int, line []byte) error { // memory cannot fail to be read
				s := parseBrainclaw(line, entity, private)
				s.Line, sources = number, append(sources, s)
				return nil
			})
			return sources
		},
	}.read(c.Ctx, c.Workspace, inside(c.Origin, root, ".brainclaw"))
}

// brainclawPlace says which entities a file's folder holds, in the present layout or the older, flat one.
func brainclawPlace(name string) (entity string, private bool) {
	folders := strings.Split(path.Dir(name), "/")
	for i, folder := range folders {
		plain := strings.TrimSuffix(strings.TrimSuffix(folder, "-private"), "-hosts")
		private = private || plain != folder && (i > 0 || brainclawKinds[plain] != "")
		if entity == "" && brainclawKinds[plain] != "" && (plain != "inbox" || i == len(folders)-1) { // folders in the inbox hold mail
			entity = plain
		}
	}
	return entity, private
}

func parseBrainclaw(data []byte, entity string, private bool) *source {
	e, failed := parseEntry(data)
	if failed != nil {
		return failed
	}
	kind := brainclawKinds[entity]
	if proposed := schema.Spelled(e.peek("type")); entity == "inbox" && record.KindOf(proposed).Family == record.Notes {
		kind = proposed
	}
	e.as(kind, e.text("id"))
	e.aliases = []string{e.peek("short_label")}
	e.headline(cmp.Or(e.text("text"), e.peek("name"), e.peek("narrative")), e.section("narrative", "Narrative"))
	e.copy(record.Author, "author")
	e.copy(record.Created, "created_at")
	e.copy(record.Updated, "updated_at")
	e.copy(record.Tags, "tags")
	e.copy(record.Paths, "related_paths")
	e.link(record.ForTask, e.peek("plan_id"))
	if private || slices.Contains([]string{"private", "machine"}, schema.Spelled(e.peek("visibility"))) {
		e.add(record.Private, "true")
	}
	switch entity {
	case "plans":
		e.status("status", workStatuses, record.Deferred)
		e.priority("priority")
		e.link(record.After, e.words("depends_on")...)
		e.steps()
		e.estimate("estimated_effort")
	case "sequences":
		e.sequence()
	case "handoffs":
		e.status("status", map[string]string{record.Active: "open accepted"}, record.Archived)
		e.copy(record.To, "to")
	case "inbox":
		e.status("status", map[string]string{record.Archived: "accepted", record.Rejected: ""}, record.Pending)
		if len(e.valuesOf(record.Status)) == 0 {
			e.set(record.Status, record.Pending)
		}
	case "decisions":
		e.status("outcome", noteStatuses, record.Proposed)
	default:
		e.status("status", noteStatuses, record.Proposed)
		e.copy(record.Expires, "expires_at")
	}
	e.supersedes(e.words("supersedes")...)
	return e.done()
}

func (e *entry) steps() {
	for _, step := range e.objects("steps") {
		if e.set(record.Steps, step.peek("text")); schema.Spelled(step.peek("status")) == record.Done {
			e.set(record.StepsDone, step.peek("text"))
		}
	}
}

// estimate takes minutes, or a duration. Other text stays in extra.
func (e *entry) estimate(name string) {
	for _, spelling := range []string{e.peek(name), e.peek(name) + "m"} {
		if _, err := schema.Duration.Clean(spelling); err == nil {
			e.set(record.Estimate, spelling)
			return
		}
	}
}

// sequence makes the plans its lanes. Unless it is archived, its hard order binds them.
func (e *entry) sequence() {
	if schema.Spelled(e.peek("status")) == record.Archived {
		e.set(record.Status, record.Archived)
		return
	}
	for i, item := range e.objects("items") {
		plan := item.peek("planid")
		rank := item.peek("rank")
		if n, err := strconv.Atoi(rank); err != nil || n < 0 {
			rank = strconv.Itoa(i + 1)
		}
		e.others = append(e.others, edge{plan, record.InSequence, strings.Join(e.valuesOf(record.Ref), "")}, edge{plan, record.Rank, rank})
		for i, f := range []*record.Field{record.After, record.SoftAfter} {
			for _, first := range item.words([]string{"hard_after", "soft_after"}[i]) {
				if first != plan {
					e.others = append(e.others, edge{plan, f, strings.TrimSpace(first)})
				}
			}
		}
	}
}
