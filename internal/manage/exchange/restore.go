package exchange

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// AddBackup adds a backup's ops to a store, and fails unless the backup is whole.
func AddBackup(tx *store.Tx, file io.Reader) error {
	_, err := addWhole(tx, file)
	return err
}

func addWhole(tx *store.Tx, file io.Reader) (cover, error) {
	r := restorer{tx: tx, name: "the backup", watcher: workspace.Unwatched{}}
	if err := r.restore(file); err != nil {
		return cover{}, err
	}
	if len(r.report.Skipped) > 0 {
		first := r.report.Skipped[0]
		return cover{}, fault.New(fault.Damaged, "%s: %s", first.position, first.Reason)
	}
	return r.cover, nil
}

// Restore reads a backup into an empty store, and fails unless that then has the state which the backup names.
func Restore(tx *store.Tx, file io.Reader) error {
	named, err := addWhole(tx, file)
	if err != nil {
		return err
	}

	digest, err := tx.Digest()
	if err != nil {
		return err
	}
	// Another format works out other rows from the same ops.
	if named.StoreFormat == tx.Format() && digest != named.StateDigest {
		return fault.New(fault.Damaged, "the backup's ops do not give the state that its cover names")
	}
	return nil
}

// importBackup adds a backup's ops to the store. Of a damaged backup it takes nothing, unless a part will do.
func importBackup(ctx context.Context, ws *workspace.Workspace, path string, partWillDo bool) (report, error) {
	file, err := ws.Origin.Open("path", path)
	if err != nil {
		return report{}, err
	}
	defer file.Close()

	var r restorer
	err = ws.Update(ctx, func(tx *store.Tx) error {
		r = restorer{tx: tx, name: filepath.Base(path), watcher: ws.Watcher, onServer: ws.Store.Server != ""}
		if err := r.restore(file); err != nil {
			return err
		}
		if r.damage != "" && !partWillDo {
			return fault.New(fault.Damaged, "nothing was restored: %s", r.damage).
				WithHint("Use a whole copy of the backup. If there is none, --partial restores the valid part.")
		}
		return nil
	})
	if err != nil {
		return report{}, err
	}

	if r.isOtherProject {
		ws.Warn("the backup is of the project %s, which this makes one with yours for good", r.cover.Project)
	}
	if r.report.SkippedTotal > 0 {
		first := r.report.Skipped[0]
		ws.Warn("the restore is not whole: %s skipped; the first is %s: %s",
			text.Count(r.report.SkippedTotal, "line"), first.position, first.Reason)
	}

	if ws.DryRun {
		return r.report, nil
	}
	return r.report, ws.Store.Scrub(ctx)
}

// restorer reads one backup into a store.
type restorer struct {
	tx       *store.Tx
	name     string // of the backup, for messages
	watcher  workspace.Watcher
	onServer bool

	cover          cover
	hasCover       bool
	isOtherProject bool
	opsRead        int
	records        map[string]bool // the ids of those that the ops change
	report         report
	damage         string // the first that was found, in words
}

func (r *restorer) restore(file io.Reader) error {
	r.records = map[string]bool{}
	r.report = newReport()

	before, err := countRecords(r.tx)
	if err != nil {
		return err
	}
	if err := r.readLines(file); err != nil {
		return err
	}
	after, err := countRecords(r.tx)
	if err != nil {
		return err
	}

	r.report.Created = after - before
	r.report.Unchanged = max(len(r.records)-r.report.Created, 0)
	return nil
}

func (r *restorer) readLines(file io.Reader) error {
	at := position{File: r.name}
	size := sizeOf(file)
	bytesRead := 0
	err := eachLine(file, maxOpSize, func(number int, line []byte) error {
		at.Line = number
		bytesRead += len(line)
		if !r.hasCover {
			return r.readCover(line)
		}
		r.watcher.Progress("writing", bytesRead, size)
		return r.readOp(at, line)
	})
	if err != nil {
		return err
	}
	if !r.hasCover {
		return noBackup(r.name)
	}

	missing := r.cover.Ops - r.opsRead
	if missing > 0 {
		at.Line++
		r.skipDamage(at, fmt.Sprintf("the backup is cut short: %d of its %d ops are missing", missing, r.cover.Ops))
	}
	return nil
}

func (r *restorer) skipDamage(at position, reason string) {
	r.report.skip(at, "", reason)
	if r.damage == "" {
		r.damage = at.String() + ": " + secret.Redact(reason)
	}
}

// readCover adopts the backup's project: to import a backup is to say that its project is this one.
func (r *restorer) readCover(line []byte) error {
	r.cover, r.hasCover = parseCover(line)
	if !r.hasCover || r.cover.Project == "" {
		return noBackup(r.name)
	}
	if r.cover.Version > backupVersion {
		const tooNew = "%s has format %d, and this Belay knows formats up to %d"
		return fault.New(fault.TooNew, tooNew, r.name, r.cover.Version, backupVersion).WithHint("Upgrade Belay.")
	}

	isKin, err := r.tx.IsKin(r.cover.Project)
	if err != nil {
		return err
	}
	r.isOtherProject = !isKin
	return r.tx.Adopt(r.cover.Project)
}

func noBackup(name string) error {
	return fault.New(fault.Invalid, "%s is no backup of Belay's: its first line is not a backup's cover", name).
		WithHint("`belay export backup FILE` writes one.")
}

func (r *restorer) readOp(at position, line []byte) error {
	r.opsRead++
	if r.onServer && isPrivateOp(line) {
		r.report.skip(at, "", privateOnServer)
		return nil
	}

	arrival, err := r.tx.Ingest(slices.Clone(line))
	if err != nil {
		return err
	}
	if arrival.Malformed != nil {
		r.skipDamage(at, "it is no op: "+arrival.Malformed.Error())
		return nil
	}

	if arrival.Op != nil {
		for _, change := range arrival.Op.Header.Changes {
			r.records[change.Record] = true
		}
	}
	return nil
}

func isPrivateOp(line []byte) bool {
	var op struct{ Header struct{ Private bool } }
	err := json.Unmarshal(line, &op)
	return err == nil && op.Header.Private
}
