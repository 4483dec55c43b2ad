package mission

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

//go:embed recipes
var shipped embed.FS

func recipes() role.Shelf {
	files, _ := fs.Sub(shipped, "recipes") // the name is valid
	return role.Shelf{Noun: "recipe", Shipped: files}
}

// Recipe is a graph of phases, as its file has it.
type Recipe struct {
	Name        string `json:"name" is:"required word" doc:"What to call it"`
	Description string `json:"description" is:"line" doc:"What it is for"`
	Team        string `json:"team" is:"word" doc:"The team that plays its roles, unless another is named"`
	Budget
	Steps []Step `json:"phase" is:"required max=100" doc:"Its phases"`
}

// Step is a phase as a recipe has it.
type Step struct {
	Name     string            `json:"name" is:"required word" doc:"What to call it"`
	Task     string            `json:"task" is:"required" doc:"What is to be done"`
	Role     string            `json:"role" is:"word" doc:"The role that does it"`
	Command  []string          `json:"command" doc:"Or else the program that does; no shell reads it. The prompt is on stdin"`
	DoneWhen Test              `json:"done_when" is:"required" doc:"How that is judged. All that it names must hold"`
	After    []string          `json:"after" is:"word" doc:"The phases that come first. Default: the one before"`
	When     Condition         `json:"when" doc:"Skip it unless the scan has findings, or a later phase has sent the work back to it"`
	OnFail   string            `json:"on_fail" is:"word" doc:"If it fails, go on from this phase: itself, or one before it"`
	Cycles   int               `json:"cycles" is:"min=1 max=100" doc:"With on_fail, the failures that end the mission. Default: 3"`
	Risky    bool              `json:"risky" doc:"Each attempt waits for a person's approval"`
	Recall   []record.NoteKind `json:"recall" doc:"Its agents also get the notes of these kinds that bear on the work"`
	Runner   runner.Name       `json:"runner" doc:"Where it runs, unless the mission names a runner"`
	Timeout  time.Duration     `json:"timeout" doc:"How long each of its programs may run. Default: as for dispatch"`
}

// Test is a phase's done_when.
type Test struct {
	Command  []string              `json:"command" doc:"This program succeeds. The phase's answer is on stdin"`
	Run      config.ProjectCommand `json:"run" doc:"Or else this command of the project's does"`
	Fails    bool                  `json:"fails" doc:"That program must run, and fail"`
	Gate     bool                  `json:"gate" doc:"The phase changed files, and the mission's work passes the project's checks"`
	Checks   []config.Check        `json:"checks" doc:"As gate, with these checks too"`
	Engine   Chore                 `json:"engine" doc:"The engine scans, takes the benchmark's baseline, or sees it improved"`
	By       int                   `json:"by" is:"min=1 max=99" doc:"The percentage by which it must have improved. Default: 2"`
	Judge    string                `json:"judge" is:"word" doc:"This role passes it"`
	Approval bool                  `json:"approval" doc:"A person approves it"`
}

// Condition is input that says when a phase is needed.
type Condition string

const (
	ifFindings Condition = "findings"
	ifSentBack Condition = "sent_back"
)

// Choices implements schema.Chooser.
func (Condition) Choices() []string { return []string{string(ifFindings), string(ifSentBack)} }

// Chore is input that names something which is not left to an agent.
type Chore string

const (
	scan     Chore = "scan"
	baseline Chore = "baseline"
	improved Chore = "improved"
)

// Choices implements schema.Chooser.
func (Chore) Choices() []string { return []string{string(scan), string(baseline), string(improved)} }

// parseRecipe reports all of a recipe's faults, and fills in its defaults.
func parseRecipe(origin, source string) (r Recipe, err error) {
	var issues fault.Issues
	config.Decode([]byte(source), &r, &issues)
	if r.Check(&issues); len(r.Steps) == 0 && len(issues) == 0 {
		issues.Add("phase", "is required")
	}
	for i := range r.Steps {
		s := &r.Steps[i]
		s.Name, s.Role, s.OnFail, s.DoneWhen.Judge = strings.ToLower(s.Name), strings.ToLower(s.Role), strings.ToLower(s.OnFail), strings.ToLower(s.DoneWhen.Judge)
		if s.After == nil && i > 0 {
			s.After = []string{r.Steps[i-1].Name}
		}
		for j, name := range s.After {
			s.After[j] = strings.ToLower(name)
		}
	}
	for i, s := range r.Steps {
		if at := fmt.Sprintf("phase[%d]", i); !issues.Has(at) {
			s.validate(at, &issues)
			r.validatePlace(i, at, &issues)
		}
	}
	return r, role.Faulty(origin, issues)
}

func (s Step) hasWork() bool { return s.Role != "" || len(s.Command) > 0 }

func (t Test) isGated() bool { return t.Gate || len(t.Checks) > 0 }

func (t Test) hasCommand() bool { return len(t.Command) > 0 || t.Run != "" }

