package exchange

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// brainclawKinds gives the kind of record for each of Brainclaw's folders.
var brainclawKinds = map[string]string{
	"constraints":  "constraint",
	"decisions":    "decision",
	"traps":        "trap",
	"instructions": "instruction",
	"plans":        "task",
	"sequences":    "sequence",
	"handoffs":     "handoff",
	"runtime":      "fact",
	"inbox":        "fact",
}

func readBrainclaw(ctx context.Context, r reader, root string) ([]*incoming, error) {
	format := folderFormat{wants: isBrainclawFile, parse: parseBrainclawFile}
	return r.readFolder(ctx, r.descend(root, ".brainclaw"), format)
}

func isBrainclawFile(name string) bool {
	holdsRecords := path.Ext(name) == ".json" || path.Base(name) == "compacted.jsonl"
	return holdsRecords && brainclawFolderOf(name).name != ""
}

// brainclawFolder is what a file's path says about its records.
type brainclawFolder struct {
	name      string // one of brainclawKinds, or "" if it holds none
	isPrivate bool
}

// brainclawFolderOf reads a path in lower case, of the present layout or of the older, flat one.
func brainclawFolderOf(file string) brainclawFolder {
	var found brainclawFolder
	folders := strings.Split(path.Dir(file), "/")
	for i, folder := range folders {
		name := strings.TrimSuffix(folder, "-private")
		name = strings.TrimSuffix(name, "-hosts")
		holdsRecords := brainclawKinds[name] != ""

		isUsersName := i == 0 && !holdsRecords // the folder that is imported may be called anything
		if name != folder && !isUsersName {
			found.isPrivate = true
		}

		isMail := name == "inbox" && i < len(folders)-1 // the folders in the inbox hold mail
		if found.name == "" && holdsRecords && !isMail {
			found.name = name
		}
	}
	return found
}

func parseBrainclawFile(name string, data []byte) []*incoming {
	folder := brainclawFolderOf(strings.ToLower(name))
	if strings.EqualFold(path.Ext(name), ".json") {
		return []*incoming{parseBrainclaw(data, folder)}
	}

	var records []*incoming
	// This cannot fail: the lines are in memory, and none is too long.
	_ = eachLine(bytes.NewReader(data), len(data)+1, func(number int, line []byte) error {
		rec := parseBrainclaw(line, folder)
		rec.Line = number
		records = append(records, rec)
		return nil
	})
	return records
}

func parseBrainclaw(data []byte, folder brainclawFolder) *incoming {
	object, err := parseObject(data)
	if err != nil {
		return unreadable(err.Error())
	}
	b := newBuilder(object)

	if b.peekWord("note_type") == "session_start" {
		return leftOut(b.peekText("id"), "it only marks the start of a session")
	}

	kind := brainclawKinds[folder.name]
	proposedKind := b.peekWord("type")
	if folder.name == "inbox" && record.KindOf(proposedKind).Family == record.Notes {
		kind = proposedKind
	}
	b.startForeign(kind, b.takeText("id"))
	b.aliases = []string{b.peekText("short_label")}

	content := cmp.Or(b.takeText("text"), b.peekText("name"), b.peekText("narrative"))
	b.setTitleAndBody(content, b.takeSection("narrative", "Narrative"))
	b.takeInto(record.Author, "author")
	b.takeInto(record.Created, "created_at")
	b.takeInto(record.Updated, "updated_at")
	b.takeListInto(record.Tags, "tags")
	b.takeListInto(record.Paths, "related_paths")
	b.link(record.ForTask, b.peekText("plan_id"))

	visibility := b.peekWord("visibility")
	if folder.isPrivate || visibility == "private" || visibility == "machine" {
		b.add(record.Private, "true")
	}

	switch folder.name {
	case "plans":
		buildPlan(b)
	case "sequences":
		buildSequence(b)
	case "handoffs":
		b.takeStatus("status", statusTable{record.Active: {"open", "accepted"}}, record.Archived)
		b.takeInto(record.To, "to")
	case "inbox":
		buildCandidate(b)
	case "decisions":
		b.takeStatus("outcome", noteStatuses, record.Proposed)
	default:
		buildNote(b)
	}

	if isSwitchedOff(b) {
		b.link(record.Related, b.peekList("supersedes")...)
	} else {
		b.supersedes(b.peekList("supersedes")...)
	}
	return b.finish()
}

