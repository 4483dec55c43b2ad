package oplog_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

const sampleTitle = `Fix <login> & "más"`

// Stored logs hold these bytes, so they may never change.
const (
	sampleID   = "3d43354cc4d8bf54ab13e5d28134800739ce2629ca038aefe0b1acdc61a8150e"
	sampleLine = `{"header":{"v":1,"project":"project","nonce":"6ae6783f4fbde91b6eb88b73a48ed247","clock":1,` +
		`"time":"2026-03-01T12:00:00Z","action":"task.add",` +
		`"actor":{"id":"a1","name":"311016c649b739de60d19e6c94b5010e6600a4abed37af3ada116577100bca7d"},` +
		`"changes":[{"record":"0123456789abcdef0123","writes":[{"field":"kind","value":"task"},` +
		`{"field":"title","body":"3aee808f6f7796cc6c1a7f19a0fb3d9f331d83b7cb9cb44648c5092c7e0e10bf"}]}]},` +
		`"bodies":[{"salt":"dbe5882e2579683432c1bfc525454add","text":"red"},` +
		`{"salt":"0cd87274d67084caaf0e0d36c8496db7","text":"Fix \u003clogin\u003e \u0026 \"más\""}]}`
)

func sampleOrigin() oplog.Origin {
	return oplog.Origin{
		Project: "project",
		Action:  "task.add",
		Actor:   oplog.Actor{ID: "a1", Name: "red"},
		Time:    time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC),
	}
}

func sample(t *testing.T, seed byte) *oplog.Op {
	t.Helper()
	edit := oplog.Edit{
		Record: "0123456789abcdef0123",
		Base:   &oplog.State{},
		Puts:   []oplog.Put{{Field: "kind", Value: "task"}, {Field: "title", Value: sampleTitle, Free: true}},
	}
	op, err := oplog.Seal(sampleOrigin(), []oplog.Edit{edit}, rand.NewChaCha8([32]byte{seed}))
	if err != nil {
		t.Fatal(err)
	}
	return op
}

func titleWrite(op *oplog.Op) oplog.Write { return op.Header.Changes[0].Writes[1] }

func TestFormat(t *testing.T) {
	sealed := sample(t, 1)
	if sealed.ID != sampleID || string(sealed.Line) != sampleLine {
		t.Errorf("sealed %s\n%s", sealed.ID, sealed.Line)
	}

	parsed, err := oplog.Parse([]byte(sampleLine))
	if err != nil {
		t.Fatal(err)
	}
	if parsed.ID != sampleID || parsed.Value(titleWrite(parsed)) != sampleTitle || parsed.Stamp().Actor.Name != "red" {
		t.Errorf("parsed %+v", parsed)
	}
}

func TestTextCanBeErasedWithoutChangingTheID(t *testing.T) {
	op := sample(t, 1)
	stripped, removed := oplog.Strip(op.Line, titleWrite(op).Body, op.Header.Actor.Name)
	if len(removed) != 2 || removed[1].Text != sampleTitle {
		t.Errorf("it took out %v", removed)
	}
	if bytes.Contains(stripped, []byte("login")) || bytes.Contains(stripped, []byte(`"red"`)) {
		t.Errorf("free text is left: %s", stripped)
	}

	erased, err := oplog.Parse(stripped)
	if err != nil {
		t.Fatal(err)
	}
	if erased.ID != op.ID || erased.Value(titleWrite(erased)) != oplog.Erased {
		t.Errorf("got %+v", erased)
	}
}

func TestAnErasedTextCannotBeGuessed(t *testing.T) {
	if titleWrite(sample(t, 1)).Body == titleWrite(sample(t, 2)).Body {
		t.Error("equal texts have equal digests")
	}
}

func TestParseRefuses(t *testing.T) {
	const kindWrite = `{"field":"kind","value":"task"}`
	replacing := func(id string) string { return `{"field":"kind","replaces":["` + id + `"]}` }
	erasing := `"erases":[{"op":"` + sampleID + `","body":"` + sampleID + `"}],"clock"`

	tests := []struct{ name, old, new, want string }{
		{name: "altered text", old: "login", new: "logon", want: "a body does not match"},
		{name: "two lines", old: `,"bodies"`, new: ",\n\"bodies\"", want: "not one line"},
		{name: "an earlier format", old: `"v":1`, new: `"v":0`, want: "not of a known format"},
		{name: "a field of another type", old: `"clock":1`, new: `"clock":"1"`, want: "not of a known format"},
		{name: "no clock", old: `"clock":1`, new: `"clock":0`, want: "lacks"},
		{name: "too high a clock", old: `"clock":1`, new: `"clock":9007199254740993`, want: "lacks"},
		{name: "an erasure with changes", old: `"clock"`, new: erasing, want: "erasures are malformed"},
		{name: "no record", old: "0123456789abcdef0123", new: "", want: "names no record"},
		{name: "a malformed op seen", old: `"writes"`, new: `"saw":["x"],"writes"`, want: "malformed id"},
		{name: "too long a value", old: `"task"`, new: `"` + strings.Repeat("x", 257) + `"`, want: "a write to"},
		{name: "a value and a body", old: `"title",`, new: `"title","value":"x",`, want: "a write to"},
		{name: "a write's id spelt oddly", old: kindWrite, new: replacing(sampleID + ".01"), want: "a write to"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := oplog.Parse([]byte(strings.Replace(sampleLine, test.old, test.new, 1)))
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestANewerOpKeepsItsIDAndLine(t *testing.T) {
	line := strings.NewReplacer(`"v":1`, `"v":2`, `"clock":1`, `"clock":[1]`).Replace(sampleLine)
	op, err := oplog.Parse([]byte(line))
	if !errors.Is(err, oplog.ErrNewer) || op.ID == "" || string(op.Line) != line {
		t.Errorf("got %+v, %v", op, err)
	}
}

func TestSealRefusesTextThatJSONWouldAlter(t *testing.T) {
	origin := sampleOrigin()
	origin.Actor.Name = "\xff"
	if _, err := oplog.Seal(origin, nil, rand.NewChaCha8([32]byte{})); err == nil {
		t.Error("it was accepted")
	}
}

// Whatever Parse accepts can be applied, and keeps its id when its texts are erased.
func FuzzParse(f *testing.F) {
	f.Add([]byte(sampleLine))
	f.Add([]byte(`{"header":{"v":2},"bodies":[]}`))

	f.Fuzz(func(t *testing.T, line []byte) {
		op, err := oplog.Parse(line)
		if err != nil {
			return
		}
		oplog.Fold([]*oplog.Op{op})

		for _, text := range oplog.Texts(line) {
			line, _ = oplog.Strip(line, text.Digest)
		}
		erased, err := oplog.Parse(line)
		if err != nil || erased.ID != op.ID || len(oplog.Texts(line)) > 0 {
			t.Errorf("erased, it is %s: %v", line, err)
		}
	})
}

func TestALineIsPassedOverOnlyIfItCannotWriteAField(t *testing.T) {
	for line, want := range map[string]bool{
		`{"field":"claim"}`:      true,
		`{"field" : "claim"}`:    true,
		`{"field":"cl\u0061im"}`: true,
		`{"field":"title"}`:      false,
		`{"text":"a \"claim\""}`: false,
	} {
		if got := oplog.MayWrite([]byte(line), "claim"); got != want {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}
