package oplog

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// fullLine returns a line with every part that scanSealed knows.
func fullLine(t testing.TB) []byte {
	t.Helper()

	earlier := strings.Repeat("a", 64)
	origin := Origin{
		Project: "p",
		Action:  "task.add",
		Actor:   Actor{ID: "id", Name: "Zoë", Person: true, Harness: "h", Model: "m<1>"},
		Time:    time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC),
	}
	base := &State{Entries: []Entry{{Stamp: Stamp{Op: earlier, Clock: 9}, Tip: true}}}
	edits := []Edit{
		{
			Record: "r",
			Base:   base,
			Puts:   []Put{{Field: "status", Value: "done", Replaces: []WriteID{writeID(earlier, 1)}}},
		},
		{Record: "s", Base: &State{}, Puts: []Put{{Field: "body", Value: "a\n\"b\" \\", Free: true}, {Field: "ref"}}},
	}

	op, err := Seal(origin, edits, rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return op.Line
}

func TestScanReadsWhatSealWrites(t *testing.T) {
	line := fullLine(t)
	if _, _, ok := scanSealed(line); !ok {
		t.Fatalf("it left this to the slow decoder: %s", line)
	}

	for at := range line {
		checkScan(t, line[:at])
		for _, c := range []byte("\"\\0,}] \t") {
			damaged := bytes.Clone(line)
			damaged[at] = c
			checkScan(t, damaged)
		}
	}
}

func FuzzScanAgreesWithDecoder(f *testing.F) {
	f.Add(fullLine(f))
	f.Fuzz(checkScan)
}

func checkScan(t *testing.T, line []byte) {
	gotWire, gotHeader, ok := scanSealed(line)
	if !ok || !utf8.Valid(line) {
		return
	}

	var w wire
	if err := json.Unmarshal(line, &w); err != nil {
		t.Fatalf("it accepts %s: %v", line, err)
	}
	var h Header
	if err := json.Unmarshal(w.Header, &h); err != nil {
		t.Fatalf("it accepts %s: %v", line, err)
	}
	if !reflect.DeepEqual(gotWire, w) || !reflect.DeepEqual(gotHeader, h) {
		t.Fatalf("got %+v, %+v\nwant %+v, %+v", gotWire, gotHeader, w, h)
	}
}
