package embed

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestOnlyLoopbackIsLocal(t *testing.T) {
	tests := map[string]bool{
		"http://localhost:11434/v1":        true,
		"http://127.0.0.1/v1":              true,
		"http://[::1]:80":                  true,
		"https://localhost.example.com/v1": false,
		"https://localhost@example.com":    false,
		"":                                 false,
	}
	for address, want := range tests {
		client := Client{URL: address}
		if got := client.IsLocal(); got != want {
			t.Errorf("%q is local: %t", address, got)
		}
	}
}

func TestEndpoint(t *testing.T) {
	tests := map[string]string{
		"http://localhost:1":                "http://localhost:1/v1/embeddings",
		"http://localhost:1/api/":           "http://localhost:1/api/embeddings",
		"http://localhost:1/v2/embeddings/": "http://localhost:1/v2/embeddings",
		"localhost:1":                       "",
	}
	for address, want := range tests {
		got, err := Client{URL: address}.endpoint()
		if got != want {
			t.Errorf("%q gave %q, %v, want %q", address, got, err, want)
		}
	}
}

func TestVectorsAreOrderedAndScaled(t *testing.T) {
	const answer = `{"data": [{"index": 1, "embedding": [3, 4]}, {"index": 0, "embedding": [0, 0]}]}`

	got, err := readVectors(strings.NewReader(answer), 2)

	want := [][]float32{{0, 0}, {0.6, 0.8}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestMalformedAnswers(t *testing.T) {
	tests := map[string]string{
		"no JSON":           `<html>`,
		"too few":           `{"data": [{"embedding": [1]}]}`,
		"an index twice":    `{"data": [{"embedding": [1]}, {"index": 0, "embedding": [1]}]}`,
		"an index too high": `{"data": [{"embedding": [1]}, {"index": 2, "embedding": [1]}]}`,
		"two sizes":         `{"data": [{"embedding": [1]}, {"embedding": [1, 2]}]}`,
		"empty vectors":     `{"data": [{"embedding": []}, {"embedding": []}]}`,
	}
	for name, answer := range tests {
		if _, err := readVectors(strings.NewReader(answer), 2); !errors.Is(err, errMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
