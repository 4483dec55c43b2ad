package gate

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/fault"
)

const fiveLines = "1\n2\n3\n4\n5\n"

func TestWhichReadsGiveABase(t *testing.T) {
	red := wstest.New(t)
	tests := []struct {
		name, reader string
		budget       int
		isBase       bool
	}{
		{name: "whole", reader: "red", budget: len(fiveLines), isBase: true},
		{name: "cut short", reader: "red", budget: len(fiveLines) - 1},
		{name: "by another", reader: "blue", budget: len(fiveLines)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			wstest.WriteFile(t, red, tt.name, fiveLines)
			reader := wstest.As(red, wstest.Agent(tt.reader))
			if _, err := read(t.Context(), reader, readInput{Path: tt.name, Budget: tt.budget}); err != nil {
				t.Fatal(err)
			}

			_, err := send(t, red, whole(tt.name, "new\n"))

			if tt.isBase {
				requireFile(t, red, tt.name, "new\n")
				return
			}
			requireRefusal(t, err, fault.Conflict, "you have not read it")
			requireFile(t, red, tt.name, fiveLines)
		})
	}
}

func TestWhatCannotBeMergedWithAnotherAgentsWrite(t *testing.T) {
	red := wstest.New(t)
	blue := wstest.As(red, wstest.Agent("blue"))
	tests := []struct {
		name, base, blues, reds, says string
	}{
		{"adjacent lines", fiveLines, "1\ntwo\n3\n4\n5\n", "1\n2\nthree\n4\n5\n", "was changed by blue"},
		{"binary", "\x00" + fiveLines, "\x00one\n2\n3\n4\n5\n", "\x001\n2\n3\n4\nfive\n", "is binary"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			sent := mustSend(t, red, whole(tt.name, tt.base))
			blues := whole(tt.name, tt.blues)
			blues.Base = sent.Files[0].SHA256
			mustSend(t, blue, blues)

			_, err := send(t, red, whole(tt.name, tt.reds))

			requireRefusal(t, err, fault.Stale, tt.says)
			requireFile(t, red, tt.name, tt.blues)
		})
	}
}

func TestAFileThatAnotherDeletedMustBeLookedForFirst(t *testing.T) {
	red := wstest.New(t)
	sent := mustSend(t, red, whole("a", fiveLines))
	mustSend(t, wstest.As(red, wstest.Agent("blue")), fileInput{Path: "a", Delete: true, Base: sent.Files[0].SHA256})

	_, err := send(t, red, whole("a", "new\n"))
	requireRefusal(t, err, fault.Stale, "was deleted by blue")

	_, err = read(t.Context(), red, readInput{Path: "a"})
	requireRefusal(t, err, fault.NotFound, "there is no file a")

	mustSend(t, red, whole("a", "new\n"))
	requireFile(t, red, "a", "new\n")
}

func TestWorkThatTheWriterNeverSawOutlivesItsNextWholeFile(t *testing.T) {
	red := wstest.New(t)
	tests := map[string]func(path string) fileInput{
		"after a merge": func(path string) fileInput { return whole(path, "1\n2\n3\n4\nfive\n") },
		"after an edit": func(path string) fileInput {
			return fileInput{Path: path, Edits: []editInput{{Old: "5", New: "five"}}}
		},
	}
	for path, between := range tests {
		t.Run(path, func(t *testing.T) {
			mustSend(t, red, whole(path, fiveLines))
			wstest.WriteFile(t, red, path, "one\n2\n3\n4\n5\n")
			mustSend(t, red, between(path))

			mustSend(t, red, whole(path, "1\n2\nthree\n4\nfive\n"))

			requireFile(t, red, path, "one\n2\nthree\n4\nfive\n")
		})
	}
}
