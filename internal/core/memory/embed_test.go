package memory

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// fussyModel takes up to 8 texts of up to 500 bytes, and none about poison. With no dimension, it takes nothing.
type fussyModel struct{ dimension atomic.Int32 }

func (m *fussyModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	err := json.NewDecoder(r.Body).Decode(&request)
	dimension := int(m.dimension.Load())

	isRefused := func(s string) bool { return len(s) > 500 || strings.Contains(s, "poison") }
	if err != nil || dimension == 0 || len(request.Input) > 8 || slices.ContainsFunc(request.Input, isRefused) {
		http.Error(w, `{"error": {"message": "not for sesame"}}`, http.StatusBadRequest)
		return
	}

	item := map[string]any{"embedding": slices.Repeat([]int{1}, dimension)}
	data := slices.Repeat([]any{item}, len(request.Input))
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data}) // the client reports a short answer
}

func TestEmbeddingGoesOnPastRefusalsAndFollowsTheDimension(t *testing.T) {
	model := &fussyModel{}
	server := httptest.NewServer(model)
	defer server.Close()
	ws := newWorkspace(t)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("BELAY_EMBED_URL", server.URL)
	t.Setenv("BELAY_EMBED_MODEL", "fussy")
	t.Setenv("BELAY_EMBED_KEY", "sesame")

	wstest.Update(t, ws, func(tx *store.Tx) error {
		for i := range 70 {
			tx.Create(record.Task).Set(record.Title, fmt.Sprint("Task ", i))
		}
		tx.Create(record.Task).Set(record.Title, "poison")
		tx.Create(record.Task).Set(record.Title, strings.Repeat("long ", 200)+"one")
		return nil
	})

	_, err := embedAll(newCall(t, ws), struct{}{})
	if err == nil || !strings.Contains(err.Error(), "not for (the key)") {
		t.Errorf("the error is %v, want the endpoint's own", err)
	}

	for i, step := range []struct{ dimension, want int }{{2, 71}, {2, 0}, {3, 71}} {
		model.dimension.Store(int32(step.dimension))
		out, err := embedAll(newCall(t, ws), struct{}{})
		if err != nil || out.Embedded != step.want {
			t.Errorf("step %d: embedded %d, want %d; %v", i, out.Embedded, step.want, err)
		}
	}
}
