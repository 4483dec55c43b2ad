package embed

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxRefusalRead  = 16 << 10 // bytes
	maxRefusalShown = 300
	shortestText    = 64 // a text is not cut once it has only this many bytes
)

// refusalError is an answer other than vectors.
type refusalError struct {
	status  int
	message string
}

func (e refusalError) Error() string { return e.message }

// refusalIn reads the endpoint's own words, which servers put in different places.
func (c Client) refusalIn(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalRead)) // the status will do without it
	words := string(body)

	var answer struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &answer) == nil && answer.Error.Message != "" {
		words = answer.Error.Message
	}
	if c.Key != "" {
		words = strings.ReplaceAll(words, c.Key, "(the key)")
	}

	message := "it answered " + response.Status + ": " + secret.Redact(words)
	message = strings.TrimSuffix(text.Line(message), ":")
	return refusalError{status: response.StatusCode, message: text.Clip(message, maxRefusalShown)}
}

// mayBeTooMuch reports whether a smaller request could be taken. Local servers answer a long text with 500.
func mayBeTooMuch(err error) bool {
	refusal, _ := errors.AsType[refusalError](err)
	switch refusal.status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
		http.StatusInternalServerError:
		return true
	default:
		return false
	}
}

// Dimension returns the length of the model's vectors.
func (c Client) Dimension(ctx context.Context) (int, error) {
	vectors, err := c.Vectors(ctx, []string{"test"})
	if err != nil {
		return 0, err
	}
	return len(vectors[0]), nil
}

// Vector returns the vector of a text, or of as much of its start as the endpoint takes.
func (c Client) Vector(ctx context.Context, s string) ([]float32, error) {
	for {
		vectors, err := c.Vectors(ctx, []string{s})
		if err == nil {
			return vectors[0], nil
		}
		if !mayBeTooMuch(err) || len(s) <= shortestText {
			return nil, err
		}
		s = text.Clip(s, len(s)/2)
	}
}

// Result is one text's vector, or why the endpoint refuses that text while it takes others.
type Result struct {
	Vector  []float32
	Refusal error
}

// Results is Vectors in as many requests as the endpoint needs. With an error, it returns the first texts' results.
func (c Client) Results(ctx context.Context, texts []string) ([]Result, error) {
	var results []Result
	perRequest := len(texts)
	for len(results) < len(texts) {
		rest := texts[len(results):]
		part := rest[:min(perRequest, len(rest))]

		found, err := c.resultsAtOnce(ctx, part)
		if mayBeTooMuch(err) && len(part) > 1 {
			perRequest = len(part) / 2
			continue
		}
		if err != nil {
			return results, err
		}
		results = append(results, found...)
	}
	return results, nil
}

func (c Client) resultsAtOnce(ctx context.Context, texts []string) ([]Result, error) {
	if len(texts) == 1 {
		result, err := c.resultOf(ctx, texts[0])
		return []Result{result}, err
	}

	vectors, err := c.Vectors(ctx, texts)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(vectors))
	for i, vector := range vectors {
		results[i].Vector = vector
	}
	return results, nil
}

func (c Client) resultOf(ctx context.Context, s string) (Result, error) {
	vector, refusal := c.Vector(ctx, s)
	if !mayBeTooMuch(refusal) {
		return Result{Vector: vector}, refusal
	}

	// The text is at fault only if the endpoint works otherwise.
	if _, err := c.Dimension(ctx); err != nil {
		return Result{}, err
	}
	return Result{Refusal: refusal}, nil
}
