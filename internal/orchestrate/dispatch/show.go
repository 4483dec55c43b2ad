package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

type listInput struct {
	Task string `json:"task" is:"word" doc:"Only this task's"`
	Live bool   `json:"live" doc:"Only those that have not ended"`
	action.Paging
}

func list(c *action.Call, tx *store.Tx, in listInput) (out action.List[Assignment], err error) {
	q := store.Of(record.Assignment)
	if task, err := tx.TaskInHand(in.Task, ""); err != nil {
		return out, err
	} else if task != "" {
		q = store.Belonging(task, record.Assignment)
	}
	if q.Order = "born DESC"; in.Live {
		q = q.And("status IN (?, ?)", record.Offered, record.Running)
	}
	return action.ListRecords(tx, q, in.Paging, func(r *record.Record) (Assignment, error) {
		a := Of(c.Workspace, tx, r)
		a.Summary = text.Clip(a.Summary, 500)
		a.WarnIfLost(c.Ctx, c.Workspace)
		return a, nil
	})
}

// WarnIfLost says so if no dispatcher looks after an assignment that reads as running.
func (a Assignment) WarnIfLost(ctx context.Context, ws *workspace.Workspace) {
	if !a.isLive() || !a.isOf(ws) || a.order.Manual {
		return
	}
	if unlock, _ := watch(ctx, ws.Repo, a.ID, 0); unlock != nil { // what cannot be told is not said
		unlock()
		if now, _ := load(ctx, ws, a.ID); now.isLive() {
			ws.Warn("assignment %s has lost its dispatcher; `belay dispatch harvest` settles it", record.Short(a.ID))
		}
	}
}

type showInput struct {
	assignmentInput
	Log int `json:"log" is:"min=0 max=1000000 default=2000" doc:"How many bytes of the end of its log to show"`
}

type shown struct {
	Assignment
	Model   string           `json:"model,omitempty"`
	Events  []record.Comment `json:"events"`
	LogFile string           `json:"log_file,omitempty"`
	Log     string           `json:"log"`
}

func (s shown) Print(p *term.Page) {
	s.Assignment.Print(p)
	p.Field("task", record.Short(s.Task))
	p.Field("agent", s.Agent)
	p.Field("model", s.Model)
	if p.Field("worktree", s.Worktree); s.Usage != nil {
		p.Field("tokens", fmt.Sprintf("%d in, %d of them cached; %d out", s.Usage.Input, s.Usage.Cached, s.Usage.Output))
	}
	for _, e := range s.Events {
		p.Field(e.At.Local().Format(time.TimeOnly), e.Body)
	}
	if s.Log != "" {
		p.Heading("The end of " + s.LogFile)
		p.Text(s.Log)
	}
}

func show(c *action.Call, tx *store.Tx, in showInput) (out shown, err error) {
	r, err := find(tx, in.ID)
	if err != nil {
		return out, err
	}
	out = shown{Assignment: Of(c.Workspace, tx, r), Events: r.Comments()}
	out.Model = out.actor.Model
	out.WarnIfLost(c.Ctx, c.Workspace)
	f, err := os.Open(filepath.Join(folder(c.Repo, r.ID), worker.LogFile))
	if err != nil { // it ran elsewhere, never started, or was cleaned up
		return out, nil
	}
	defer f.Close()
	_, _ = f.Seek(-int64(in.Log), io.SeekEnd) // a shorter one is read whole
	end, err := io.ReadAll(io.LimitReader(f, int64(in.Log)))
	out.LogFile, out.Log = f.Name(), secret.Redact(strings.ToValidUTF8(string(end), ""))
	return out, err
}

type described struct {
	Name      string   `json:"name"`
	Command   []string `json:"command"`
	Model     string   `json:"model,omitempty"`
	Vendor    string   `json:"vendor,omitempty"`
	Origin    string   `json:"origin"`
	Installed bool     `json:"installed"`
	Trusted   bool     `json:"trusted"`
}

func (d described) Print(p *term.Page) {
	standing := "ready"
	if !d.Trusted {
		standing = "untrusted"
	} else if !d.Installed {
		standing = "missing"
	}
	p.Row(fmt.Sprintf("%-10s", d.Name), standing, fmt.Sprintf("%s (%s; vendor %s)", text.Clip(guard.Spell(d.Command), 100), d.Origin, cmp.Or(d.Vendor, "unknown")))
}

func workers(c *action.Call, in action.Paging) (action.List[described], error) {
	all, err := worker.All(c.Repo, c.Config)
	items := make([]described, len(all))
	for i, w := range all {
		program, _ := w.Program()
		items[i] = described{w.Name, program.Command, w.Model, review.Vendor(w.Actor(store.NewID()).Model), w.Origin, w.IsInstalled(), w.Trusted}
	}
	return action.PageOf(items, in), err
}
