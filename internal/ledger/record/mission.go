package record

// The families of missions.
const (
	Missions  Family = "mission"
	Proposals Family = "proposal"
)

// The fields of missions, and of what their agents are given.
var (
	ForMission = link("mission", "The mission that it belongs to", Field{Target: Missions, Managed: true})
	Recipe     = &Field{Name: "recipe", Type: prose, Managed: true, Doc: "Its recipe, as it was when it began"}
	Terms      = &Field{Name: "terms", Type: prose, JSON: true, Managed: true, Doc: "Its roles, its runner and its budget"}
	Elapsed    = &Field{Name: "elapsed_ms", Type: number, Structural: true, Managed: true, Doc: "For how long its phases have run"}
	Cycle      = &Field{Name: "cycle", Type: number, Structural: true, Managed: true, Doc: "1 for the first time round"}
	Redone     = &Field{Name: "redone", Type: yes, Structural: true, Managed: true, Doc: "A later cycle has taken its place"}
	Evidence   = &Field{Name: "evidence", Type: prose, JSON: true, Managed: true, Doc: "What ran, and how that was judged"}

	Version  = &Field{Name: "version", Type: number, Structural: true, Managed: true, Doc: "1 for the first"}
	Content  = &Field{Name: "content", Type: prose, JSON: true, Managed: true, Doc: "What it holds"}
	Approver = &Field{Name: "approver", Type: word, Managed: true, Doc: "The person who let it in, if one did"}
	Used     = &Field{Name: "used", Type: yes, Structural: true, Managed: true, Doc: "The step that it approved was taken"}
)

// The statuses of missions.
const (
	Drafted   = "draft"
	Completed = "completed"
	Skipped   = "skipped"
)

// The kinds of missions.
var (
	Mission = &Kind{
		Name: "mission", Family: Missions, Doc: "A goal that a team takes through judged phases", Managed: true, Unlisted: true,
		Fields: common(ForTask, Clone, Recipe, Terms, Elapsed, Summary),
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
		Name: "phase", Family: "phase", Doc: "One cycle of one phase of a mission", Managed: true, Unlisted: true,
		Fields: common(ForMission, Cycle, Redone, Attempt, ClaimField, Evidence),
		States: append([]State{
			{Name: Open, Claimed: Running, Next: []string{Waiting, Passed, Failed, Blocked, Cancelled}},
			{Name: Waiting, Next: []string{Open, Passed, Failed, Blocked, Cancelled}},
			{Name: Passed, Final: true, Next: []string{Failed}}, // if its work cannot be merged
		}, final(Failed, Blocked, Skipped, Cancelled)...),
	}
	Skill = &Kind{
		Name: "skill", Family: "skill", Doc: "One version of a skill of the project", Managed: true, Unlisted: true,
		Fields: common(Version, Content, Approver), States: keepable,
	}
	Role = &Kind{
		Name: "role", Family: "role", Doc: "One version of a role of the project", Managed: true, Unlisted: true,
		Fields: common(Content, Approver), States: keepable,
	}
	Proposal = &Kind{
		Name: "proposal", Family: Proposals, Doc: "A plan, a roster, a role or a skill that waits for a person", Managed: true, Unlisted: true,
		Fields: common(ForMission, Content, Approver, Reason), States: until(Waiting, Accepted, Rejected),
	}
)
