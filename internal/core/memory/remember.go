package memory

import (
	"context"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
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

// Check implements action.Checker. It also gives the expiry and the check the form in which they are stored.
func (in *rememberInput) Check(issues *fault.Issues) {
	if in.Expires != "" {
		in.checkExpires(issues)
	}
	if in.Rule != nil {
		in.checkRule(issues)
	}
}

func (in *rememberInput) checkExpires(issues *fault.Issues) {
	at, err := schema.Moment(in.Expires, time.Now(), +1)
	if err != nil {
		issues.Add("expires", "%v", err)
		return
	}
	in.Expires = at.UTC().Format(time.RFC3339Nano)
}

func (in *rememberInput) checkRule(issues *fault.Issues) {
	if string(in.Kind) != record.Constraint.Name || in.Private {
		issues.Add("check", "goes only with a shared note of the kind constraint")
	}

	var check config.Check
	checkType := schema.For[config.Check]()
	checked := checkType.Check("check", in.Rule, issues)
	checkType.Fill(&check, checked)

	// Validate takes a list, and names its faults by their place in that.
	config.Validate("check", []config.Check{check}, issues)
	for i, issue := range *issues {
		(*issues)[i].Path = strings.Replace(issue.Path, "check[0]", "check", 1)
	}

	in.Rule, _ = checked.(schema.Object)
	if check.Equals != "" {
		value, _ := schema.Parse([]byte(check.Equals)) // checking turned this value into its JSON
		in.Rule = in.Rule.With("equals", value)
	}
}

func remember(c *action.Call, in rememberInput) (Outcome, error) {
	warnOfMissingPaths(c.Ctx, c.Console, c.Repo, in.Paths)
	warnIfExpired(c.Console, in.Expires)

	values := record.Values{
		record.Title.Given(in.Title),
		record.Body.Given(in.Body),
		record.Tags.Given(in.Tags...),
		record.Paths.Given(in.Paths...),
		record.Supersedes.Given(in.Supersedes...),
		record.Expires.Given(in.Expires),
		record.Confidence.Given(string(in.Confidence)),
	}
	if in.Private {
		values = append(values, record.Private.Given("true"))
	}
	if in.Rule != nil {
		check, err := schema.Marshal(in.Rule)
		if err != nil {
			return Outcome{}, err
		}
		values = append(values, record.Rule.Given(string(check)))
		c.Warn("its check binds nobody until a person runs `belay memory promote` on the note")
	}

	return Offer(c.Ctx, c.Workspace, Proposal{Kind: record.KindOf(string(in.Kind)), Values: values})
}

func warnOfMissingPaths(ctx context.Context, console *workspace.Console, repo git.Repo, paths []string) {
	for _, path := range paths {
		stem := glob.Stem(record.FileOf(path))
		if isMissing(repo, stem) && !isLeftOut(ctx, repo, stem) {
			console.Warn("there is no %s, so the note cannot go stale with it; paths start at the worktree's root",
				schema.Quote(stem))
		}
	}
}

func warnIfExpired(console *workspace.Console, expires string) {
	at, err := time.Parse(time.RFC3339Nano, expires)
	if err == nil && at.Before(time.Now()) {
		console.Warn("it has expired already, at %s, so no search or brief will show it", at.Format(time.RFC3339))
	}
}
