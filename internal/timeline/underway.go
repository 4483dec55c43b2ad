package timeline

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/kv"
)

// Calls under way, and the moment of the last look, end with the machine anyway. So they are plain files, which need
// no sync, and a hook that finds nothing new writes no table.

func (t Timeline) callsDir() string { return filepath.Join(Dir(t.repo), "calls") }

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
	data, err := kv.Encode(c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.callsDir(), 0o700); err != nil {
		return err
	}
	if err := t.removeCall(c); err != nil { // to overwrite it would make the file system sync
		return err
	}
	return os.WriteFile(t.callFile(c), data, 0o600)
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
}

// lockFile holds the moment of the worktree's last look.
func (t Timeline) lockFile() string { return filepath.Join(Dir(t.repo), "look@"+t.repo.Worktree) }

// lastLook returns the zero moment if that is not known, which only costs a look.
func (t Timeline) lastLook() moment {
	data, _ := fsx.Read(t.lockFile(), 0)
	if len(data) != 16 {
		return moment{}
	}
	return moment{time.Duration(binary.BigEndian.Uint64(data)), time.Unix(0, int64(binary.BigEndian.Uint64(data[8:])))}
}

func (t Timeline) noteLook(m moment) {
	f, err := os.OpenFile(t.lockFile(), os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer f.Close()
	data := binary.BigEndian.AppendUint64(nil, uint64(m.uptime))
	_, _ = f.Write(binary.BigEndian.AppendUint64(data, uint64(m.at.UnixNano())))
}
