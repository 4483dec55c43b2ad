package replica

import (
	"bytes"
	"context"
	"fmt"
	"path"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxSegment is the number of bytes beyond which a segment is quarantined unread.
const maxSegment = 512 << 20

// intake reads a commit's segments into a store. It can stop after any line, and go on in another transaction.
type intake struct {
	objects *git.Objects
	isWhole bool        // the segments are all that the commit has
	waiting []git.Entry // the segments that it has not begun
	current openSegment

	seen    map[string]bool // the ids of the ops
	tainted bool            // the commit may hold purged text
	report  *Report
}

// openSegment is a segment that is being read.
type openSegment struct {
	name      string
	data      []byte
	rest      []byte
	lines     int // read so far
	malformed bool
}

// openIntake begins to read what tip has and since lacks. Either may be "".
func openIntake(ctx context.Context, r Remote, since, tip string, report *Report) (*intake, error) {
	segments, isWhole, err := listSegments(ctx, r, since, tip)
	if err != nil {
		return nil, err
	}
	return &intake{
		objects: r.Repo.Objects(ctx),
		isWhole: isWhole,
		waiting: erasuresFirst(segments),
		seen:    map[string]bool{},
		report:  report,
	}, nil
}

func (in *intake) close() { in.objects.Close() }

func (in *intake) isDone() bool { return len(in.waiting) == 0 && len(in.current.rest) == 0 }

// ingestWhile takes at least one step if any is left, and then goes on while it may.
func (in *intake) ingestWhile(tx *store.Tx, mayGoOn func() bool) error {
	for !in.isDone() {
		if len(in.current.rest) == 0 {
			if err := in.openNext(tx); err != nil {
				return err
			}
		}
		if err := in.ingestLine(tx); err != nil {
			return err
		}
		if !mayGoOn() {
			break
		}
	}
	return nil
}

// openNext reads the next segment, unless it has to be quarantined whole.
func (in *intake) openNext(tx *store.Tx) error {
	next := in.waiting[0]
	in.waiting = in.waiting[1:]

	data, err := in.objects.Read(next.ID, maxSegment)
	if fault.Is(err, fault.Invalid) || fault.Is(err, fault.NotFound) {
		return in.quarantine(tx, next.Path, nil, err.Error())
	}
	if err != nil {
		return err
	}
	if path.Base(next.Path) != segmentName(data) {
		return in.quarantine(tx, next.Path, data, "its bytes do not match its name")
	}

	in.current = openSegment{name: next.Path, data: data, rest: data}
	return nil
}

// ingestLine takes in the next line of the current segment, if there is one.
func (in *intake) ingestLine(tx *store.Tx) error {
	line := in.current.nextLine()
	if len(line) == 0 {
		return nil
	}

	arrival, err := tx.Ingest(line)
	if err != nil {
		return err
	}
	if arrival.Malformed != nil {
		return in.quarantineCurrent(tx, arrival.Malformed)
	}

	in.seen[arrival.ID] = true
	if arrival.IsNew {
		in.report.Received++
	}

	// An erasure that comes without a rewrite leaves its text in the older segments.
	isErasure := arrival.Op != nil && len(arrival.Op.Header.Erases) > 0
	if arrival.Tainted || (isErasure && !in.isWhole) {
		in.tainted = true
	}
	return nil
}

func (s *openSegment) nextLine() []byte {
	line, rest, _ := bytes.Cut(s.rest, []byte("\n"))
	s.rest = rest
	s.lines++
	return bytes.TrimSpace(line)
}

// quarantineCurrent keeps a copy of the current segment, for its first line that is no op. The others are still read.
func (in *intake) quarantineCurrent(tx *store.Tx, why error) error {
	s := &in.current
	if s.malformed {
		return nil
	}
	s.malformed = true
	return in.quarantine(tx, s.name, s.data, fmt.Sprintf("line %d is no op: %v", s.lines, why))
}

func (in *intake) quarantine(tx *store.Tx, name string, data []byte, why string) error {
	why = text.Line(text.Clip(name, 200) + ": " + text.Clip(why, 200))
	isNew, err := tx.Quarantine(data, why)
	if err != nil {
		return err
	}

	if isNew {
		in.report.Quarantined = append(in.report.Quarantined, why)
	}
	return nil
}
