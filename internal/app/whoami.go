package app

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/term"
)

type self struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Person   bool   `json:"person"`
	Harness  string `json:"harness,omitempty"`
	Model    string `json:"model,omitempty"`
	Basis    string `json:"basis"`
	Root     string `json:"root,omitempty"`
	Worktree string `json:"worktree,omitempty"`
}

func (s self) Print(p *term.Page) {
	role := "an agent"
	if s.Person {
		role = "a person"
	}
	p.Line("You are %s, %s, known by %s.", s.Name, role, s.Basis)
	p.Field("model", s.Model)
	p.Field("worktree", s.Root)
}

func whoami(c *action.Call, _ struct{}) (self, error) {
	return self{
		ID:       c.Caller.ID,
		Name:     c.Caller.Name,
		Person:   c.Caller.Person,
		Harness:  c.Caller.Harness,
		Model:    c.Caller.Model,
		Basis:    c.Caller.Basis,
		Root:     c.Repo.Root,
		Worktree: c.Repo.Worktree,
	}, nil
}
