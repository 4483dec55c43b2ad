package main

import (
	"cmp"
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

// serve starts a server.
func serve(p project) (url string, stop func(), err error) {
	err = succeed(p.belay("change", "apply", "--intent=Start", `--files={"path": "a.txt", "content": "a"}`))
	cmd := p.belay("serve", "--addr=127.0.0.1:0", "--json")
	out, pipeErr := cmd.StdoutPipe()
	if err = cmp.Or(err, pipeErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", func() {}, err
	}
	var said struct{ Data struct{ URL string } }
	err = json.NewDecoder(out).Decode(&said)
	return said.Data.URL, func() { _, _ = cmd.Process.Kill(), cmd.Wait() }, err
}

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
	if reply.StatusCode != http.StatusOK || strings.Contains(string(data), `"ok":false`) && !strings.Contains(url, "/record?") { // a record is no review and no proposal
		err = fmt.Errorf("%s: status %d: %.300s", url, reply.StatusCode, data)
	}
	return time.Since(began), err
}

// dashboard times the data of each page on a small store and a large one in turn.
func dashboard(b *bench, on backend) error {
	stores, err := b.stores(on, few, many)
	if err != nil {
		return err
	}
	small, stopSmall, err := serve(stores[0])
	defer stopSmall()
	large, stopLarge, largeErr := serve(stores[1])
	defer stopLarge()
	if err := cmp.Or(err, largeErr); err != nil {
		return err
	}
	var missed []error
	out := newTable(fmt.Sprint("The dashboard's data on ", on, ", by the clock"), "page", fmt.Sprint("ms at ", few), fmt.Sprint("ms at ", many), "ratio", "goal")
	for _, page := range []string{"now", "tasks", "memory", "changes", "changes?q=a.txt", "missions", "system", "record?id=" + ref(500)} {
		var times [2][]time.Duration
		for i := range 2 * pageRuns {
			took, err := fetch(http.MethodGet, []string{small, large}[i%2]+"/view/"+page, "")
			if times[i%2] = append(times[i%2], took); err != nil {
				return err
			}
		}
		ratio := median(times[1]) / median(times[0])
		if fmt.Fprintf(out, "%s\t%.1f\t%.1f\t%.2f\t%d\t\n", page, median(times[0]), median(times[1]), ratio, pageGoal); ratio > pageGoal {
			missed = append(missed, fmt.Errorf("the page %s misses its goal on %s", page, on))
		}
	}
	return errors.Join(append(missed, out.Flush())...)
}

// crowd has each client hold an event stream while it reads and writes a large store.
func crowd(b *bench, on backend) error {
	stores, err := b.stores(on, many)
	if err != nil {
		return err
	}
	url, stop, err := serve(stores[0])
	defer stop()
	if err != nil {
		return err
	}
	var all sync.WaitGroup
	failures, began := make([]error, clients), time.Now()
	for client := range clients {
		all.Go(func() {
			stream, err := http.Get(url + "/events")
			if err == nil {
				defer stream.Body.Close()
			}
			for i := 0; i < callsEach && err == nil; i++ {
				call := [][3]string{
					{http.MethodPost, "/api/v1/task.comment", fmt.Sprintf(`{"id": %q, "body": "Seen", "agent": "client-%d"}`, ref(2*client), client)},
					{http.MethodPost, "/api/v1/record.get", fmt.Sprintf(`{"id": %q}`, ref(client*i))}, {http.MethodGet, "/view/now"},
				}[i%3]
				_, err = fetch(call[0], url+call[1], call[2])
			}
			failures[client] = err
		})
	}
	all.Wait()
	err = errors.Join(failures...)
	fmt.Printf("\n%d clients made %d calls each on %s in %.1f s; without an error: %v\n", clients, callsEach, on, time.Since(began).Seconds(), err == nil)
	return err
}
