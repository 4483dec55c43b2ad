package cli

import (
	"strings"
	"testing"
	"time"
)

func TestLiveLinesAreRedrawnBelowWhatStays(t *testing.T) {
	var screen strings.Builder
	live := &liveArea{out: &screen, redraws: true}
	live.show("a\nb\n")
	live.show("a\nb\n")
	live.above(func() { screen.WriteString("stays\n") })
	live.show(strings.Repeat("c\n", 30))
	live.clear()

	fitted := strings.Repeat("c\n", 22) + "and 8 more\n"
	want := wrapOff + "a\nb\n" + wrapOn + "\r\x1b[2A\x1b[J" + "stays\n" + wrapOff + fitted + wrapOn + "\r\x1b[23A\x1b[J"
	if screen.String() != want {
		t.Errorf("got %q", screen.String())
	}
}

func TestLiveLinesArePlainAndSeldomInALog(t *testing.T) {
	var log strings.Builder
	live := &liveArea{out: &log, printedAt: time.Now().Add(-plainInterval)}
	live.show("a\n")
	live.show("b\n")
	live.clear()

	if log.String() != "a\n" {
		t.Errorf("got %q", log.String())
	}
}
