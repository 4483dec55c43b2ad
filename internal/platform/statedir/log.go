package statedir

import (
	"errors"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// maxLog is the size past which a log is set aside, replacing the one that was set aside before.
const maxLog = 128 << 10

// Log is a file of lines that keeps only its latest ones. Several processes may append at once.
type Log string

// String returns the file's path.
func (l Log) String() string { return string(l) }

func (l Log) older() string { return string(l) + ".old" }

// Append adds a line.
func (l Log) Append(line string) error {
	info, err := os.Stat(string(l))
	if err == nil && info.Size() > maxLog {
		_ = os.Rename(string(l), l.older()) // another process may have been first
	}

	f, err := os.OpenFile(string(l), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line + "\n")
	return errors.Join(err, f.Close())
}

// Lines returns the lines that are kept, oldest first. A log that was emptied or removed by hand has none.
func (l Log) Lines() ([]string, error) {
	current, err := os.ReadFile(string(l))
	if err != nil && !fsx.Missing(err) {
		return nil, err
	}
	if len(current) == 0 {
		return nil, nil
	}

	older, err := os.ReadFile(l.older())
	if err != nil && !fsx.Missing(err) {
		return nil, err
	}

	var lines []string
	for line := range strings.Lines(string(older) + string(current)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines, nil
}
