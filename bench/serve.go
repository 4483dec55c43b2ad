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
)

// serve starts a server on a project.
func serve(p project) (url string, stop func(), err error) {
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

// fetch makes a request, which must succeed, and returns the size of its reply.
func fetch(method, url, body string) (size int, err error) {
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return 0, err
	}

	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if err != nil {
		return 0, err
	}

	// A search also tries its text as an id.
	isNoID := reply.StatusCode == http.StatusNotFound && strings.Contains(url, "/view/record.get")
	if reply.StatusCode != http.StatusOK && !isNoID {
		return 0, fmt.Errorf("%s: status %d: %.300s", url, reply.StatusCode, data)
	}
	return len(data), nil
}

// fetchAll gets each address in turn, and returns the size of all replies.
func fetchAll(urls []string) (size int, err error) {
	for _, url := range urls {
		n, err := fetch(http.MethodGet, url, "")
		if err != nil {
			return 0, err
		}
		size += n
	}
	return size, nil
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

	reads, err := b.readsOf(url, []string{"now"})
	if err != nil {
		return err
	}

	failures := make([]error, clients)
	began := time.Now()
	var all sync.WaitGroup
	for client := range clients {
		all.Go(func() { failures[client] = runClient(url, reads[0], client) })
	}
	all.Wait()

	err = errors.Join(failures...)
	fmt.Printf("\n%d clients made %d calls each on %s", clients, callsEach, on)
	fmt.Printf(" in %.1f s; without an error: %v\n", time.Since(began).Seconds(), err == nil)
	return err
}

// runClient takes turns at a write, a read and a page's reads.
func runClient(url string, page []string, client int) error {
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
			_, err = fetchAll(page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
