package timeline

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Sight is the version that an agent takes a file to be: the one that it last read or wrote.
type Sight struct {
	Sum string    `cbor:"1,keyasint"`
	At  time.Time `cbor:"2,keyasint"`
	Git string    `cbor:"3,keyasint,omitempty"` // git's name for it, in which case there may be no copy
}

// See notes the version that an agent knows; "" is no file. The caller has made a copy of it, if it can be merged from.
func (r *Recorder) See(agent Agent, path, sum string) {
	r.see(&r.batch, agent, path, Version{Sum: sum})
	r.watch(&r.batch, agent, path, sum)
}

// See is the Recorder's, for a caller that has none.
func (t Timeline) See(ctx context.Context, agent Agent, path, sum string) error {
	var batch kv.Batch
	t.see(&batch, agent, path, Version{Sum: sum})
	t.watch(&batch, agent, path, sum)
	return t.db.Commit(ctx, &batch)
}

func (t Timeline) see(batch *kv.Batch, agent Agent, path string, v Version) {
	if v.Sum == "" {
		sights.Unset(batch, t.key(agent.ID, path))
	} else {
		sights.Set(batch, t.key(agent.ID, path), Sight{Sum: v.Sum, At: time.Now(), Git: v.Git})
	}
}

// Sights returns what an agent knows of some files, by path.
func (t Timeline) Sights(ctx context.Context, agent Agent, paths []string) (map[string]Sight, error) {
	known := make(map[string]Sight, len(paths))
	if len(paths) == 0 {
		return known, nil
	}
	err := t.db.View(ctx, func(tx *kv.Tx) (err error) {
		for _, path := range paths {
			known[path], _, err = sights.Get(tx, t.key(agent.ID, path))
			if err != nil {
				return err
			}
		}
		return nil
	})
	return known, err
}
