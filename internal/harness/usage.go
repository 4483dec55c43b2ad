package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// isStatusOfLimit knows HTTP's statuses for a quota that is used up, and for a rate that is exceeded.
func isStatusOfLimit(status int) bool {
	const paymentRequired, tooManyRequests = 402, 429
	return status == paymentRequired || status == tooManyRequests
}

// messageUsage is what a run's messages have used so far.
type messageUsage struct {
	byID map[string]Usage
	sum  Usage
}

// atLeast returns the larger of each count.
func (u Usage) atLeast(other Usage) Usage {
	return Usage{
		Input:      max(u.Input, other.Input),
		Cached:     max(u.Cached, other.Cached),
		Output:     max(u.Output, other.Output),
		CacheWrite: max(u.CacheWrite, other.CacheWrite),
	}
}

// since returns what has been added to an earlier count.
func (u Usage) since(earlier Usage) Usage {
	return Usage{
		Input:      u.Input - earlier.Input,
		Cached:     u.Cached - earlier.Cached,
		Output:     u.Output - earlier.Output,
		CacheWrite: u.CacheWrite - earlier.CacheWrite,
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
	r.messages.sum.Add(now.since(was))
	r.countTotal(r.messages.sum)
}

// transcribed is the further part of the dialect of a harness whose output has no tokens before its end. Until then
// they are only in its transcripts.
type transcribed interface {
	// transcriptDir returns the folder of all sessions' transcripts.
	transcriptDir(getenv func(string) string, home string) string
	// transcripts lists those of a session and its subagents in that folder.
	transcripts(dir fs.FS, session string) []string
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
	dir := dialect.transcriptDir(getenv, home)
	for _, name := range dialect.transcripts(os.DirFS(dir), session) {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}

// TranscriptFolder returns the folder of those files in a home with no variables set, or "" if none are read.
func (h *Harness) TranscriptFolder() string {
	dialect, ok := h.dialect.(transcribed)
	if !ok {
		return ""
	}
	noVariables := func(string) string { return "" }
	return dialect.transcriptDir(noVariables, "")
}

func glob(dir fs.FS, pattern string) []string {
	names, _ := fs.Glob(dir, pattern) // the pattern is valid
	return names
}

// HearTranscript takes one line of such a file into the run's report.
func (h *Harness) HearTranscript(line []byte, r *Report) {
	if dialect, ok := h.dialect.(transcribed); ok {
		dialect.readTranscript(line, r)
	}
}
