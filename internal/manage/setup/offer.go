package setup

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/text"
)

// testsComment stands above the guard that init offers. While it is in the config, init makes no other offer.
const testsComment = `The project's tests, for "belay test", every change, landing and missions.`

// offerTests adds the project's test command to a config that has no guard: as a guard if a person has accepted just
// that, and else as a comment.
func (p *plan) offerTests(ctx context.Context, settings config.Config, accepted config.Program) {
	if slices.ContainsFunc(settings.Checks, func(c config.Check) bool { return c.Kind == config.Guard }) {
		return
	}

	p.edit(p.repo.Path(config.Path), func(f *file) ([]byte, error) {
		usesAnothers := f.data == nil // as a linked worktree may
		if usesAnothers || bytes.Contains(text.Decode(f.data), []byte(testsComment)) {
			return f.data, nil
		}
		tests := recogniseTests(ctx, p.repo, settings.Mission.Test)
		if len(tests.Command) == 0 {
			return f.data, nil
		}

		check, err := asGuard(tests)
		if err != nil {
			return nil, err
		}
		withGuard, err := config.WithCheck(f.data, testsComment, check)
		if err != nil {
			return f.data, nil // its checks are written as one list, to which no table can be added
		}

		p.offered = tests
		if tests.Equal(accepted) {
			p.advise("`belay test` runs `%s`, and so does every change and landing.", guard.Spell(tests.Command))
			return withGuard, nil
		}
		p.advise("`%s` is suggested as the test command, in a comment at the end of %s. "+
			"To use it, a person uncomments it and runs `belay trust`.", guard.Spell(tests.Command), config.Path)
		return config.WithSuggestedCheck(f.data, testsComment, check)
	})
}

func asGuard(tests config.Program) (json.RawMessage, error) {
	return json.Marshal(struct {
		ID      string           `json:"id"`
		Kind    config.CheckKind `json:"kind"`
		Timeout string           `json:"timeout"`
		config.Program
	}{ID: "tests", Kind: config.Guard, Timeout: "10m", Program: tests}) // a first run builds everything
}

// askAboutTests returns the offered command if a person at a terminal accepts it.
func askAboutTests(ws *workspace.Workspace, offered config.Program) config.Program {
	if len(offered.Command) == 0 || !ws.Caller.Person {
		return config.Program{}
	}

	question := "This project's tests seem to run with:\n  " + guard.Describe(offered) + "\n" +
		"As a guard, that would run with your rights, on code that agents write. Trust it?"
	if !ws.Confirm(question) {
		return config.Program{}
	}
	return offered
}
