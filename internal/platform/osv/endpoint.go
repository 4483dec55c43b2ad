package osv

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	queriesPerBatch = 1000
	maxBatches      = 200 // so that an endpoint whose pages never end cannot hold Belay
	requestTimeout  = 20 * time.Second
)

// endpoint is a server with OSV's API.
type endpoint struct {
	base       string              // ends in "/v1/"
	advisories map[string]Advisory // those that were fetched, by id
}

// newEndpoint takes an address with or without its "/v1".
func newEndpoint(address string) endpoint {
	server := strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1")
	return endpoint{base: server + "/v1/", advisories: map[string]Advisory{}}
}

// query asks for one page of a package's vulnerabilities.
type query struct {
	Package   packageName `json:"package"`
	Version   string      `json:"version"`
	PageToken string      `json:"page_token,omitempty"`
}

type packageName struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

func queryFor(p Package) query {
	return query{Package: packageName{Ecosystem: p.Ecosystem, Name: p.Name}, Version: p.Version}
}

func (q query) subject() Package {
	return Package{Ecosystem: q.Package.Ecosystem, Name: q.Package.Name, Version: q.Version}
}

// page is the answer to one query. Its advisories have only their ids.
type page struct {
	Vulns []Advisory `json:"vulns"`
	Next  string     `json:"next_page_token"`
}

func (r *Report) fillFromEndpoint(ctx context.Context, e endpoint, packages []Package) error {
	var waiting []query
	for _, p := range packages {
		waiting = append(waiting, queryFor(p))
	}

	for sent := 0; len(waiting) > 0; sent++ {
		batch := waiting[:min(len(waiting), queriesPerBatch)]
		waiting = waiting[len(batch):]

		pages, err := e.queryBatch(ctx, batch)
		if err != nil {
			return err
		}
		if len(pages) != len(batch) || sent == maxBatches {
			return fmt.Errorf("the endpoint gave %s for %s, or no last page",
				text.Count(len(pages), "answer"), text.Count(len(batch), "package"))
		}

		for i, q := range batch {
			for _, listed := range pages[i].Vulns {
				advisory := e.withDetails(ctx, listed)
				r.add(q.subject(), advisory, advisory.judge(q.subject()).fixed)
			}
			if pages[i].Next != "" {
				q.PageToken = pages[i].Next
				waiting = append(waiting, q)
			}
		}
	}
	return nil
}

func (e endpoint) queryBatch(ctx context.Context, batch []query) ([]page, error) {
	body, err := json.Marshal(map[string][]query{"queries": batch})
	if err != nil {
		return nil, err
	}

	var answer struct {
		Results []page `json:"results"`
	}
	if err := e.request(ctx, http.MethodPost, "querybatch", body, &answer); err != nil {
		return nil, err
	}
	return answer.Results, nil
}

// withDetails fetches the rest of an advisory, once.
func (e endpoint) withDetails(ctx context.Context, a Advisory) Advisory {
	id := a.ID
	if whole, isFetched := e.advisories[id]; isFetched {
		return whole
	}

	_ = e.request(ctx, http.MethodGet, "vulns/"+url.PathEscape(id), nil, &a) // one without its details still counts
	e.advisories[id] = a
	return a
}

// request keeps the address out of its errors, since that may hold a key.
func (e endpoint) request(ctx context.Context, method, path string, body []byte, into any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	req, err := http.NewRequestWithContext(ctx, method, e.base+path, bytes.NewReader(body))
	if err != nil {
		return errors.New("the endpoint's address is not valid")
	}
	req.Header.Set("Content-Type", "application/json")

	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return fmt.Errorf("the endpoint cannot be reached: %w", withoutAddress(err))
	}
	defer resp.Body.Close()

	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the endpoint answered %s", resp.Status)
	}
	if err := decode(resp.Body, into); err != nil {
		return fmt.Errorf("the endpoint's answer cannot be read: %w", err)
	}
	return nil
}

func withoutAddress(err error) error {
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return withAddress.Err
	}
	return err
}
