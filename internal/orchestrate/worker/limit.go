package worker

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/text"
)

// closingLines is how many of a stream's last lines may tell why a program has failed.
const closingLines = 5

// Kind names the workers that meet a usage limit together: those of one harness, and for opencode of one provider. A
// command is a kind of its own, and so is a harness with its own variables, which may name another account.
func (w Worker) Kind() string {
	if w.Harness == "" || len(w.Env) > 0 {
		return w.Name
	}
	if provider, _, hasProvider := strings.Cut(w.Model, "/"); hasProvider {
		return string(w.Harness) + "/" + provider
	}
	return string(w.Harness)
}

// limitIn returns the end of the first stream that closes by telling of a usage limit, or "".
func limitIn(streams ...string) string {
	for _, stream := range streams {
		lines := strings.FieldsFunc(stream, func(r rune) bool { return r == '\n' || r == '\r' })
		lines = lines[max(len(lines)-closingLines, 0):]
		if at := slices.IndexFunc(lines, harness.AnnouncesLimit); at >= 0 {
			return strings.Join(lines[at:], "\n")
		}
	}
	return ""
}

// limitInOutput looks at what a worker that has failed said last. A harness's answer is its model's, and tells nothing.
func (w Worker) limitInOutput(answer, stderr string) string {
	if w.Harness != "" {
		return limitIn(stderr)
	}
	return limitIn(stderr, answer)
}

// LimitFault words a usage limit, as the worker has told of it, to go after "its worker".
func LimitFault(said string) string {
	return strings.TrimSuffix("has reached its usage limit: "+text.Clip(text.Line(said), maxComplaint), ": ")
}
