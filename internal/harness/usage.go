package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// tooManyRequests is HTTP's status at a usage limit.
const tooManyRequests = 429

// messageUsage is what a run's messages have used so far.
type messageUsage struct {
	byID map[string]Usage
	sum  Usage
}

// atLeast returns the larger of each count.
func (u Usage) atLeast(other Usage) Usage {
	return Usage{
		Input:  max(u.Input, other.Input),
		Cached: max(u.Cached, other.Cached),
		Output: max(u.Output, other.Output),
	}
}

// countTotal takes a count of the whole run. None takes back what an earlier one has shown.
func (r *Report) countTotal(total Usage) { r.Usage = r.Usage.atLeast(total) }

// countMessage counts a message once, however often it is reported.
func (r *Report) countMessage(id string, used Usage) {
	if r.messages.byID == nil {
		r.messages.byID = map[string]Usage{}
	}

	was := r.messages.byID[id]
	now := was.atLeast(used)
	r.messages.byID[id] = now
	r.messages.sum.Add(
		Usage{Input: now.Input - was.Input, Cached: now.Cached - was.Cached, Output: now.Output - was.Output},
	)
	r.countTotal(r.messages.sum)
}

// speaksOfLimit is for the harnesses that tell of a usage limit only in the words of an error.
func speaksOfLimit(message string) bool {
	const words = `(?i)usage limit|rate limit|quota exceeded|too many requests|resource_exhausted|(status|code)\W{1,3}429\b`
	return regexp.MustCompile(words).MatchString(message)
}

// transcribed is the further part of the dialect of a harness whose output has no tokens before its end. Until then
// they are only in its transcripts.
type transcribed interface {
	// transcripts returns their folder, and the patterns in it for one session.
	transcripts(getenv func(string) string, home, session string) (dir string, patterns []string)
	// readTranscript takes the tokens of one line into the report.
	readTranscript(line []byte, r *Report)
}

// Transcripts lists the files in which a session notes its tokens as it goes. The variables and the home are its own.
func (h *Harness) Transcripts(getenv func(string) string, home, session string) []string {
	dialect, ok := h.dialect.(transcribed)
	if !ok || session == "" || strings.ContainsAny(session, `*?[/\`) {
		return nil
	}

	var files []string
	dir, patterns := dialect.transcripts(getenv, home, session)
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is valid
		for _, name := range names {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

// HearTranscript takes one line of such a file into the run's report.
func (h *Harness) HearTranscript(line []byte, r *Report) {
	if dialect, ok := h.dialect.(transcribed); ok {
		dialect.readTranscript(line, r)
	}
}
