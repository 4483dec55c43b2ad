package hookrule

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// FailureLog names the file where hooks that failed say so. It is no table, since the store may be what failed.
func FailureLog(repo git.Repo) string { return filepath.Join(repo.StateDir(), "hook-failures.log") }

// Failed logs a hook's failure, if Belay is set up at dir. There is nobody to tell if that fails too.
func Failed(dir, harness string, cause error) {
	const most = 256 << 10
	repo, err := git.Find(dir)
	if err != nil || !(store.Home{Dir: repo.StateDir()}).IsSetUp() {
		return
	}
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND
	if info, err := os.Stat(FailureLog(repo)); err == nil && info.Size() > most {
		flags |= os.O_TRUNC
	}
	if f, err := os.OpenFile(FailureLog(repo), flags, 0o600); err == nil {
		fmt.Fprintln(f, time.Now().UTC().Format(time.RFC3339), text.Clip(text.Line(secret.Redact(harness+": "+cause.Error())), 500))
		_ = f.Close()
	}
}

// Failures returns the log's lines since a time, oldest first.
func Failures(repo git.Repo, since time.Time) (lines []string) {
	log, _ := os.ReadFile(FailureLog(repo)) // usually there is none
	for line := range strings.Lines(string(log)) {
		if line >= since.UTC().Format(time.RFC3339) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// warned is a failure that does not mean that a call went unchecked, or of which its agent has been told.
type warned struct{ error }

func (w warned) Unwrap() error { return w.error }

// Warned marks a failure as one that the agent need not hear of again.
func Warned(err error) error {
	if err == nil {
		return nil
	}
	return warned{err}
}

// IsUntold reports whether any of some joined failures is not marked so.
func IsUntold(err error) bool {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		return slices.ContainsFunc(joined.Unwrap(), IsUntold)
	}
	return err != nil && !errors.As(err, new(warned))
}
