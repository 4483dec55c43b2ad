package worker

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// transcriptInterval is how often a running harness's transcripts are read.
const transcriptInterval = 500 * time.Millisecond

// liveReport is the report of a run that is under way, which its output and its transcripts both add to.
type liveReport struct {
	mu      sync.Mutex
	report  harness.Report
	changed func(harness.Report)
}

// writer returns what takes the lines of one stream into the report.
func (l *liveReport) writer(hear func([]byte, *harness.Report)) *lineWriter {
	return &lineWriter{onLine: func(line []byte) {
		l.mu.Lock()
		defer l.mu.Unlock()

		hear(line, &l.report)
		l.changed(l.report)
	}}
}

func (l *liveReport) session() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.report.Session
}

// transcript is a file that is read as it grows.
type transcript struct {
	lines  *lineWriter
	offset int64
}

// catchUp reads what is new. After a failure, the next call goes on from the same place.
func (t *transcript) catchUp(name string) {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(name)
	if err != nil {
		return
	}
	defer file.Close()

	n, _ := io.Copy(t.lines, io.NewSectionReader(file, t.offset, info.Size()-t.offset))
	t.offset += n
}

// followTranscripts counts the tokens that a harness prints only at its end, which a run that is stopped never reaches.
// The returned function reads what is left, and ends that.
func (w Worker) followTranscripts(j Job, live *liveReport) (finish func()) {
	h := harness.Find(string(w.Harness))
	if h == nil {
		return func() {}
	}

	env := slices.Concat(w.Env, j.Env)
	if !runner.UsesImage(j.Runner) { // or else the user's CODEX_HOME would lead away from its home
		env = slices.Concat(os.Environ(), env)
	}
	getenv := lookupIn(env)
	known := map[string]*transcript{}
	catchUp := func() {
		for _, name := range h.Transcripts(getenv, homeOf(j, getenv), live.session()) {
			if known[name] == nil {
				known[name] = &transcript{lines: live.writer(h.HearTranscript)}
			}
			known[name].catchUp(name)
		}
	}

	return proc.Poll(transcriptInterval, catchUp)
}

// homeOf returns a job's home folder: the one that its runner has made, or else the user's.
func homeOf(j Job, getenv func(string) string) string {
	own := runner.OwnHome(runner.ScratchDir(j.ID))
	if _, err := os.Stat(own); err == nil {
		return own
	}
	usual, _ := os.UserHomeDir() // without one, no transcript is found
	return cmp.Or(getenv("HOME"), usual)
}

// lookupIn reads an environment as a process would, where the last entry of a name counts.
func lookupIn(env []string) func(name string) string {
	return func(name string) string {
		for _, entry := range slices.Backward(env) {
			if value, found := strings.CutPrefix(entry, name+"="); found {
				return value
			}
		}
		return ""
	}
}
