package webhook

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type digestInput struct {
	Since action.Since `json:"since" is:"word default=24h" doc:"A date, or a time ago like 2h"`
	Audio string       `json:"audio" is:"line" doc:"Also speak it into this new file, with the command in your own settings"`
}

// Check implements action.Checker.
func (in *digestInput) Check(issues *fault.Issues) { in.Since.Check("since", issues) }

type digested struct {
	Since    time.Time `json:"since"`
	Markdown string    `json:"markdown"`
	Audio    string    `json:"audio,omitempty"`
}

func (d digested) Print(p *term.Page) { p.Text(d.Markdown) }

const (
	perSection = 15
	lookBack   = 20_000 // ops
	forAPerson = "Waiting for a person"
)

func headings() []string {
	return []string{forAPerson, "Done", "Blocked", "Missions", "Changes", "New tasks", "New notes", "Handoffs"}
}

// headingOf places an event that still holds, or returns "".
func headingOf(e Event) string {
	kind, verb, _ := strings.Cut(e.Type, ".")
	holds := verb == e.record.Standing()
	switch {
	case e.record.IsRemoved():
	case e.record.Kind == record.Mission && holds:
		return "Missions"
	case e.record.Kind.Family == record.Notes && verb == "created" && e.record.Standing() == record.Active:
		return "New notes"
	case verb == "created":
		return map[string]string{"change": "Changes", "task": "New tasks", "handoff": "Handoffs"}[kind]
	case holds:
		return map[string]string{done: "Done", blocked: "Blocked"}[e.Type]
	}
	return ""
}

func gather(c *action.Call, tx *store.Tx, since time.Time) (sections map[string][]Event, err error) {
	sections = map[string][]Event{}
	seen, read := map[string]bool{}, 0
	backErr := tx.Back("", func(op *oplog.Op) (enough bool) {
		var events []Event
		if !op.Header.Time.Before(since) { // a sync brings ops late, so an old one ends nothing
			events, err = eventsOf(tx, c.ProjectID(), op)
		}
		for _, e := range events {
			if heading := headingOf(e); heading != "" && !seen[e.Record] {
				sections[heading], seen[e.Record] = append(sections[heading], e), true
			}
		}
		if read++; read == lookBack && !op.Header.Time.Before(since) {
			c.Warn("only the latest %d ops were read", lookBack)
		}
		return read == lookBack || err != nil
	})
	for _, q := range []store.Query{
		mail.Undecided(tx), store.Of(record.Proposal, record.Waiting), store.ByUrgency(record.InReview, record.InHumanReview), {Where: "status = ?", Args: []any{record.Pending}}, store.InConflict(),
	} {
		q.Limit = store.CountCap
		records, readErr := tx.Records(q)
		for _, r := range records {
			sections[forAPerson] = append(sections[forAPerson], Event{Record: r.ID, Title: r.Get(record.Title), By: r.AuthorName(), record: r})
		}
		err = cmp.Or(err, readErr)
	}
	return sections, cmp.Or(err, backErr)
}

// escaped keeps a line of text from being read as Markdown, HTML or a link.
func escaped(s string) string {
	return regexp.MustCompile("[\\\\`*_\\[\\]<>&!|~#@$]|://|(?i:www)\\.").ReplaceAllStringFunc(text.Line(s), func(found string) string {
		if strings.HasSuffix(found, ".") {
			return found[:3] + `\.`
		}
		return `\` + found
	})
}

func digest(c *action.Call, in digestInput) (digested, error) {
	out := digested{Since: in.Since.At(time.Now())}
	sections, err := action.Reading(gather)(c, out.Since)
	var written, spoken strings.Builder
	fmt.Fprintf(&written, "# Since %s\n", out.Since.Local().Format("2006-01-02 15:04"))
	fmt.Fprintf(&spoken, "Since %s.\n", out.Since.Local().Format("Monday, January 2, 15:04"))
	for _, heading := range headings() {
		events := sections[heading]
		if len(events) > 0 {
			fmt.Fprintf(&written, "\n## %s (%d)\n\n", heading, len(events))
			fmt.Fprintf(&spoken, "%s: %d.\n", heading, len(events))
		}
		for _, e := range events[:min(len(events), perSection)] {
			title := text.Clip(e.Title, 200)
			if heading == "Missions" {
				title += ": " + e.record.Standing()
			}
			fmt.Fprintf(&written, "- `%s` %s (%s)\n", record.Short(e.Record), escaped(title), escaped(e.By))
			fmt.Fprintf(&spoken, "%s, by %s.\n", speakable(title), speakable(e.By))
		}
		if more := len(events) - perSection; more > 0 {
			fmt.Fprintf(&written, "- and %d more\n", more)
		}
	}
	if len(sections) == 0 {
		written.WriteString("\nNothing has happened, and nothing waits for a person.\n")
		spoken.WriteString("Nothing has happened.\n")
	}
	if out.Markdown = written.String(); err == nil && in.Audio != "" {
		out.Audio, err = speak(c.Ctx, c.Origin, spoken.String(), in.Audio)
	}
	return out, err
}

// speakable takes out the brackets that a speech engine may read as commands.
func speakable(s string) string {
	return strings.NewReplacer("[", " ", "]", " ", "<", " ", ">", " ").Replace(text.Line(s))
}

func speak(ctx context.Context, origin workspace.Origin, words, path string) (name string, err error) {
	user, err := config.LoadUser()
	name, pathErr := origin.Locate("audio", path)
	command := slices.Clone(user.Digest.Speak)
	switch _, absent := os.Lstat(name); {
	case cmp.Or(err, pathErr) != nil:
		return "", cmp.Or(err, pathErr)
	case absent == nil:
		return "", fault.New(fault.Conflict, "%s is there already", name).WithHint("Name a new file.")
	case !slices.Contains(command, "{file}"):
		return "", fault.New(fault.Invalid, "no command with {file} is set for speech").
			WithHint(`Add speak = ["espeak-ng", "--stdin", "-w", "{file}"] under [digest] in your own settings, ~/.config/belay/config.toml.`)
	}
	dir, err := os.MkdirTemp("", "belay-speech-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, filepath.Base(name))
	command[slices.Index(command, "{file}")] = scratch
	out, err := proc.Command{Args: command, Env: os.Environ(), Input: []byte(words), Timeout: 5 * time.Minute, Keep: 300}.Run(ctx)
	sound, _ := os.ReadFile(scratch) // then there is none
	if err != nil || out.Exit != 0 || len(sound) == 0 {
		return "", fault.New(fault.Failed, "%s made no audio: %s", command[0], cmp.Or(text.Line(string(out.Output)), fmt.Sprint(cmp.Or(err, fmt.Errorf("status %d", out.Exit))))).WithHint("Check speak under [digest] in your own settings.")
	}
	return name, fsx.Save(name, sound)
}
