package github

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Issue is one issue, without its comments.
type Issue struct {
	Number      int       `json:"number"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	State       string    `json:"state"`
	StateReason string    `json:"state_reason"`
	User        User      `json:"user"`
	Labels      []Label   `json:"labels"`
	Comments    int       `json:"comments"`
	Created     time.Time `json:"created_at"`
	PullRequest *struct{} `json:"pull_request"`
}

// User is who wrote something.
type User struct {
	Login string `json:"login"`
}

// Label is a label of an issue.
type Label struct {
	Name string `json:"name"`
}

// Comment is a comment on an issue.
type Comment struct {
	Body    string    `json:"body"`
	User    User      `json:"user"`
	Created time.Time `json:"created_at"`
}

// Issues returns the issues that have all of some labels, oldest first and without pull requests.
func (c *Client) Issues(ctx context.Context, labels []string, onlyOpen bool) ([]Issue, error) {
	// With the oldest first, an issue that is opened meanwhile shifts no page.
	query := url.Values{"state": {"all"}, "sort": {"created"}, "direction": {"asc"}}
	if onlyOpen {
		query.Set("state", "open")
	}
	if len(labels) > 0 {
		query.Set("labels", strings.Join(labels, ","))
	}
	issues, err := list[Issue](ctx, c, "/issues", query)
	if err != nil {
		return nil, err
	}

	// Gitea ignores the order, and a label that it does not know.
	issues = slices.DeleteFunc(issues, func(i Issue) bool { return i.PullRequest != nil || !i.hasAll(labels) })
	slices.SortFunc(issues, func(a, b Issue) int { return a.Number - b.Number })
	return slices.CompactFunc(issues, func(a, b Issue) bool { return a.Number == b.Number }), nil
}

func (i Issue) hasAll(labels []string) bool {
	for _, name := range labels {
		if !slices.ContainsFunc(i.Labels, func(l Label) bool { return strings.EqualFold(l.Name, name) }) {
			return false
		}
	}
	return true
}

// Comments returns an issue's comments, oldest first.
func (c *Client) Comments(ctx context.Context, issue Issue) ([]Comment, error) {
	if issue.Comments == 0 {
		return nil, nil
	}
	return list[Comment](ctx, c, "/issues/"+strconv.Itoa(issue.Number)+"/comments", url.Values{})
}

// IssuesURL returns what an issue's number follows in the address of its page.
func (c *Client) IssuesURL() string {
	return c.base.Scheme + "://" + c.host() + "/" + c.Name + "/issues/"
}