func (s Step) validate(at string, issues *fault.Issues) {
	t := s.DoneWhen
	refuse := func(faulty bool, field, why string) {
		if faulty {
			issues.Add(at+field, "%s", why)
		}
	}
	isBlank := func(command []string) bool {
		return command != nil && (len(command) == 0 || strings.TrimSpace(command[0]) == "")
	}
	config.Validate(at+".done_when.checks", t.Checks, issues)
	refuse(!role.IsName(s.Name), ".name", role.NotAName)
	refuse(strings.TrimSpace(s.Task) == "", ".task", "is required")
	refuse(isBlank(s.Command), ".command", "names no program")
	refuse(isBlank(t.Command), ".done_when.command", "names no program")
	refuse(s.Role != "" && len(s.Command) > 0, "", "takes a role or a command, and not both")
	refuse(!t.hasCommand() && !t.isGated() && t.Engine == "" && t.Judge == "" && !t.Approval, ".done_when", "must name a command, checks, a judge or an approval, or else the phase could not fail")
	refuse(len(t.Command) > 0 && t.Run != "", ".done_when", "takes command or run, and not both")
	refuse(t.Fails && !t.hasCommand(), ".done_when.fails", "goes with command or run")
	refuse(t.By != 0 && t.Engine != improved, ".done_when.by", `goes with engine = "improved"`)
	refuse(t.Judge != "" && t.Judge == s.Role, ".done_when.judge", "is the role that does the work")
	refuse(!s.hasWork() && !t.hasCommand() && t.Engine == "" && t.Judge == "" && !t.Approval, "", "needs a role or a command, since nothing would change")
	refuse(s.hasWork() && (t.Engine == scan || t.Engine == baseline), "", "takes no role or command, since the engine does this itself")
	refuse(s.When != "" && (t.Engine == scan || t.Engine == baseline), ".when", "would let the "+string(t.Engine)+" be left out")
	refuse(s.Cycles != 0 && s.OnFail == "", ".cycles", "goes with on_fail")
}

// validatePlace checks a step against the rest of the graph.
func (r Recipe) validatePlace(i int, at string, issues *fault.Issues) {
	s, names := r.Steps[i], r.names(func(Step) bool { return true })
	for _, name := range append(slices.Clone(s.After), cmp.Or(s.OnFail, s.Name)) {
		if !slices.Contains(names, name) {
			issues.Add(at, "there is no phase %s%s", schema.Quote(name), text.Suggest(name, names))
			return
		}
	}
	before := r.before(s.Name)
	earlier := func(chore Chore) bool {
		return len(r.names(func(o Step) bool { return before[o.Name] && o.DoneWhen.Engine == chore })) > 0
	}
	once := s.DoneWhen.Engine == scan || s.DoneWhen.Engine == baseline
	switch {
	case slices.Index(names, s.Name) < i:
		issues.Add(at+".name", "is that of an earlier phase")
	case before[s.Name]:
		issues.Add(at+".after", "leads back to this phase; a cycle is made with on_fail")
	case s.OnFail != "" && s.OnFail != s.Name && !before[s.OnFail]:
		issues.Add(at+".on_fail", "must be this phase, or one that comes before it")
	case s.When == ifFindings && !earlier(scan):
		issues.Add(at+".when", "needs a scan before it")
	case s.When == ifSentBack && len(r.names(func(o Step) bool { return o.OnFail == s.Name && o.Name != s.Name })) == 0:
		issues.Add(at+".when", "would never hold, since no later phase has it as on_fail")
	case s.DoneWhen.Engine == improved && !earlier(baseline):
		issues.Add(at+".done_when.engine", "needs a baseline before it")
	case s.DoneWhen.Engine == baseline && len(r.names(func(o Step) bool { return before[o.Name] && o.hasWork() })) > 0:
		issues.Add(at, "takes the baseline, so it must come before any work")
	case once && len(r.names(func(o Step) bool {
		return o.DoneWhen.Engine == s.DoneWhen.Engine || o.OnFail == s.Name || before[o.OnFail]
	})) > 1,
		once && s.OnFail != "":
		issues.Add(at, "would run the %s more than once", s.DoneWhen.Engine)
	}
}

func (r Recipe) names(test func(Step) bool) (names []string) {
	for _, s := range r.Steps {
		if test(s) {
			names = append(names, s.Name)
		}
	}
	return names
}

func (r Recipe) step(name string) Step {
	if i := slices.IndexFunc(r.Steps, func(s Step) bool { return s.Name == name }); i >= 0 {
		return r.Steps[i]
	}
	return Step{}
}

// before returns all the phases that one waits for, however far back.
func (r Recipe) before(name string) map[string]bool {
	seen := map[string]bool{}
	for next := slices.Clone(r.step(name).After); len(next) > 0; next = next[1:] {
		if !seen[next[0]] {
			seen[next[0]], next = true, append(next, r.step(next[0]).After...)
		}
	}
	return seen
}

// runsAlone reports whether every other phase comes before one, or after it.
func (r Recipe) runsAlone(name string) bool {
	before := r.before(name)
	return len(r.names(func(s Step) bool { return !before[s.Name] && !r.before(s.Name)[name] })) == 1
}

// roles lists those that do a phase or judge one.
func (r Recipe) roles() (names []string) {
	for _, s := range r.Steps {
		names = append(names, s.Role, s.DoneWhen.Judge)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// programs lists the commands that the recipe itself names.
func (r Recipe) programs() (all []config.Program) {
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
