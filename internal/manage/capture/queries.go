package capture

import (
	"github.com/belay-dev/belay/internal/ledger/store"
)

// notesWithGist selects the notes that say the same and have not been removed, whatever their status.
func notesWithGist(gist string) store.Query {
	return store.Labelled(store.LabelGist, gist).And("status <> 'removed'")
}

// decisionsOn selects the active and proposed decisions that have a file among their paths.
func decisionsOn(file string) store.Query {
	return store.Labelled(store.LabelStem, file).And("kind = 'decision' AND status IN ('active', 'proposed')")
}

// taggedAsBootstrap selects the records that have bootstrap's tag and have not been removed.
func taggedAsBootstrap() store.Query {
	return store.Labelled(store.LabelTag, bootstrapTag).And("status <> 'removed'")
}
