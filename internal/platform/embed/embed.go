// Package embed gets vectors for texts from an OpenAI-compatible endpoint.
package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
)

const maxAnswer = 64 << 20 // bytes

var errMalformed = errors.New("its answer is not one vector for each text")

// Client is an endpoint and a model.
type Client struct{ URL, Model, Key string }

// IsLocal reports whether the texts stay on this machine.
func (c Client) IsLocal() bool {
	address, err := url.Parse(c.URL)
	if err != nil {
		return false
	}

	host := address.Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// Vectors returns one vector of length 1 for each text. No error holds the key or the address.
func (c Client) Vectors(ctx context.Context, texts []string) ([][]float32, error) {
	request, err := c.newRequest(ctx, texts)
	if err != nil {
		return nil, err
	}

	// A redirect would send the texts to a place that the user has not named.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // the outer error quotes the address
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		return nil, c.refusalIn(response)
	}
	return readVectors(io.LimitReader(response.Body, maxAnswer), len(texts))
}

func (c Client) newRequest(ctx context.Context, texts []string) (*http.Request, error) {
	endpoint, err := c.endpoint()
	if err != nil {
		return nil, err
	}

	body, err := json.Marshal(struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{Model: c.Model, Input: texts})
	if err != nil {
		return nil, err
	}

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	return request, nil
}

// endpoint completes the URL, which may name the server, its API or the endpoint itself.
func (c Client) endpoint() (string, error) {
	address, err := url.Parse(c.URL)
	if err != nil || address.Host == "" {
		return "", errors.New("its address is not like http://localhost:11434/v1")
	}

	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/embeddings")
	if address.Path == "" {
		address.Path = "/v1"
	}
	return address.JoinPath("embeddings").String(), nil
}

// readVectors reads the answer for count texts, and puts its vectors into the order of the texts.
func readVectors(body io.Reader, count int) ([][]float32, error) {
	var answer struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if err := json.NewDecoder(body).Decode(&answer); err != nil {
		return nil, errMalformed
	}
	if len(answer.Data) != count {
		return nil, errMalformed
	}

	vectors := make([][]float32, count)
	for place, item := range answer.Data {
		if item.Index != nil {
			place = *item.Index
		}

		isFreePlace := place >= 0 && place < count && vectors[place] == nil
		hasRightSize := len(item.Embedding) > 0 && len(item.Embedding) == len(answer.Data[0].Embedding)
		if !isFreePlace || !hasRightSize {
			return nil, errMalformed
		}

		normalise(item.Embedding)
		vectors[place] = item.Embedding
	}
	return vectors, nil
}

// normalise scales a vector to length 1. One of zeros stays as it is.
func normalise(vector []float32) {
	squares := 0.0
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}

	length := max(math.Sqrt(squares), 1e-30)
	for i, x := range vector {
		vector[i] = float32(float64(x) / length)
	}
}
