package timeline

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Calls under way, and the moment of the last look, end with the machine anyway. So they are plain files, which need
// no sync, and a hook that finds nothing new writes no table.

func (t Timeline) callsDir() string { return statedir.Of(t.repo).Timeline().Calls() }

func (t Timeline) callFile(c *Call) string {
	return filepath.Join(t.callsDir(), fsx.Sum([]byte(kv.Key(c.Worktree, c.Agent.ID, c.ID)))[:32])
}

// Calls returns the calls that are under way in any worktree and pass a test, the oldest first.
func (t Timeline) Calls(passes func(Call) bool) (found []Call, err error) {
	entries, err := os.ReadDir(t.callsDir())
	if fsx.Missing(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), unfinishedSuffix) {
			continue
		}
		data, err := fsx.Read(filepath.Join(t.callsDir(), entry.Name()), 0)
		if err != nil && !fsx.Missing(err) {
			return nil, err
		}
		var c Call
		if kv.Decode(data, &c) == nil && passes(c) { // or else it has just ended, or its writer died
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b Call) int { return cmp.Compare(a.Began, b.Began) })
	return found, err
}

func anyCall(Call) bool { return true }

// saveCall writes a call's file. Whoever must not miss it holds the same lock as the writer.
func (t Timeline) saveCall(c *Call) error {
	if err := t.removeCall(c); err != nil { // to overwrite it would make the file system sync
		return err
	}
	return writeCall(t.callFile(c), c)
}

// unfinishedSuffix ends the name of a call's next version while that is being written.
const unfinishedSuffix = ".new"

// replaceCall is saveCall for a call that has its file already. The call may be another process's, which relies on
// its reservation, so the old version stays until the new one is whole: this process may be killed, or the disk full.
func (t Timeline) replaceCall(c *Call) error {
	next := t.callFile(c) + unfinishedSuffix
	if err := writeCall(next, c); err != nil {
		_ = os.Remove(next) // it is passed over if it stays
		return err
	}
	return os.Rename(next, t.callFile(c))
}

func writeCall(name string, c *Call) error {
	data, err := kv.Encode(c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}

// removeUnfinished clears away the next versions of calls that were begun at least so long ago, by hooks that died.
func (t Timeline) removeUnfinished(age time.Duration) error {
	entries, _ := os.ReadDir(t.callsDir()) // there may be no folder yet
	for _, entry := range entries {
		name := filepath.Join(t.callsDir(), entry.Name())
		if !strings.HasSuffix(name, unfinishedSuffix) || time.Since(fsx.LastChange(name)) < age {
			continue
		}
		if err := os.Remove(name); err != nil && !fsx.Missing(err) {
			return err
		}
	}
	return nil
}

func (t Timeline) removeCall(c *Call) error {
	if err := os.Remove(t.callFile(c)); !fsx.Missing(err) {
		return err
	}
	return nil
}

// Withdraw forgets the calls that pass a test, since they never ran.
func (t Timeline) Withdraw(passes func(Call) bool) error {
	withdrawn, err := t.Calls(passes)
	for _, c := range withdrawn {
		err = errors.Join(err, t.removeCall(&c))
	}
	return err
}

// moment is when a look at all of a worktree began.
type moment struct {
	uptime time.Duration
	at     time.Time // by the clock that stamps files
	took   time.Duration
}

func (m moment) wasQuick() bool { return m.took > 0 && m.took < 100*time.Millisecond }

// lockFile holds the moment of the worktree's last look.
func (t Timeline) lockFile() string { return statedir.Of(t.repo).Timeline().LookLock(t.repo.Worktree) }

// lastLook returns the zero moment if that is not known, which only costs a look.
func (t Timeline) lastLook() moment {
	data, _ := fsx.Read(t.lockFile(), 0)
	var numbers [3]int64
	if _, err := binary.Decode(data, binary.BigEndian, numbers[:]); err != nil {
		return moment{}
	}
	return moment{time.Duration(numbers[0]), time.Unix(0, numbers[1]), time.Duration(numbers[2])}
}

func (t Timeline) noteLook(m moment) {
	f, err := os.OpenFile(t.lockFile(), os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer f.Close()
	_ = binary.Write(f, binary.BigEndian, []int64{int64(m.uptime), m.at.UnixNano(), int64(m.took)})
}
