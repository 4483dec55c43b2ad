package memory

import (
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
)

type rememberInput struct {
	Title      string           `json:"title" is:"required line" doc:"The point, in one sentence"`
	Body       string           `json:"body" doc:"Why, and the details"`
	Kind       record.NoteKind  `json:"kind" is:"default=fact" doc:"What sort of note"`
	Tags       []string         `json:"tags" is:"word" doc:"Labels to find it by"`
	Paths      []string         `json:"paths" is:"pattern" doc:"Files, globs or FILE#SYMBOL"`
	Supersedes []string         `json:"supersedes" is:"word" doc:"Ids of the notes that it replaces"`
	Private    bool             `json:"private" doc:"Keep it on this machine"`
	Expires    string           `json:"expires" is:"word" doc:"Like 30d, or a date"`
	Confidence record.Certainty `json:"confidence" doc:"How sure you are"`
	Rule       schema.Object    `json:"check" doc:"To enforce a constraint"`
}

// Check implements action.Checker.
func (in *rememberInput) Check(issues *fault.Issues) {
	if at, err := schema.Moment(in.Expires, time.Now(), +1); err != nil {
		issues.Add("expires", "%v", err)
	} else if in.Expires != "" {
		in.Expires = at.UTC().Format(time.RFC3339Nano)
	}
	if in.Rule == nil {
		return
	}
	if in.Kind != record.NoteKind(record.Constraint.Name) || in.Private {
		issues.Add("check", "goes only with a shared note of the kind constraint")
	}
	var check config.Check
	t := schema.For[config.Check]()
	checked := t.Check("check", in.Rule, issues)
	t.Fill(&check, checked)
	config.Validate("check", []config.Check{check}, issues)
	in.Rule, _ = checked.(schema.Object)
	if check.Equals != "" { // checking has made text of its JSON
		value, _ := schema.Parse([]byte(check.Equals))
		in.Rule = in.Rule.With("equals", value)
	}
	for i := range *issues {
		(*issues)[i].Path = strings.Replace((*issues)[i].Path, "check[0]", "check", 1)
	}
}

func remember(c *action.Call, in rememberInput) (Outcome, error) {
	values := record.Values{
		record.Title.Given(in.Title), record.Body.Given(in.Body), record.Tags.Given(in.Tags...), record.Paths.Given(in.Paths...),
		record.Supersedes.Given(in.Supersedes...), record.Expires.Given(in.Expires), record.Confidence.Given(string(in.Confidence)),
	}
	for _, path := range in.Paths {
		if file := glob.Stem(record.FileOf(path)); isMissing(c.Repo, file) {
			c.Warn("there is no %s, so the note cannot go stale with it; paths start at the worktree's root", schema.Quote(file))
		}
	}
	if at, err := time.Parse(time.RFC3339Nano, in.Expires); err == nil && at.Before(time.Now()) {
		c.Warn("it has expired already, at %s, so no search or brief will show it", at.Format(time.RFC3339))
	}
	if in.Private {
		values = append(values, record.Private.Given("true"))
	}
	if in.Rule != nil {
		check, _ := schema.Marshal(in.Rule) // it was parsed
		values = append(values, record.Rule.Given(string(check)))
		c.Warn("its check binds nobody until a person runs `belay memory promote` on the note")
	}
	return Offer(c.Ctx, c.Workspace, Proposal{Kind: record.KindOf(string(in.Kind)), Values: values}, nil)
}
