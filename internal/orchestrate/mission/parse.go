package mission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// parseRecipe reports all of a recipe's faults, and fills in its defaults. It also returns what it could read of a
// faulty one.
func parseRecipe(origin, source string) (Recipe, error) {
	var r Recipe
	var issues fault.Issues
	config.Decode([]byte(source), &r, &issues)
	r.Check(&issues)
	if len(r.Steps) == 0 && len(issues) == 0 {
		issues.Add("phase", "is required")
	}

	r.normalize()
	for i, s := range r.Steps {
		at := fmt.Sprintf("phase[%d]", i)
		if !issues.Has(at) {
			s.validate(at, &issues)
			r.validatePlace(i, at, &issues)
		}
	}
	return r, role.Faulty(origin, issues)
}

// normalize puts all names in small letters, and each step that says nothing else after the one before.
func (r *Recipe) normalize() {
	for i := range r.Steps {
		s := &r.Steps[i]
		s.Name = strings.ToLower(s.Name)
		s.Role = strings.ToLower(s.Role)
		s.OnFail = strings.ToLower(s.OnFail)
		s.DoneWhen.Judge = strings.ToLower(s.DoneWhen.Judge)

		if s.After == nil && i > 0 {
			s.After = []string{r.Steps[i-1].Name}
		}
		for j, name := range s.After {
			s.After[j] = strings.ToLower(name)
		}
	}
}

// validate checks a step by itself.
func (s Step) validate(at string, issues *fault.Issues) {
	t := s.DoneWhen
	testsMoreThanChanges := t.hasCommand() || t.Engine != "" || t.Judge != "" || t.Approval
	refuse := func(isFaulty bool, field, why string) {
		if isFaulty {
			issues.Add(at+field, "%s", why)
		}
	}

	config.Validate(at+".done_when.checks", t.Checks, issues)
	refuse(!role.IsName(s.Name), ".name", role.NotAName)
	refuse(strings.TrimSpace(s.Task) == "", ".task", "is required")
	refuse(isBlank(s.Command), ".command", "names no program")
	refuse(isBlank(t.Command), ".done_when.command", "names no program")
	refuse(s.Role != "" && len(s.Command) > 0, "", "takes a role or a command, and not both")

	refuse(!t.isGated() && !testsMoreThanChanges, ".done_when",
		"must name a command, checks, a judge or an approval, or else the phase could not fail")
	refuse(len(t.Command) > 0 && t.Run != "", ".done_when", "takes command or run, and not both")
	refuse(t.Fails && !t.hasCommand(), ".done_when.fails", "goes with command or run")
	refuse(t.By != 0 && t.Engine != improved, ".done_when.by", `goes with engine = "improved"`)
	refuse(t.Judge != "" && t.Judge == s.Role, ".done_when.judge", "is the role that does the work")

	refuse(!s.hasWork() && !testsMoreThanChanges, "", "needs a role or a command, since nothing would change")
	refuse(s.hasWork() && t.Engine.runsOnce(), "", "takes no role or command, since the engine does this itself")
	refuse(s.When != "" && t.Engine.runsOnce(), ".when", "would let the "+string(t.Engine)+" be left out")
	refuse(s.Cycles != 0 && s.OnFail == "", ".cycles", "goes with on_fail")
}

// isBlank reports whether a command is given, and has no program.
func isBlank(command []string) bool {
	if len(command) == 0 {
		return command != nil
	}
	return strings.TrimSpace(command[0]) == ""
}

// validatePlace checks a step against the rest of the graph.
func (r Recipe) validatePlace(i int, at string, issues *fault.Issues) {
	s := r.Steps[i]
	names := r.stepNames()
	for _, name := range append(slices.Clone(s.After), cmp.Or(s.OnFail, s.Name)) {
		if !slices.Contains(names, name) {
			issues.Add(at, "there is no phase %s%s", schema.Quote(name), text.Suggest(name, names))
			return
		}
	}

	before := r.before(s.Name)
	follows := func(chore Chore) bool {
		return r.hasStep(func(o Step) bool { return before[o.Name] && o.DoneWhen.Engine == chore })
	}
	followsWork := r.hasStep(func(o Step) bool { return before[o.Name] && o.hasWork() })
	getsWorkBack := r.hasStep(func(o Step) bool { return o.OnFail == s.Name && o.Name != s.Name })

	switch {
	case slices.Index(names, s.Name) < i:
		issues.Add(at+".name", "is that of an earlier phase")
	case before[s.Name]:
		issues.Add(at+".after", "leads back to this phase; a cycle is made with on_fail")
	case s.OnFail != "" && s.OnFail != s.Name && !before[s.OnFail]:
		issues.Add(at+".on_fail", "must be this phase, or one that comes before it")
	case s.When == ifFindings && !follows(scan):
		issues.Add(at+".when", "needs a scan before it")
	case s.When == ifSentBack && !getsWorkBack:
		issues.Add(at+".when", "would never hold, since no later phase has it as on_fail")
	case s.DoneWhen.Engine == improved && !follows(baseline):
		issues.Add(at+".done_when.engine", "needs a baseline before it")
	case s.DoneWhen.Engine == baseline && followsWork:
		issues.Add(at, "takes the baseline, so it must come before any work")
	case s.DoneWhen.Engine.runsOnce() && r.mayRepeatChore(i, before):
		issues.Add(at, "would run the %s more than once", s.DoneWhen.Engine)
	}
}

// mayRepeatChore reports whether another step has the same chore as one, or a failure leads back through it.
func (r Recipe) mayRepeatChore(i int, before map[string]bool) bool {
	s := r.Steps[i]
	for j, other := range r.Steps {
		hasSameChore := j != i && other.DoneWhen.Engine == s.DoneWhen.Engine
		if hasSameChore || other.OnFail == s.Name || before[other.OnFail] {
			return true
		}
	}
	return false
}
