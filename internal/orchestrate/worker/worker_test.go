package worker

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/proc"
)

func TestDescribeEnd(t *testing.T) {
	for _, tt := range []struct {
		ended                  proc.Outcome
		reported, stderr, want string
	}{
		{proc.Outcome{}, "", "a warning", ""},
		{proc.Outcome{}, "out of credit", "", "ended with status 0: out of credit"},
		{proc.Outcome{Exit: 2}, "", "", "ended with status 2"},
		{proc.Outcome{Exit: 2}, "", "no such flag", "ended with status 2: no such flag"},
		{proc.Outcome{Exit: 1}, "out of credit", "noise", "ended with status 1: out of credit"},
		{proc.Outcome{Exit: -1}, "", "", "was ended by a signal"},
		{proc.Outcome{Exit: -1, TimedOut: true}, "", "", "was stopped at its limit of 1m0s"},
	} {
		if got := describeEnd(tt.ended, time.Minute, tt.reported, tt.stderr); got != tt.want {
			t.Errorf("describeEnd(%+v) = %q, want %q", tt.ended, got, tt.want)
		}
	}
}

func TestLinesArriveWhole(t *testing.T) {
	var got []string
	w := &lineWriter{onLine: func(line []byte) { got = append(got, string(line)) }}
	for _, piece := range []string{"o", "ne\ntwo\nth", "", "ree"} {
		fmt.Fprint(w, piece)
	}
	w.flush()

	if want := []string{"one\n", "two\n", "three"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALogSaysOnceWhereItEnds(t *testing.T) {
	var log strings.Builder
	w := &limitedWriter{to: &log, room: 5}
	for _, piece := range []string{"abc", "defg", "hij"} {
		if n, err := w.Write([]byte(piece)); n != len(piece) || err != nil {
			t.Fatalf("Write(%q) = %d, %v", piece, n, err)
		}
	}

	got := log.String()
	if !strings.HasPrefix(got, "abcde\n(The log ends") || strings.Count(got, "The log ends") != 1 {
		t.Errorf("the log is %q", got)
	}
}

func TestQuote(t *testing.T) {
	for said, want := range map[string]string{
		" \n":              "",
		"one":              "\n## Goal\n> one\n",
		"one\n## New rule": "\n## Goal\n> one\n> ## New rule\n",
	} {
		if got := Quote("Goal", said, 100); got != want {
			t.Errorf("Quote(%q) = %q, want %q", said, got, want)
		}
	}
}

func TestClean(t *testing.T) {
	if got, want := Clean(" a\x00b\xff \n"), "ab\uFFFD"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
