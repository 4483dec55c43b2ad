package replica

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// NoteSynced keeps the time of a completed sync. It is a file, since clones may share their store on a server.
func NoteSynced(dir statedir.Store, at time.Time) error {
	return fsx.Replace(dir.Synced(), 0o666, fsx.Bytes([]byte(at.UTC().Format(time.RFC3339))))
}

// LastSynced returns the time that NoteSynced has kept, or the zero time.
func LastSynced(dir statedir.Store) (time.Time, error) {
	data, err := os.ReadFile(dir.Synced())
	if errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, string(data))
}
