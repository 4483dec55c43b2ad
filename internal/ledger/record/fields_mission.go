package record

// The fields of missions, and of what their agents are given.
var (
	ForMission = link(Field{
		Name:    "mission",
		Target:  Missions,
		Managed: true,
		Doc:     "The mission that it belongs to",
	})
	Recipe = &Field{
		Name:    "recipe",
		Type:    prose,
		Managed: true,
		Doc:     "Its recipe, as it was when it began",
	}
	Terms = &Field{
		Name:    "terms",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "Its roles, its runner and its budget",
	}
	Elapsed = &Field{
		Name:       "elapsed_ms",
		Type:       number,
		Structural: true,
		Managed:    true,
		Doc:        "For how long its phases have run",
	}
	Cycle = &Field{
		Name:       "cycle",
		Type:       number,
		Structural: true,
		Managed:    true,
		Doc:        "1 for the first time round",
	}
	Redone = &Field{
		Name:       "redone",
		Type:       boolean,
		Structural: true,
		Managed:    true,
		Doc:        "A later cycle has taken its place",
	}
	Evidence = &Field{
		Name:    "evidence",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "What ran, and how that was judged",
	}

	Version = &Field{
		Name:       "version",
		Type:       number,
		Structural: true,
		Managed:    true,
		Doc:        "1 for the first",
	}
	Content = &Field{
		Name:    "content",
		Type:    prose,
		JSON:    true,
		Managed: true,
		Doc:     "What it holds",
	}
	Approver = &Field{
		Name:    "approver",
		Type:    word,
		Managed: true,
		Doc:     "The person who let it in, if one did",
	}
	Used = &Field{
		Name:       "used",
		Type:       boolean,
		Structural: true,
		Managed:    true,
		Doc:        "The step that it approved was taken",
	}
)
