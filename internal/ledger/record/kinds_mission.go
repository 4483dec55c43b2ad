package record

// The kinds of missions.
var (
	Mission = &Kind{
		Name:     "mission",
		Family:   Missions,
		Doc:      "A goal that a team takes through judged phases",
		Managed:  true,
		Unlisted: true,
		Fields:   common(ForTask, Clone, Recipe, Terms, Elapsed, Summary),
		States: []State{
			{Name: Drafted, Next: []string{Running, Cancelled}},
			{Name: Running, Next: []string{Blocked, Failed, Completed, Cancelled}},
			{Name: Blocked, Next: []string{Running, Cancelled}},
			{Name: Failed, Final: true, Next: []string{Running, Cancelled}},
			{Name: Completed, Final: true},
			{Name: Cancelled, Final: true},
		},
	}
	Phase = &Kind{
		Name:     "phase",
		Family:   "phase",
		Doc:      "One cycle of one phase of a mission",
		Managed:  true,
		Unlisted: true,
		Fields:   common(ForMission, Cycle, Redone, Attempt, ClaimField, Evidence),
		States: append([]State{
			{Name: Open, Claimed: Running, Next: []string{Waiting, Passed, Failed, Blocked, Cancelled}},
			{Name: Waiting, Next: []string{Open, Passed, Failed, Blocked, Cancelled}},
			{Name: Passed, Final: true, Next: []string{Failed}}, // if its work cannot be merged
		}, final(Failed, Blocked, Skipped, Cancelled)...),
	}
	Skill = &Kind{
		Name:     "skill",
		Family:   "skill",
		Doc:      "One version of a skill of the project",
		Managed:  true,
		Unlisted: true,
		Fields:   common(Version, Content, Approver),
		States:   archivable,
	}
	Role = &Kind{
		Name:     "role",
		Family:   "role",
		Doc:      "One version of a role of the project",
		Managed:  true,
		Unlisted: true,
		Fields:   common(Content, Approver),
		States:   archivable,
	}
	Proposal = &Kind{
		Name:     "proposal",
		Family:   Proposals,
		Doc:      "A plan, a roster, a role or a skill that waits for a person",
		Managed:  true,
		Unlisted: true,
		Fields:   common(ForMission, Content, Approver, Reason),
		States:   until(Waiting, Accepted, Rejected),
	}
)
