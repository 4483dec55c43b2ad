package exchange

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/github"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
)

// readIssues makes a task of each issue of a repository. It returns all or none.
func readIssues(ctx context.Context, console *workspace.Console, in importInput) ([]*incoming, error) {
	address, err := github.Named(in.Path, in.BaseURL)
	if err != nil {
		return nil, err
	}
	client, err := github.Connect(ctx, address, console.Warn)
	if err != nil {
		return nil, err
	}
	issues, err := client.Issues(ctx, in.Labels, in.Open)
	if err != nil {
		return nil, err
	}

	records := make([]*incoming, len(issues))
	for i, issue := range issues {
		console.Progress("reading", i, len(issues))
		comments, err := client.Comments(ctx, issue)
		if err != nil {
			return nil, err
		}
		records[i] = buildIssue(client, issue, comments)
	}
	return records, nil
}

func buildIssue(client *github.Client, issue github.Issue, comments []github.Comment) *incoming {
	number := strconv.Itoa(issue.Number)
	ref := client.Name + "#" + number

	b := newBuilder(nil)
	b.startForeign(record.Task.Name, ref)
	b.position = position{File: ref}
	b.qualifiedRef = client.Host() + "/" + ref
	b.followsSource = true
	b.set(record.Title, issueText(issue.Title))
	b.set(record.Body, issueText(issue.Body))
	b.set(record.Status, issueStatus(issue))
	b.set(record.Author, issue.User.Login)
	if !issue.Created.IsZero() {
		b.set(record.Created, issue.Created.Format(time.RFC3339))
	}
	for _, label := range issue.Labels {
		b.set(record.Tags, label.Name)
	}

	for _, c := range comments {
		// Its author must not pass for a person or an agent of this project.
		author := c.User.Login + " on " + ref
		b.add(record.Quotes, record.Comment{Author: author, At: c.Created.UTC(), Body: issueText(c.Body)}.Quote())
	}

	source := record.Issue{URL: client.IssuesURL() + number, Labels: b.valuesOf(record.Tags)}
	extra, _ := schema.Marshal(source) // it is only text
	b.add(record.Extra, string(extra))
	return b.finish()
}

// issueText blanks out credentials, since whoever imports an issue may be unable to edit it.
func issueText(s string) string { return secret.Redact(strings.ReplaceAll(s, "\r\n", "\n")) }

func issueStatus(issue github.Issue) string {
	switch {
	case issue.State != "closed":
		return record.Open
	case issue.StateReason == "not_planned" || issue.StateReason == "duplicate":
		return record.Dropped
	default:
		return record.Done
	}
}
