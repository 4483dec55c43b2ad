package oplog

// Fold computes every record's state from a set of ops, given in any order and with any repeats. It returns the ids
// of the ops that it had to hold back because one that they need is missing.
//
// Fold is the definition of state. The store reaches the same result one op at a time, and is tested against it.
func Fold(ops []*Op) (states map[string]*State, held []string) {
	ordered, held := inCausalOrder(withoutRepeats(ops))

	states = map[string]*State{}
	for _, op := range ordered {
		for place, change := range op.Header.Changes {
			if states[change.Record] == nil {
				states[change.Record] = &State{}
			}
			states[change.Record].Apply(op, place)
		}
	}
	return states, held
}

func withoutRepeats(ops []*Op) []*Op {
	var unique []*Op
	seen := map[string]bool{}
	for _, op := range ops {
		if !seen[op.ID] {
			seen[op.ID] = true
			unique = append(unique, op)
		}
	}
	return unique
}

// inCausalOrder puts each op after those that it needs, and returns the ids of the ops for which that is impossible.
func inCausalOrder(ops []*Op) (ordered []*Op, held []string) {
	unmet := map[string]int{}        // how many ops each one still needs
	dependents := map[string][]*Op{} // by the op that they need
	for _, op := range ops {
		needs := op.Needs()
		unmet[op.ID] = len(needs)
		for _, need := range needs {
			dependents[need] = append(dependents[need], op)
		}
		if len(needs) == 0 {
			ordered = append(ordered, op)
		}
	}

	for i := 0; i < len(ordered); i++ { // the list grows meanwhile
		for _, next := range dependents[ordered[i].ID] {
			unmet[next.ID]--
			if unmet[next.ID] == 0 {
				ordered = append(ordered, next)
			}
		}
	}

	for _, op := range ops {
		if unmet[op.ID] > 0 {
			held = append(held, op.ID)
		}
	}
	return ordered, held
}
