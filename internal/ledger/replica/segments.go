package replica

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// The layout of a log's tree. A segment is a file of ops, one on each line.
const (
	markerFile     = "BELAY" // without it, a ref is somebody's code
	opsFolder      = "ops"
	erasuresFolder = "erasures"

	markerText  = "This ref carries Belay's op log, and `belay sync` writes it. Do not merge or edit it.\n"
	segmentSize = 4 << 20 // bytes, from which a segment is full
)

// segmentName returns the name of the file that holds these bytes.
func segmentName(data []byte) string { return fsx.Sum(data) + ".jsonl" }

// listSegments returns the segments that tip adds to since. If it does more than add, or since is "", it returns the
// whole of tip's, and says so.
func listSegments(ctx context.Context, r Remote, since, tip string) (segments []git.Entry, isWhole bool, err error) {
	if tip == "" {
		return nil, true, nil
	}
	if added, onlyAdds := addedSince(ctx, r.Repo, since, tip); onlyAdds {
		return added, false, nil
	}

	files, err := r.Repo.Tree(ctx, tip, ".")
	if err != nil {
		return nil, false, err
	}
	marker := slices.IndexFunc(files, func(e git.Entry) bool { return e.Path == markerFile })
	if marker < 0 {
		return nil, false, fault.New(fault.Refused, "%s on %s is not a log of Belay's, and was left alone",
			r.Ref, r.Name).
			WithHint("Name another ref under [sync].")
	}
	return slices.Delete(files, marker, marker+1), true, nil
}

func addedSince(ctx context.Context, repo git.Repo, since, tip string) (added []git.Entry, onlyAdds bool) {
	if since == "" {
		return nil, false
	}
	if since == tip {
		return nil, true
	}

	differences, err := repo.Diff(ctx, since, tip)
	if err != nil {
		return nil, false // git may have dropped the older commit
	}
	for _, d := range differences {
		existed := d.From.Mode != ""
		if existed {
			return nil, false
		}
		added = append(added, d.To)
	}
	return added, true
}

// erasuresFirst orders segments so that purged text is known for what it is before it arrives.
func erasuresFirst(segments []git.Entry) []git.Entry {
	var erasures, others []git.Entry
	for _, s := range segments {
		if strings.HasPrefix(s.Path, erasuresFolder+"/") {
			erasures = append(erasures, s)
		} else {
			others = append(others, s)
		}
	}
	return append(erasures, others...)
}

// addFile puts a file in the commit that is being built.
type addFile = func(path string, data []byte) error

// segmentWriter packs ops into segments.
type segmentWriter struct {
	add     addFile
	pending map[string][]byte // by folder
}

func newSegmentWriter(add addFile) segmentWriter {
	return segmentWriter{add: add, pending: map[string][]byte{}}
}

// write leaves out a private op, and one that the store does not have.
func (w segmentWriter) write(l store.Line) error {
	if l.Private || l.ID == "" {
		return nil
	}

	folder := opsFolder
	if l.Erasure {
		folder = erasuresFolder
	}
	w.pending[folder] = append(w.pending[folder], l.Bytes...)
	w.pending[folder] = append(w.pending[folder], '\n')

	if len(w.pending[folder]) < segmentSize {
		return nil
	}
	return w.flush(folder)
}

// finish writes the segments that are not full.
func (w segmentWriter) finish() error {
	if err := w.flush(opsFolder); err != nil {
		return err
	}
	return w.flush(erasuresFolder)
}

func (w segmentWriter) flush(folder string) error {
	data := w.pending[folder]
	if len(data) == 0 {
		return nil
	}
	w.pending[folder] = data[:0]

	name := segmentName(data)
	return w.add(folder+"/"+name[:2]+"/"+name, data)
}
