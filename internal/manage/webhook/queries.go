package webhook

import "github.com/belay-dev/belay/internal/ledger/store"

func withRef(ref string) store.Query {
	return store.Query{Where: "ref = ?", Args: []any{ref}}
}
