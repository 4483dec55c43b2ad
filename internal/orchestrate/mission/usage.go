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
	"github.com/belay-dev/belay/internal/platform/term"
)

// recentPhases bounds a report on skills that names no mission.
const recentPhases = 1000

type usageInput struct {
	Name    string `json:"name" is:"word" doc:"Only this skill"`
	Mission string `json:"mission" is:"word" doc:"Only this mission's runs. Default: those of the last 1000 phases"`
	action.Paging
}

// skillUse is what one run made of one skill. Each answer is yes, no or unknown.
type skillUse struct {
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

	evidence string // as in role.Bounds
}

const unknown = "unknown"

func yesOrNo(isSo bool) string {
	if isSo {
		return "yes"
	}
	return "no"
}

func (u skillUse) Print(p *term.Page) {
	const format = "%s: triggered %s, followed %s, in bounds %s %s"
	line := fmt.Sprintf(format, u.Phase, u.Triggered, u.Followed, u.InBounds, strings.Join(u.Strayed, " "))
	skill := role.Skill{Name: u.Skill, Version: u.Version}
	p.Row(record.Short(u.Assignment), skill.String(), strings.TrimSpace(line))
}

func usage(c *action.Call, tx *store.Tx, in usageInput) (action.List[skillUse], error) {
	q := latestPhases()
	if in.Mission != "" {
		m, err := tx.Get(in.Mission, record.Missions)
		if err != nil {
			return action.List[skillUse]{}, err
		}
		q = phasesOf(m.ID)
	}
	records, err := tx.RecordsWhere(q, recentPhases, func(r *record.Record) bool {
		return len(phaseOf(tx, r).skillUses(in.Name)) > 0
	})
	if err != nil {
		return action.List[skillUse]{}, err
	}

	var uses []skillUse
	for _, r := range records {
		uses = append(uses, phaseOf(tx, r).skillUses(in.Name)...)
	}

	// Only the logs of one page are read.
	page := action.PageOf(uses, in.Paging)
	for i := range page.Items {
		u := &page.Items[i]
		if prompt, output, found := dispatch.Log(c.Repo, u.Assignment); found {
			u.judgeBy(ownWords(prompt, output))
		}
	}
	return page, nil
}

// skillUses returns what the evidence alone says of one skill, or with "" of all. The latest run comes first.
func (p Phase) skillUses(name string) []skillUse {
	var uses []skillUse
	for _, r := range slices.Backward(p.Runs) {
		for _, s := range r.Skills {
			if name != "" && !strings.EqualFold(name, s.Name) {
				continue
			}

			inBounds := unknown
			if len(s.Paths) > 0 {
				inBounds = yesOrNo(len(s.Strayed) == 0)
			}
			uses = append(uses, skillUse{
				Skill:      s.Name,
				Version:    s.Version,
				Mission:    p.record.Get(record.ForMission),
				Phase:      p.Name,
				Assignment: r.Assignment,
				At:         r.At,
				Triggered:  unknown,
				Followed:   unknown,
				InBounds:   inBounds,
				Strayed:    s.Strayed,
				evidence:   s.Evidence,
			})
		}
	}
	return uses
}

// ownWords returns what an agent itself said and did. It leaves out the prompt, which has the skill's own words.
func ownWords(prompt, output string) string {
	wasTold := map[string]bool{}
	for line := range strings.Lines(prompt) {
		wasTold[strings.TrimSpace(line)] = true
	}

	var own strings.Builder
	for event := range strings.Lines(output) {
		for line := range strings.Lines(harness.OwnWords(event)) {
			if !wasTold[strings.TrimSpace(line)] {
				own.WriteString(line)
			}
		}
	}
	return own.String()
}

// judgeBy says whether an agent's own words name the skill, and have its evidence.
func (u *skillUse) judgeBy(words string) {
	mention := regexp.MustCompile(`(?im)(skill\W{0,4}|skills/)` + regexp.QuoteMeta(u.Skill) + `([^\w-]|$)`)
	u.Triggered = yesOrNo(mention.MatchString(words))
	if u.evidence == "" {
		return
	}

	if isFollowed, err := regexp.MatchString(u.evidence, words); err == nil {
		u.Followed = yesOrNo(isFollowed)
	}
}
