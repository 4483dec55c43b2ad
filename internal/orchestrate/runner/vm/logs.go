package vm

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/belay-dev/belay/internal/platform/proc"
)

// Home is the command's home folder in the guest.
const Home = "/root"

const (
	logInterval = 500 * time.Millisecond
	maxLogPiece = maxFrame / 2 // so that it fits in a frame as JSON, with its name
	maxLogSize  = 1 << 30
)

// logPiece is a part of a file in the guest's home that only grows.
type logPiece struct {
	Name   string
	Offset int64
	Data   []byte
}

// followLogs sends what is added to the JSON Lines files under a folder of the home, which may be "" for none. The
// returned function sends what is left, and ends that.
func (w *wire) followLogs(home, folder string) (finish func()) {
	if folder == "" {
		return func() {}
	}

	sent := map[string]int64{}
	catchUp := func() {
		// What fails, such as a folder that is not there yet, is tried again the next time.
		_ = fs.WalkDir(os.DirFS(home), folder, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && path.Ext(name) == ".jsonl" {
				sent[name] = w.sendLog(home, name, sent[name])
			}
			return nil
		})
	}

	return proc.Poll(logInterval, catchUp)
}

// sendLog sends a file from an offset on, and returns how far it has come.
func (w *wire) sendLog(home, name string, offset int64) int64 {
	file, err := os.Open(path.Join(home, name))
	if err != nil {
		return offset
	}
	defer file.Close()

	data := make([]byte, maxLogPiece)
	for {
		n, _ := file.ReadAt(data, offset) // at its end, it reads less
		if n == 0 {
			return offset
		}

		frame, _ := json.Marshal(logPiece{Name: name, Offset: offset, Data: data[:n]}) // it always encodes
		if err := w.sendFrame(logStream, frame); err != nil {
			return offset
		}
		offset += int64(n)
	}
}

// writeLogPiece puts a piece into the host's copy of its file. No name leads out of the folder.
func writeLogPiece(dir string, frame []byte) error {
	var piece logPiece
	if err := json.Unmarshal(frame, &piece); err != nil {
		return err
	}
	if piece.Offset > maxLogSize {
		return errors.New("a log is too large")
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()

	if err := folder.MkdirAll(path.Dir(piece.Name), 0o700); err != nil {
		return err
	}
	file, err := folder.OpenFile(piece.Name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(piece.Data, piece.Offset)
	return errors.Join(err, file.Close())
}
