package worker

import (
	"strings"
	"testing"
)

func TestALogBeyondItsLimitKeepsItsEnd(t *testing.T) {
	var file strings.Builder
	log := &limitedWriter{to: &file, room: 5}
	for _, line := range []string{"start\n", strings.Repeat("x", 3*maxTail), "the cause\n"} {
		_, _ = log.Write([]byte(line))
	}
	log.addEnd()

	got := file.String()
	if !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "the cause\n") || len(got) > 2*maxTail {
		t.Errorf("the log has %d bytes: %.80q", len(got), got)
	}
}