// brainclawHarnesses gives Belay's name for the harnesses that Brainclaw calls otherwise.
var brainclawHarnesses = map[string]string{"claude-code": "claude", "github-copilot": "copilot"}

func buildNote(b *builder) {
	isForOneAgent := b.kind == record.Instruction && b.peekWord("layer") == "agent"
	agent := b.peekText("scope")

	switch {
	case isSwitchedOff(b) || b.peekWord("note_type") == "session_end": // the latter may hold a summary
		b.set(record.Status, record.Archived)
	case isForOneAgent && agent == "":
		b.set(record.Status, record.Proposed) // it must not pass for everybody's
	default:
		b.takeStatus("status", noteStatuses, record.Proposed)
	}

	if isForOneAgent {
		b.set(record.Audience, cmp.Or(brainclawHarnesses[agent], agent))
	}
	if b.kind == record.Instruction && b.peekWord("layer") == "project" { // a folder of a repository with several
		b.set(record.Paths, strings.ReplaceAll(b.takeText("scope"), `\`, "/"))
	}
	b.takeInto(record.Expires, "expires_at")
}

func isSwitchedOff(b *builder) bool { return b.peekWord("active") == "false" }

// buildCandidate reads a note that waits for approval. One that was accepted has become another record.
func buildCandidate(b *builder) {
	b.takeStatus("status", statusTable{record.Archived: {"accepted"}, record.Rejected: nil}, record.Pending)
	if !b.has(record.Status) {
		b.set(record.Status, record.Pending)
	}
}

func buildPlan(b *builder) {
	b.takeStatus("status", taskStatuses, record.Deferred)
	b.takePriority("priority")
	b.link(record.After, b.peekList("depends_on")...)

	for _, step := range b.peekObjects("steps") {
		b.set(record.Steps, step.peekText("text"))
		if step.peekWord("status") == record.Done {
			b.set(record.StepsDone, step.peekText("text"))
		}
	}

	if estimate, ok := estimateOf(b.peekText("estimated_effort")); ok {
		b.set(record.Estimate, estimate)
	}
}

// estimateOf reads a duration, in which a last number without a unit is minutes.
func estimateOf(effort string) (string, bool) {
	endsInDigit := strings.TrimRight(effort, "0123456789") != effort
	if endsInDigit {
		effort += "m"
	}

	duration, err := schema.Duration.Clean(effort)
	return duration, err == nil
}

// buildSequence puts the sequence's plans into it, and gives them its order. An archived one binds no plan.
func buildSequence(b *builder) {
	if b.peekWord("status") == record.Archived {
		b.set(record.Status, record.Archived)
		return
	}

	for i, item := range b.peekObjects("items") {
		plan := item.peekText("planid")
		rank := item.peekText("rank")
		n, err := strconv.Atoi(rank)
		if err != nil || n < 0 {
			rank = strconv.Itoa(i + 1)
		}

		b.state(plan, record.InSequence, b.valueOf(record.Ref))
		b.state(plan, record.Rank, rank)
		stateOrder(b, plan, record.After, item.peekList("hard_after"))
		stateOrder(b, plan, record.SoftAfter, item.peekList("soft_after"))
	}
}

func stateOrder(b *builder, plan string, f *record.Field, earlierPlans []string) {
	for _, earlier := range earlierPlans {
		if earlier != plan {
			b.state(plan, f, strings.TrimSpace(earlier))
		}
	}
}
