package exchange

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/store"
)

const (
	backupVersion = 1
	maxOpSize     = 512 << 20
)

// cover is a backup's first line. Each further line is an op, exactly as it is stored.
type cover struct {
	Version     int    `json:"belay_backup"`
	Project     string `json:"project"`
	Ops         int    `json:"ops"`
	StateDigest string `json:"state_digest"`
	StoreFormat int    `json:"store_format"` // whose rules give that digest; 0 stands for 1
}

func parseCover(line []byte) (cover, bool) {
	var c cover
	err := json.Unmarshal(line, &c)
	return c, err == nil && c.Version >= 1
}

// WriteBackup writes every op of a project's store, and returns their number.
func WriteBackup(console *workspace.Console, tx *store.Tx, project string, to io.Writer) (int, error) {
	digest, err := tx.Digest()
	if err != nil {
		return 0, err
	}
	ops, err := countOps(tx)
	if err != nil {
		return 0, err
	}

	w := bufio.NewWriter(to)
	first := cover{Version: backupVersion, Project: project, Ops: ops, StateDigest: digest, StoreFormat: tx.Format()}
	if err := json.NewEncoder(w).Encode(first); err != nil {
		return 0, err
	}

	done := 0
	err = tx.Lines(func(line store.Line) error {
		done++
		console.Progress("writing", done, ops)
		_, err := w.Write(append(line.Bytes, '\n'))
		return err
	})
	if err != nil {
		return 0, err
	}
	return ops, w.Flush()
}

// checkIsOlderBackup objects to replacing any file but a backup whose ops this store all has.
func checkIsOlderBackup(tx *store.Tx, file io.Reader) error {
	isFirst := true
	return eachLine(file, maxOpSize, func(_ int, line []byte) error {
		if isFirst {
			isFirst = false
			return checkIsOwnCover(tx, line)
		}
		return checkHasOp(tx, line)
	})
}

func checkIsOwnCover(tx *store.Tx, line []byte) error {
	old, ok := parseCover(line)
	if !ok {
		return errors.New("is no backup")
	}

	isKin, _ := tx.IsKin(old.Project) // a failure objects too
	if !isKin {
		return errors.New("is the backup of another project")
	}
	return nil
}

func checkHasOp(tx *store.Tx, line []byte) error {
	op, _ := oplog.Parse(line) // an op of a later format has an id too
	if op == nil {
		return nil // a line that is no op is no loss
	}

	held, _ := tx.Line(op.ID) // a failure objects too
	if held.ID == "" {
		return errors.New("is a backup with ops that this store lacks")
	}
	return nil
}
