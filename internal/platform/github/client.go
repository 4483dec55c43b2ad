// Package github reads issues and opens pull requests, on GitHub and on hosts that have its REST API.
//
// go-github makes the calls. Replies are read into types of our own, since Gitea's do not all fit GitHub's.
package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	callTimeout = time.Minute
	maxWait     = 2 * time.Minute // for all the rate limits that one client meets
	pageSize    = "100"
)

// Client calls the API for one repository.
type Client struct {
	Address

	api    *gh.Client
	secret string
	waited time.Duration
	warn   func(format string, args ...any)
}

// Connect finds the repository's API, and fails unless the user may see the repository. warn is told of each wait.
func Connect(ctx context.Context, at Address, warn func(format string, args ...any)) (*Client, error) {
	c := &Client{Address: at, secret: at.token(), warn: warn}

	var err error
	for _, root := range at.apiRoots() {
		err = c.connectTo(ctx, root)
		if !fault.Is(err, fault.NotFound) {
			return c, err
		}
	}
	return nil, err
}

func (c *Client) connectTo(ctx context.Context, root string) error {
	// The client sends its token to these two URLs' origins alone, also after a redirect.
	options := []gh.ClientOptionsFunc{
		gh.WithURLs(&root, &root),
		gh.WithTimeout(callTimeout),
		gh.WithDisableRateLimitCheck(),
	}
	if c.secret != "" {
		options = append(options, gh.WithAuthToken(c.secret))
	}

	var err error
	c.api, err = gh.NewClient(options...)
	if err != nil {
		return err
	}

	var repository struct {
		FullName string `json:"full_name"`
	}
	if _, err := c.call(ctx, http.MethodGet, "", nil, &repository); err != nil {
		return err
	}
	if isRepositoryName(repository.FullName) {
		c.Name = repository.FullName // it may be spelled otherwise, or have been renamed
	}
	return nil
}

// Login returns the site and the user's token for it. It fails if there is none.
func (c *Client) Login() (site, token string, err error) {
	if c.secret == "" {
		return "", "", fault.New(fault.Unauthorized, "you have no token for %s", c.host()).WithHint("%s", c.loginHint())
	}
	return c.base.Scheme + "://" + c.host(), c.secret, nil
}

// Host returns the site's name.
func (c *Client) Host() string { return c.host() }

// call makes one request below the repository's path, and repeats it after each rate limit that ends soon enough.
func (c *Client) call(ctx context.Context, method, path string, body, reply any) (*gh.Response, error) {
	for {
		request, err := c.api.NewRequest(ctx, method, "repos/"+c.Name+path, body)
		if err != nil {
			return nil, err
		}
		response, err := c.api.Do(request, reply)
		if err == nil {
			return response, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}

		wait, isLimited := rateLimitWait(response, err)
		if !isLimited {
			return nil, c.explain(response, err)
		}
		if err := c.sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// rateLimitWait says whether a failure is a rate limit, and how long that lasts.
func rateLimitWait(response *gh.Response, err error) (wait time.Duration, isLimited bool) {
	const unstated = time.Minute // as GitHub advises

	if response == nil {
		return 0, false
	}
	status := response.StatusCode
	if status != http.StatusForbidden && status != http.StatusTooManyRequests {
		return 0, false
	}

	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	primary, isPrimary := errors.AsType[*gh.RateLimitError](err)
	if isPrimary && !primary.Rate.Reset.IsZero() {
		return time.Until(primary.Rate.Reset.Time), true
	}
	_, isSecondary := errors.AsType[*gh.AbuseRateLimitError](err)
	return unstated, isPrimary || isSecondary || status == http.StatusTooManyRequests
}

// sleep waits for a rate limit to end. Each wait is at least as long as all before it, so that a host whose clock is
// behind gets few requests.
func (c *Client) sleep(ctx context.Context, stated time.Duration) error {
	wait := max(stated, c.waited, time.Second)
	if wait > maxWait-c.waited {
		hint := "Run it again then."
		if c.secret == "" {
			hint += " A token has a higher limit. " + c.loginHint()
		}
		until := time.Now().Add(wait).Format(time.RFC3339)
		return fault.New(fault.Unreachable, "the rate limit of %s is used up until %s", c.host(), until).
			WithHint("%s", hint)
	}

	c.waited += wait
	c.warn("waiting %s for the rate limit of %s", wait.Round(time.Second), c.host())
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

// explain words a failed call. What a host says may repeat the token.
func (c *Client) explain(response *gh.Response, err error) error {
	said := err.Error()
	if c.secret != "" {
		said = strings.ReplaceAll(said, c.secret, "[token]")
	}
	said = text.Clip(text.Line(said), 500)

	if response == nil {
		return fault.New(fault.Unreachable, "%s cannot be reached: %s", c.host(), said)
	}
	status := response.StatusCode
	switch {
	case status == http.StatusNotFound:
		return fault.New(fault.NotFound, "%s has no %s that you may see: %s", c.host(), c.Name, said).
			WithHint("Check the name. A private repository needs a token. %s", c.loginHint())
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fault.New(fault.Unauthorized, "%s has refused the call: %s", c.host(), said).
			WithHint("%s", c.loginHint())
	case status < http.StatusMultipleChoices:
		return fault.New(fault.Failed, "the reply of %s is not one of GitHub's API: %s", c.host(), said).
			WithHint("Check the base URL.")
	case status >= http.StatusInternalServerError:
		return fault.New(fault.Unreachable, "%s has failed: %s", c.host(), said).WithHint("Try again later.")
	default:
		return fault.New(fault.Failed, "%s did not accept the call: %s", c.host(), said)
	}
}

// list returns all pages of a list. Of a link to the next page it takes only the position, never the host.
func list[T any](ctx context.Context, c *Client, path string, query url.Values) ([]T, error) {
	query.Set("per_page", pageSize)
	query.Set("limit", pageSize) // Gitea's name for it

	var all []T
	for asked := map[string]bool{}; !asked[query.Encode()]; {
		asked[query.Encode()] = true

		var page []T
		response, err := c.call(ctx, http.MethodGet, path+"?"+query.Encode(), nil, &page)
		if err != nil {
			return nil, err
		}
		all = append(all, page...)

		if response.NextPage == 0 && response.After == "" {
			return all, nil
		}
		if response.NextPage != 0 {
			query.Set("page", strconv.Itoa(response.NextPage))
		}
		if response.After != "" {
			query.Set("after", response.After)
		}
	}
	return nil, fault.New(fault.Failed, "the pages that %s gives lead in a circle", c.host())
}
