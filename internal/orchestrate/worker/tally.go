package worker

import (
	"encoding/json"
	"os"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// tally is what a run has used so far. It is kept in a file, since the process that counts may be killed.
type tally struct {
	Usage harness.Usage `json:"usage"`
	Model string        `json:"model,omitempty"`
}

// update saves a report's count if that is new.
func (t *tally) update(kept statedir.Run, r harness.Report) {
	if r.Usage == t.Usage {
		return
	}
	*t = tally{Usage: r.Usage, Model: r.Model}

	data, _ := json.Marshal(t)       // numbers and text always encode
	_ = fsx.Save(kept.Tally(), data) // a full disk must not stop the worker
}

// WithTally adds what a run had used when its dispatcher died.
func (o Outcome) WithTally(kept statedir.Run) Outcome {
	data, err := os.ReadFile(kept.Tally())
	if err != nil {
		return o // it had used nothing
	}
	var t tally
	if err := json.Unmarshal(data, &t); err != nil {
		return o
	}

	o.Usage = t.Usage
	o.Model = t.Model
	return o
}
