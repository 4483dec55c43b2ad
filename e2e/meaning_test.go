package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
)

// embeddings scripts a model that knows two topics.
func embeddings(t *testing.T) *httptest.Server {
	s := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" ||
			r.Header.Get("Authorization") != "Bearer dummy" {
			http.Error(out, "bad request", http.StatusBadRequest)
			return
		}
		var data []args
		for i, input := range request.Input {
			vector := []float64{0.1, 0, 0}
			for topic, words := range [][]string{{"car", "automobile"}, {"bread", "loaf"}} {
				if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(input, word) }) {
					vector[topic+1] = 1
				}
			}
			data = append(data, args{"index": i, "embedding": vector})
		}
		_, _ = out.Write(encode(args{"data": data})) // Belay reports a short reply
	}))
	t.Cleanup(s.Close)
	return s
}

func TestSearchByMeaning(t *testing.T) {
	t.Parallel()
	model := embeddings(t)
	p := newProject(t)
	p.ok("remember", "The car needs petrol")
	bread := p.ok("remember", "The bread needs yeast").Data.ID
	finds := func(query string, want ...string) reply {
		t.Helper()
		r := p.ok("search", query, "--explain")
		if !slices.EqualFunc(r.Data.Items, want, func(i item, title string) bool { return i.Title == title }) {
			t.Errorf("%s: %s", query, r.raw)
		}
		return r
	}

	finds("automobile")

	p = p.with("BELAY_EMBED_URL="+model.URL+"/v1", "BELAY_EMBED_MODEL=topics", "BELAY_EMBED_KEY=dummy")
	p.says(finds("automobile", "The car needs petrol").raw, `"similarity"`)
	finds("loaf needs", "The bread needs yeast", "The car needs petrol")
	p.ok("record", "update", bread, "--set", "title=The oven needs gas")
	finds("loaf")
	native := p.ok("memory", "embed").Data.Pgvector
	if database(t) != nil && os.Getenv("BELAY_TEST_PGVECTOR") != "" && !native {
		t.Error("pgvector is not in use")
	}

	model.Close()
	p.says(finds("petrol", "The car needs petrol").raw, "by words alone")
}
