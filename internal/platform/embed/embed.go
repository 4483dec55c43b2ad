// Package embed gets vectors for texts from an OpenAI-compatible endpoint.
package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// Client is an endpoint and a model.
type Client struct{ URL, Model, Key string }

// IsLocal reports whether the texts stay on this machine.
func (c Client) IsLocal() bool {
	u, err := url.Parse(c.URL)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// Vectors returns one vector of length 1 for each text. No error holds the key or the address.
func (c Client) Vectors(ctx context.Context, texts []string) ([][]float32, error) {
	body, _ := json.Marshal(struct { // text always encodes
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{c.Model, texts})
	address, err := url.Parse(c.URL)
	if err != nil || address.Host == "" {
		return nil, errors.New("its address is not like http://localhost:11434/v1")
	}
	if address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/embeddings"); address.Path == "" {
		address.Path = "/v1"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.JoinPath("embeddings").String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if request.Header.Set("Content-Type", "application/json"); c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %s", response.Status)
	}
	return read(io.LimitReader(response.Body, 64<<20), len(texts))
}

func read(body io.Reader, n int) ([][]float32, error) {
	var answer struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	malformed := errors.New("its answer is not one vector for each text")
	if json.NewDecoder(body).Decode(&answer) != nil || len(answer.Data) != n {
		return nil, malformed
	}
	vectors := make([][]float32, n)
	for i, d := range answer.Data {
		if d.Index != nil {
			i = *d.Index
		}
		if i < 0 || i >= n || vectors[i] != nil || len(d.Embedding) == 0 || len(d.Embedding) != len(answer.Data[0].Embedding) {
			return nil, malformed
		}
		sum := 0.0
		for _, x := range d.Embedding {
			sum += float64(x) * float64(x)
		}
		for j, x := range d.Embedding {
			d.Embedding[j] = float32(float64(x) / max(math.Sqrt(sum), 1e-30))
		}
		vectors[i] = d.Embedding
	}
	return vectors, nil
}
