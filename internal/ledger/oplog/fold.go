package oplog

// Fold computes every record's state from a set of ops, given in any order
// and with any repeats. It returns the ids of the ops that it had to hold back
// because one they need is missing.
//
// Fold is the definition of state. The store reaches the same result one op
// at a time.
func Fold(ops []*Op) (states map[string]*State, held []string) {
	states = map[string]*State{}
	var (
		missing    = map[string]int{}
		dependents = map[string][]*Op{}
		ready, all []*Op
	)
	for _, op := range ops {
		if _, repeat := missing[op.ID]; repeat {
			continue
		}
		needs := op.Needs()
		missing[op.ID], all = len(needs), append(all, op)
		for _, need := range needs {
			dependents[need] = append(dependents[need], op)
		}
		if len(needs) == 0 {
			ready = append(ready, op)
		}
	}
	for i := 0; i < len(ready); i++ {
		op := ready[i]
		for place, change := range op.Header.Changes {
			if states[change.Record] == nil {
				states[change.Record] = &State{}
			}
			states[change.Record].Apply(op, place)
		}
		for _, next := range dependents[op.ID] {
			if missing[next.ID]--; missing[next.ID] == 0 {
				ready = append(ready, next)
			}
		}
	}
	for _, op := range all {
		if missing[op.ID] > 0 {
			held = append(held, op.ID)
		}
	}
	return states, held
}
