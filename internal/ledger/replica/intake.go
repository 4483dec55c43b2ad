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

// The most that one step takes in.
const (
	linesPerStep = 50
	bytesPerStep = 256 << 10
)

// intake reads a commit's segments into a store. It can stop after any line, and go on in another transaction.
type intake struct {
	objects *git.Objects
	isWhole bool        // the segments are all that the commit has
	waiting []git.Entry // the segments that it has not begun
	current openSegment

	segments int                   // in all
	progress func(done, total int) // or nil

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
		objects:  r.Repo.Objects(ctx),
		isWhole:  isWhole,
		waiting:  erasuresFirst(segments),
		segments: len(segments),
		seen:     map[string]bool{},
		report:   report,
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
		if err := in.ingestLines(tx, mayGoOn); err != nil {
			return err
		}
		in.showProgress()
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

// ingestLines takes in the next lines of the current segment, if there are any.
func (in *intake) ingestLines(tx *store.Tx, mayGoOn func() bool) error {
	ahead := in.current // a copy, since not all of the lines may be taken
	var lines [][]byte
	for size := 0; len(lines) < linesPerStep && size < bytesPerStep; {
		line := ahead.nextLine()
		if line == nil {
			break
		}
		lines = append(lines, line)
		size += len(line)
	}
	if len(lines) == 0 {
		in.current = ahead
		return nil
	}

	arrivals, err := tx.IngestAll(lines, mayGoOn)
	if err != nil {
		return err
	}
	for _, arrival := range arrivals {
		in.current.nextLine()
		if arrival.Malformed == nil {
			in.note(arrival)
			continue
		}
		if err := in.quarantineCurrent(tx, arrival.Malformed); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) note(arrival store.Arrival) {
	in.seen[arrival.ID] = true
	if arrival.IsNew {
		in.report.Received++
	}

	// An erasure that comes without a rewrite leaves its text in the older segments.
	isErasure := arrival.Op != nil && len(arrival.Op.Header.Erases) > 0
	if arrival.Tainted || (isErasure && !in.isWhole) {
		in.tainted = true
	}
}

// showProgress counts all segments alike, since their sizes are not known before they are read.
func (in *intake) showProgress() {
	const perSegment = 100

	left := perSegment*len(in.waiting) + perSegment*len(in.current.rest)/max(len(in.current.data), 1)
	total := perSegment * in.segments
	if in.progress != nil && in.isWhole {
		in.progress(total-left, total)
	}
}

// nextLine returns the next line that is not blank, or nil.
func (s *openSegment) nextLine() []byte {
	for len(s.rest) > 0 {
		line, rest, _ := bytes.Cut(s.rest, []byte("\n"))
		s.rest = rest
		s.lines++

		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			return line
		}
	}
	return nil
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
