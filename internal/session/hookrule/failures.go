package hookrule

import (
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

// LogFailure logs a hook's failure, if Belay is set up at dir. There is nobody to tell if that fails too.
func LogFailure(dir, harness string, cause error) {
	repo, err := git.Find(dir)
	if err != nil || !statedir.Of(repo).WasSetUp() {
		return
	}
	why := text.Clip(text.Line(secret.Redact(harness+": "+cause.Error())), 500)
	_ = statedir.Of(repo).HookFailures().Append(time.Now().UTC().Format(time.RFC3339) + " " + why)
}

// Failures returns the log's lines since a time, oldest first.
func Failures(repo git.Repo, since time.Time) (lines []string) {
	log, _ := statedir.Of(repo).HookFailures().Lines() // usually there is none
	for _, line := range log {
		if line >= since.UTC().Format(time.RFC3339) {
			lines = append(lines, line)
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
