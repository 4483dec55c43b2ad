package memory

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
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

// What only a person may do, unless the policy grants it to agents.
const (
	mayPromote     config.Privilege = "promote"
	mayConsolidate config.Privilege = "consolidate"
	mayGraduate    config.Privilege = "graduate"
	maySetPolicy   config.Privilege = "policy"
)

func hasPrivilege(caller workspace.Caller, policy config.Memory, privilege config.Privilege) bool {
	return caller.Person || slices.Contains(policy.AgentsMay, privilege)
}

// checkPrivilege refuses an agent what the policy leaves to people.
func checkPrivilege(caller workspace.Caller, policy config.Memory, privilege config.Privilege) error {
	if hasPrivilege(caller, policy, privilege) {
		return nil
	}
	return fault.New(fault.Refused, "%s is a person's to do, and you are the agent %s", privilege, caller.Name).
		WithHint("Ask a person. `belay memory policy` shows what agents may do.")
}

type policyInput struct {
	Set schema.Object `json:"set" doc:"Settings under [memory], such as auto_promote=false"`
}

// Check implements action.Checker. It also gives each value the type of its setting.
func (in *policyInput) Check(issues *fault.Issues) {
	given := append(schema.Object{}, in.Set...)
	checked, _ := schema.For[config.Memory]().Check("set", given, issues).(schema.Object)
	for i, setting := range in.Set {
		in.Set[i].Value, _ = checked.Get(setting.Name)
	}
}

type shownPolicy config.Memory

func (s shownPolicy) Print(p *term.Page) {
	var privileges []string
	for _, privilege := range s.AgentsMay {
		privileges = append(privileges, string(privilege))
	}

	p.Field("auto_promote", strconv.FormatBool(s.AutoPromote))
	p.Field("agents_may", cmp.Or(strings.Join(privileges, " "), "nothing more"))
	p.Field("capture_only", strings.Join(s.CaptureOnly, ", "))
	p.Field("capture_never", strings.Join(s.CaptureNever, ", "))
}

func policy(c *action.Call, in policyInput) (shownPolicy, error) {
	if len(in.Set) > 0 {
		if err := setPolicy(c.Ctx, c.Workspace, in.Set); err != nil {
			return shownPolicy{}, err
		}
	}

	// The lists are copied so that an empty one is [] in JSON, and not null.
	current := c.Config.Memory
	return shownPolicy{
		AutoPromote:  current.AutoPromote,
		AgentsMay:    append([]config.Privilege{}, current.AgentsMay...),
		CaptureOnly:  append([]string{}, current.CaptureOnly...),
		CaptureNever: append([]string{}, current.CaptureNever...),
	}, nil
}

func setPolicy(ctx context.Context, ws *workspace.Workspace, settings schema.Object) error {
	if err := checkPrivilege(ws.Caller, ws.Config.Memory, maySetPolicy); err != nil {
		return err
	}

	// The transaction writes nothing. Its lock keeps two edits of the file apart.
	return ws.Update(ctx, func(*store.Tx) error {
		return editConfig(ws, func(file []byte) ([]byte, error) { return withSettings(file, settings) })
	})
}

// withSettings returns a settings file with these values under [memory].
func withSettings(file []byte, settings schema.Object) ([]byte, error) {
	for _, setting := range settings {
		if setting.Value == nil {
			continue
		}

		edited, err := config.With(file, "memory", setting.Name, setting.Value)
		if err != nil {
			return nil, err
		}
		file = edited
	}
	return file, nil
}

// editConfig changes the settings file that the caller's worktree goes by, and ws.Config with it.
func editConfig(ws *workspace.Workspace, edit func(file []byte) ([]byte, error)) error {
	name, file, err := readConfig(ws.Repo, ws.Nested)
	if err != nil && !fsx.Missing(err) {
		return err
	}

	file, err = edit(file)
	if err != nil {
		return fault.New(fault.Invalid, "the policy was not changed: %v", err)
	}
	settings, err := config.Parse(file)
	if err != nil {
		return err
	}

	ws.Config = settings
	if ws.DryRun {
		return nil
	}
	return fsx.Save(name, file)
}

// readConfig reads the worktree's own settings file or, if it has none, the main worktree's. It returns the file's
// name even if that is missing too.
func readConfig(repo git.Repo, nested string) (name string, file []byte, err error) {
	name = filepath.Join(repo.Path(nested), config.Path)
	file, err = fsx.ReadFile(name, schema.MaxText)
	if !fsx.Missing(err) {
		return name, file, err
	}

	if nested == "" {
		committed, sparseErr := config.LeftOut(repo)
		if sparseErr != nil || committed != nil {
			return name, committed, sparseErr
		}
	}

	main, ok := repo.Sibling(git.MainWorktree)
	if !ok {
		return name, nil, err
	}
	name = main.Path(config.Path)
	file, err = fsx.ReadFile(name, schema.MaxText)
	return name, file, err
}
