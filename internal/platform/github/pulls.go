package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// Pull is a pull request.
type Pull struct {
	URL      string  `json:"html_url"`
	State    string  `json:"state"`
	MergedAt *string `json:"merged_at"`
	Head     Branch  `json:"head"`
	Base     Branch  `json:"base"`
}

// Branch is one end of a pull request.
type Branch struct {
	Ref   string `json:"ref"`
	Label string `json:"label"` // in Gitea, only this keeps the name of a branch that was deleted
	Repo  struct {
		FullName string `json:"full_name"`
	} `json:"repo"`
}

// IsOpen reports whether it is neither merged nor closed.
func (p Pull) IsOpen() bool { return p.State == "open" }

// PullFrom returns the latest pull request from a branch of the repository itself, in any state.
func (c *Client) PullFrom(ctx context.Context, branch string) (pull Pull, isFound bool, err error) {
	owner, _, _ := strings.Cut(c.Name, "/")
	pulls, err := list[Pull](ctx, c, "/pulls", url.Values{"state": {"all"}, "head": {owner + ":" + branch}})
	if err != nil {
		return Pull{}, false, err
	}

	for _, p := range pulls { // Gitea lists them all
		isFromFork := p.Head.Repo.FullName != "" && p.Head.Repo.FullName != c.Name
		if !isFromFork && (p.Head.Ref == branch || p.Head.Label == branch) {
			return p, true, nil
		}
	}
	return Pull{}, false, nil
}

// OpenPull opens a pull request from one branch of the repository into another.
func (c *Client) OpenPull(ctx context.Context, head, base, title, body string) (Pull, error) {
	var pull Pull
	request := map[string]string{"head": head, "base": base, "title": title, "body": body}
	_, err := c.call(ctx, http.MethodPost, "/pulls", request, &pull)
	return pull, err
}
