package gate

import (
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type digestInput struct {
	Digest string `json:"digest" is:"required hex" doc:"The change's digest or id, or the start of one"`
}

// findChange returns the change that a digest or an id, or the start of one, names. Of those with one digest it prefers
// the latest in the caller's worktree.
func findChange(tx *store.Tx, here workspace.Place, name string) (*record.Record, error) {
	matches, err := changesNamed(tx, name)
	if err != nil {
		return nil, err
	}

	digest := matches[0].Get(record.Digest)
	if slices.ContainsFunc(matches, func(r *record.Record) bool { return r.Get(record.Digest) != digest }) {
		return nil, fault.New(fault.Invalid, "%s is the start of several changes' digests or ids", name).
			WithHint("Give more of it.")
	}

	for _, r := range matches {
		if here.Made(r) && r.Standing() != record.Failed {
			return r, nil
		}
	}
	return matches[0], nil
}

// changesNamed returns the one or more changes whose digest or id starts with a name.
func changesNamed(tx *store.Tx, name string) ([]*record.Record, error) {
	byDigest, err := changesByDigest(tx, name)
	if err != nil {
		return nil, err
	}

	byID, err := tx.Get(name, record.Changes)
	switch {
	case err == nil:
		return append(byDigest, byID), nil
	case len(byDigest) > 0: // it need not be an id too
		return byDigest, nil
	case fault.Is(err, fault.NotFound):
		return nil, fault.New(fault.NotFound, "no change has the digest or id %s", name).
			WithHint("`belay change status` lists recent changes.")
	default:
		return nil, err
	}
}
