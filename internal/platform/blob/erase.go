package blob

import (
	"bytes"
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Holding lists the versions that hold some text.
func (s Store) Holding(ctx context.Context, text string) ([]string, error) {
	var all []string
	err := s.View(ctx, func(tx *kv.Tx) error {
		all = versions.Keys(tx, "")
		return nil
	})
	if err != nil {
		return nil, err
	}

	var sums []string
	for _, sum := range all {
		data, err := s.Get(ctx, sum)
		if err != nil && !errors.Is(err, ErrLost) {
			return nil, err
		}
		if bytes.Contains(data, []byte(text)) {
			sums = append(sums, sum)
		}
	}
	return sums, nil
}

// Erase removes versions, and leaves none of their bytes in the file that no other version has.
func (s Store) Erase(ctx context.Context, sums []string) error {
	if s.Size() == 0 {
		return nil
	}

	erased := map[string]bool{}
	for _, sum := range sums {
		erased[sum] = true
	}

	err := s.Update(ctx, func(tx *kv.Tx) error {
		all, err := entries(tx)
		if err != nil {
			return err
		}

		var kept, going []entry
		for _, e := range all {
			if erased[e.sum] {
				going = append(going, e)
			} else {
				kept = append(kept, e)
			}
		}
		return remove(tx, kept, going)
	})
	if err != nil {
		return err
	}
	return s.Compact(ctx)
}
