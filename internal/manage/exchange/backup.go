package exchange

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	backupVersion = 1
	maxOp         = 512 << 20
)

// cover is a backup's first line. Each further line is an op, exactly as it is stored.
type cover struct {
	Version     int    `json:"belay_backup"`
	Project     string `json:"project"`
	Ops         int    `json:"ops"`
	StateDigest string `json:"state_digest"`
}

// WriteBackup writes every op, and returns their number.
func WriteBackup(ws *workspace.Workspace, tx *store.Tx, to io.Writer) (int, error) {
	digest, digestErr := tx.Digest()
	ops, err := countOps(tx)
	w, written := bufio.NewWriter(to), 0
	if err := cmp.Or(digestErr, err, json.NewEncoder(w).Encode(cover{backupVersion, ws.Store.Project, ops, digest})); err != nil {
		return 0, err
	}
	err = tx.Lines(func(l store.Line) error {
		written++
		ws.Progress("writing", written, ops)
		_, err := w.Write(append(l.Bytes, '\n'))
		return err
	})
	return ops, cmp.Or(err, w.Flush())
}

func countOps(tx *store.Tx) (int, error) {
	return store.One[int](tx, "SELECT (SELECT COUNT(*) FROM ops) + (SELECT COUNT(*) FROM unapplied WHERE reason <> ?)", store.Quarantined)
}

// checkOlder refuses to replace a backup that holds what this store lacks.
func checkOlder(tx *store.Tx, file io.Reader) (why string) {
	var old cover
	err := eachLine(file, maxOp, func(_ int, line []byte) error {
		if old.Version < 1 {
			if json.Unmarshal(line, &old) != nil || old.Version < 1 {
				return errors.New("is no backup")
			} else if isKin, _ := tx.IsKin(old.Project); !isKin { // a failure refuses too
				return errors.New("is the backup of another project")
			}
		} else if op, _ := oplog.Parse(line); op != nil { // a line that is no op is no loss
			if held, _ := tx.Line(op.ID); held.ID == "" {
				return errors.New("is a backup with ops that this store lacks")
			}
		}
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return ""
}

// restoring is the reading of a backup into a store.
type restoring struct {
	cover
	report
	onServer bool
	adopted  bool
	advance  func(bytes int)
}

func (r *restoring) read(tx *store.Tx, name string, file io.Reader) error {
	records := map[string]bool{}
	before, err := store.One[int](tx, "SELECT COUNT(*) FROM records")
	if err != nil {
		return err
	}
	last, ops, read := origin{File: name}, 0, 0
	err = eachLine(file, maxOp, func(number int, line []byte) (err error) {
		if last.Line, read = number, read+len(line); r.Version == 0 {
			return r.open(tx, name, line)
		}
		if ops++; r.advance != nil {
			r.advance(read)
		}
		if r.onServer && isPrivate(line) {
			r.skip(last, "", "it is private, and this store is on a server")
			return nil
		}
		a, err := tx.Ingest(slices.Clone(line))
		if a.Malformed != nil {
			r.skip(last, "", "it is no op: "+a.Malformed.Error())
		} else if a.Op != nil {
			for _, change := range a.Op.Header.Changes {
				records[change.Record] = true
			}
		}
		return err
	})
	if err == nil && r.Version == 0 {
		err = r.open(tx, name, nil)
	}
	if err != nil {
		return err
	}
	if last.Line++; ops < r.Ops {
		r.skip(last, "", fmt.Sprintf("the backup is cut short: %d of its %d ops are missing", r.Ops-ops, r.Ops))
	}
	after, err := store.One[int](tx, "SELECT COUNT(*) FROM records")
	r.Created, r.Unchanged = after-before, max(len(records)-(after-before), 0)
	return err
}

func isPrivate(line []byte) bool {
	var op struct{ Header struct{ Private bool } }
	return json.Unmarshal(line, &op) == nil && op.Header.Private
}

// open reads the cover. Importing a backup says that its project is this one.
func (r *restoring) open(tx *store.Tx, name string, line []byte) error {
	if json.Unmarshal(line, &r.cover) != nil || r.Version < 1 || r.Project == "" {
		return fault.New(fault.Invalid, "%s is no backup of Belay's: its first line is not a backup's cover", name).WithHint("`belay export backup FILE` writes one.")
	} else if r.Version > backupVersion {
		return fault.New(fault.TooNew, "%s has format %d, and this Belay knows formats up to %d", name, r.Version, backupVersion).WithHint("Upgrade Belay.")
	}
	isKin, err := tx.IsKin(r.Project)
	r.adopted = !isKin
	return cmp.Or(err, tx.Adopt(r.Project))
}

// Restore reads a backup into an empty store, and fails unless that then has the state which the backup names.
func Restore(tx *store.Tx, file io.Reader) error {
	var r restoring
	if err := r.read(tx, "the backup", file); err != nil {
		return err
	}
	digest, err := tx.Digest()
	if len(r.Skipped) > 0 {
		return fault.New(fault.Damaged, "%s: %s", r.Skipped[0].origin, r.Skipped[0].Reason)
	} else if err == nil && digest != r.StateDigest {
		return fault.New(fault.Damaged, "the backup's ops do not give the state that its cover names")
	}
	return err
}

func importBackup(ctx context.Context, ws *workspace.Workspace, path string) (report, error) {
	file, err := ws.Origin.Open("path", path)
	if err != nil {
		return report{}, err
	}
	defer file.Close()
	size := sizeOf(file)
	r := restoring{report: report{Skipped: []skipped{}}, onServer: ws.Store.Server != "", advance: func(read int) { ws.Progress("writing", read, size) }}
	if err := ws.Update(ctx, func(tx *store.Tx) error { return r.read(tx, filepath.Base(path), file) }); err != nil {
		return r.report, err
	}
	if r.adopted {
		ws.Warn("the backup is of the project %s, which this makes one with yours for good", r.Project)
	}
	if r.SkippedTotal > 0 {
		ws.Warn("the restore is not whole: %s skipped; the first is %s: %s", text.Count(r.SkippedTotal, "line"), r.Skipped[0].origin, r.Skipped[0].Reason)
	}
	if ws.DryRun {
		return r.report, nil
	}
	return r.report, ws.Store.Scrub(ctx)
}
