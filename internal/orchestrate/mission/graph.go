package mission

import (
	"slices"

	"github.com/belay-dev/belay/internal/platform/config"
)

// step returns the step of a name, or the zero Step.
func (r Recipe) step(name string) Step {
	for _, s := range r.Steps {
		if s.Name == name {
			return s
		}
	}
	return Step{}
}

func (r Recipe) stepNames() []string {
	var names []string
	for _, s := range r.Steps {
		names = append(names, s.Name)
	}
	return names
}

func (r Recipe) hasStep(test func(Step) bool) bool { return slices.ContainsFunc(r.Steps, test) }

// before returns all the steps that one waits for, however far back.
func (r Recipe) before(name string) map[string]bool {
	seen := map[string]bool{}
	pending := slices.Clone(r.step(name).After)
	for len(pending) > 0 {
		next := pending[0]
		pending = pending[1:]
		if !seen[next] {
			seen[next] = true
			pending = append(pending, r.step(next).After...)
		}
	}
	return seen
}

// runsAlone reports whether every other step comes before one, or after it.
func (r Recipe) runsAlone(name string) bool {
	before := r.before(name)
	isBeside := func(s Step) bool { return s.Name != name && !before[s.Name] && !r.before(s.Name)[name] }
	return !r.hasStep(isBeside)
}

// roles lists those that do a step or judge one, in alphabetical order.
func (r Recipe) roles() []string {
	var names []string
	for _, s := range r.Steps {
		for _, name := range []string{s.Role, s.DoneWhen.Judge} {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// programs lists the commands that the recipe itself names.
func (r Recipe) programs() []config.Program {
	var all []config.Program
	for _, s := range r.Steps {
		for _, command := range [][]string{s.Command, s.DoneWhen.Command} {
			if len(command) > 0 {
				all = append(all, config.Program{Name: r.Name + "." + s.Name, Command: command})
			}
		}
		all = append(all, config.Config{Checks: s.DoneWhen.Checks}.Programs()...)
	}
	return all
}
