package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	clients   = 64
	callsEach = 25
	pageGoal  = 2
	pageRuns  = 31
)

// serve starts a server on a project that has a change to show.
func serve(p project) (url string, stop func(), err error) {
	err = succeed(p.belay("change", "apply", "--intent=Start", `--files={"path": "a.txt", "content": "a"}`))
	if err != nil {
		return "", nil, err
	}

	cmd := p.belay("serve", "--addr=127.0.0.1:0", "--json")
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()         // it says "killed"
	}

	var said struct{ Data struct{ URL string } }
	if err := json.NewDecoder(out).Decode(&said); err != nil {
		stop()
		return "", nil, err
	}
	return said.Data.URL, stop, nil
}

// fetch times a request, which must succeed.
func fetch(method, url, body string) (took time.Duration, err error) {
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return 0, err
	}

	began := time.Now()
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if err != nil {
		return 0, err
	}

	// A record's page also asks for it as a review and as a proposal, and it is neither.
	hasFailedPart := strings.Contains(string(data), `"ok":false`) && !strings.Contains(url, "/record?")
	if reply.StatusCode != http.StatusOK || hasFailedPart {
		return 0, fmt.Errorf("%s: status %d: %.300s", url, reply.StatusCode, data)
	}
	return time.Since(began), nil
}

// dashboard times the data of each page on a small store and a large one in turn.
func dashboard(b *bench, on backend) error {
	stores, err := b.stores(on, few, many)
	if err != nil {
		return err
	}
	smallURL, stopSmall, err := serve(stores[0])
	if err != nil {
		return err
	}
	defer stopSmall()
	largeURL, stopLarge, err := serve(stores[1])
	if err != nil {
		return err
	}
	defer stopLarge()

	pages := []string{
		"now", "tasks", "memory", "changes", "changes?q=a.txt", "missions", "system", "record?id=" + ref(500),
	}
	out := newTable(fmt.Sprint("The dashboard's data on ", on, ", by the clock"),
		"page", fmt.Sprint("ms at ", few), fmt.Sprint("ms at ", many), "ratio", "goal")
	var missed error
	for _, page := range pages {
		small, large, err := timeByTurns(smallURL+"/view/"+page, largeURL+"/view/"+page)
		if err != nil {
			return err
		}

		ratio := large / small
		fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.2f\t%d\t\n", page, small, large, ratio, pageGoal)
		if ratio > pageGoal {
			missed = errors.Join(missed, fmt.Errorf("the page %s misses its goal on %s", page, on))
		}
	}
	return errors.Join(missed, out.Flush())
}

// timeByTurns returns the median time to get each of two pages, in milliseconds.
func timeByTurns(smallURL, largeURL string) (small, large float64, err error) {
	var times [2][]time.Duration
	for range pageRuns {
		for i, url := range []string{smallURL, largeURL} {
			took, err := fetch(http.MethodGet, url, "")
			if err != nil {
				return 0, 0, err
			}
			times[i] = append(times[i], took)
		}
	}
	return median(times[0]), median(times[1]), nil
}

// manyClients has each client hold an event stream while it reads and writes a large store.
func manyClients(b *bench, on backend) error {
	stores, err := b.stores(on, many)
	if err != nil {
		return err
	}
	url, stop, err := serve(stores[0])
	if err != nil {
		return err
	}
	defer stop()

	failures := make([]error, clients)
	began := time.Now()
	var all sync.WaitGroup
	for client := range clients {
		all.Go(func() { failures[client] = runClient(url, client) })
	}
	all.Wait()

	err = errors.Join(failures...)
	fmt.Printf("\n%d clients made %d calls each on %s", clients, callsEach, on)
	fmt.Printf(" in %.1f s; without an error: %v\n", time.Since(began).Seconds(), err == nil)
	return err
}

// runClient takes turns at a write, a read and a page.
func runClient(url string, client int) error {
	stream, err := http.Get(url + "/events")
	if err != nil {
		return err
	}
	defer stream.Body.Close()

	for i := range callsEach {
		switch i % 3 {
		case 0:
			comment := fmt.Sprintf(`{"id": %q, "body": "Seen", "agent": "client-%d"}`, ref(2*client), client)
			_, err = fetch(http.MethodPost, url+"/api/v1/task.comment", comment)
		case 1:
			_, err = fetch(http.MethodPost, url+"/api/v1/record.get", fmt.Sprintf(`{"id": %q}`, ref(client*i)))
		default:
			_, err = fetch(http.MethodGet, url+"/view/now", "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
