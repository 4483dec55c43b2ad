package mission

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
)

type usageInput struct {
	Name    string `json:"name" is:"word" doc:"Only this skill"`
	Mission string `json:"mission" is:"word" doc:"Only this mission's runs. Default: those of the last 1000 phases"`
	action.Paging
}

// use is what one run made of one skill. Each answer is yes, no or unknown.
type use struct {
	Skill      string    `json:"skill"`
	Version    int       `json:"version"`
	Mission    string    `json:"mission"`
	Phase      string    `json:"phase"`
	Assignment string    `json:"assignment"`
	At         time.Time `json:"at"`
	Triggered  string    `json:"triggered"`
	Followed   string    `json:"followed"`
	InBounds   string    `json:"in_bounds"`
	Strayed    []string  `json:"strayed,omitempty"`
}

func (u use) Print(p *term.Page) {
	p.Row(record.Short(u.Assignment), role.Skill{Name: u.Skill, Version: u.Version}.String(),
		strings.TrimSpace(fmt.Sprintf("%s: triggered %s, followed %s, in bounds %s %s", u.Phase, u.Triggered, u.Followed, u.InBounds, strings.Join(u.Strayed, " "))))
}

func usage(c *action.Call, tx *store.Tx, in usageInput) (action.List[use], error) {
	q := store.Of(record.Phase)
	if q.Order, q.Limit = "born DESC", 1000; in.Mission != "" {
		m, err := tx.Get(in.Mission, record.Missions)
		if err != nil {
			return action.List[use]{}, err
		}
		q = store.Linking(m.ID, record.ForMission).And("kind = ?", record.Phase.Name)
	}
	phases, err := tx.Records(q)
	var (
		uses   []use
		bounds []role.Bounds
	)
	for _, r := range phases {
		for _, run := range slices.Backward(phaseOf(tx, r).Runs) {
			for _, s := range run.Skills {
				if in.Name == "" || strings.EqualFold(in.Name, s.Name) {
					uses = append(uses, use{s.Name, s.Version, r.Get(record.ForMission), r.Get(record.Title), run.Assignment, run.At, "", "", answer(len(s.Paths) > 0, len(s.Strayed) == 0), s.Strayed})
					bounds = append(bounds, s.Bounds)
				}
			}
		}
	}
	page := action.PageOf(uses, in.Paging)
	for i := range page.Items {
		page.Items[i].read(c.Repo, bounds[in.Offset+i])
	}
	return page, err
}

// read looks only at what the agent itself said and did, since its prompt has the skill's own words.
func (u *use) read(repo git.Repo, b role.Bounds) {
	brief, output, found := dispatch.Log(repo, u.Assignment)
	var deeds strings.Builder
	told := map[string]bool{}
	for line := range strings.Lines(brief) {
		told[strings.TrimSpace(line)] = true
	}
	for event := range strings.Lines(output) {
		for line := range strings.Lines(harness.Deeds(event)) {
			if !told[strings.TrimSpace(line)] {
				deeds.WriteString(line)
			}
		}
	}
	name := regexp.QuoteMeta(u.Skill)
	u.Triggered = answer(found, regexp.MustCompile(`(?im)(skill\W{0,4}|skills/)`+name+`([^\w-]|$)`).MatchString(deeds.String()))
	followed, err := regexp.MatchString(b.Evidence, deeds.String())
	u.Followed = answer(found && b.Evidence != "" && err == nil, followed)
}

func answer(known, yes bool) string {
	if !known {
		return "unknown"
	} else if yes {
		return "yes"
	}
	return "no"
}
