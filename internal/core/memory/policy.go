package memory

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

type policyInput struct {
	Set schema.Object `json:"set" doc:"Settings under [memory], such as auto_promote=false"`
}

// Check implements action.Checker.
func (in *policyInput) Check(issues *fault.Issues) {
	checked, _ := schema.For[config.Memory]().Check("set", append(schema.Object{}, in.Set...), issues).(schema.Object)
	for i, m := range in.Set {
		in.Set[i].Value, _ = checked.Get(m.Name)
	}
}

type shownPolicy config.Memory

func (s shownPolicy) Print(p *term.Page) {
	p.Field("auto_promote", fmt.Sprint(s.AutoPromote))
	p.Field("agents_may", cmp.Or(strings.Trim(fmt.Sprint(s.AgentsMay), "[]"), "nothing more"))
	p.Field("capture_only", strings.Join(s.CaptureOnly, ", "))
	p.Field("capture_never", strings.Join(s.CaptureNever, ", "))
}

func policy(c *action.Call, in policyInput) (_ shownPolicy, err error) {
	if len(in.Set) > 0 {
		if err := may(c.Caller, c.Config, "policy"); err != nil {
			return shownPolicy{}, err
		}
		err = c.Update(c.Ctx, func(*store.Tx) error { // whose lock keeps two edits apart
			return editPolicy(c.Workspace, func(file []byte) (_ []byte, err error) {
				for _, m := range in.Set {
					if err == nil && m.Value != nil {
						file, err = config.With(file, "memory", m.Name, m.Value)
					}
				}
				return file, err
			})
		})
	}
	m := c.Config.Memory
	return shownPolicy{m.AutoPromote, append([]config.Privilege{}, m.AgentsMay...), append([]string{}, m.CaptureOnly...), append([]string{}, m.CaptureNever...)}, err
}

// editPolicy changes the settings file that the caller's worktree goes by.
func editPolicy(ws *workspace.Workspace, change func([]byte) ([]byte, error)) error {
	name := filepath.Join(ws.Repo.Path(ws.Nested), config.Path)
	file, err := os.ReadFile(name)
	if main, ok := ws.Repo.Sibling(git.MainWorktree); fsx.Missing(err) && ok {
		name = main.Path(config.Path)
		file, err = os.ReadFile(name)
	}
	if err != nil && !fsx.Missing(err) {
		return err
	}
	if file, err = change(file); err != nil {
		return fault.New(fault.Invalid, "the policy was not changed: %v", err)
	}
	if ws.Config, err = config.Parse(file); err != nil || ws.DryRun {
		return err
	}
	return fsx.Save(name, file)
}
