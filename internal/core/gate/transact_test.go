package gate

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const missing = "(missing)"

func whole(path, text string) fileInput { return fileInput{Path: path, Content: &text} }

func send(t *testing.T, ws *workspace.Workspace, files ...fileInput) (outcome, error) {
	t.Helper()
	return apply(t.Context(), ws, applyInput{piece: piece{Files: files}})
}

func mustSend(t *testing.T, ws *workspace.Workspace, files ...fileInput) outcome {
	t.Helper()
	out, err := send(t, ws, files...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func requireFile(t *testing.T, ws *workspace.Workspace, path, want string) {
	t.Helper()
	data, err := os.ReadFile(ws.Repo.Path(path))
	if fsx.Missing(err) && want == missing {
		return
	}
	if err != nil || string(data) != want {
		t.Fatalf("%s holds %q, %v; want %q", path, data, err, want)
	}
}

func requireRefusal(t *testing.T, err error, code fault.Code, says string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v, want the code %s and %q", err, code, says)
	}
}

func TestAWriteFromAStaleBase(t *testing.T) {
	const (
		base   = "1\n2\n3\n4\n5\n"
		edited = "one\n2\n3\n4\n5\n" // by a person, since the base
	)
	cases := []struct {
		name    string
		sent    fileInput
		want    string
		refusal string
	}{
		{name: "other lines are merged", sent: whole("a", "1\n2\n3\n4\nfive\n"), want: "one\n2\n3\n4\nfive\n"},
		{
			name: "an edit is made to the current version",
			sent: fileInput{Path: "a", Edits: []editInput{{Old: "2", New: "two"}}},
			want: "one\ntwo\n3\n4\n5\n",
		},
		{
			name:    "the same line",
			sent:    whole("a", "uno\n2\n3\n4\n5\n"),
			want:    edited,
			refusal: "was changed by something other than Belay since your base, in the lines that you change",
		},
		{name: "the base again", sent: whole("a", base), want: edited, refusal: "you sent that base again"},
		{name: "a deletion", sent: fileInput{Path: "a", Delete: true}, want: edited, refusal: "so it is not deleted"},
	}

	ws := wstest.New(t)
	mustSend(t, ws, whole("a", base))
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			wstest.WriteFile(t, ws, "a", edited)
			c.sent.Base = fsx.Sum([]byte(base))

			_, err := send(t, ws, c.sent)

			if c.refusal != "" {
				requireRefusal(t, err, fault.Stale, c.refusal)
			} else if err != nil {
				t.Fatal(err)
			}
			requireFile(t, ws, "a", c.want)
		})
	}
}

func TestOneRefusedFileStopsAll(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, "unread", "a person's")
	cases := []struct {
		file fileInput
		code fault.Code
		says string
	}{
		{whole("unread", "x"), fault.Conflict, "you have not read it"},
		{whole("unread/below", "x"), fault.Invalid, "which is a file"},
		{whole(".env", "x"), fault.Refused, "is a .env file"},
	}
	for _, c := range cases {
		_, err := send(t, ws, whole("fine", "x"), c.file)

		requireRefusal(t, err, c.code, c.says)
		requireFile(t, ws, "fine", missing)
	}
}

func TestADigestAppliesExactlyWhatWasPreviewed(t *testing.T) {
	ws := wstest.New(t)
	dry := ws.Fork()
	dry.DryRun = true
	first := mustSend(t, dry, whole("a", "first"))
	second := mustSend(t, dry, whole("a", "second"))
	requireFile(t, ws, "a", missing)

	if _, err := apply(t.Context(), ws, applyInput{Digest: first.Digest}); err != nil {
		t.Fatal(err)
	}
	_, err := apply(t.Context(), ws, applyInput{Digest: second.Digest})

	requireRefusal(t, err, fault.Stale, "since this change was planned")
	requireFile(t, ws, "a", "first")
}

func TestARollbackSparesLaterWork(t *testing.T) {
	ws := wstest.New(t)
	first := mustSend(t, ws, whole("dir/a", "1"))
	second := mustSend(t, ws, whole("dir/a", "2"))

	_, err := rollBack(t.Context(), ws, first.Digest)
	requireRefusal(t, err, fault.Stale, "was changed by red")

	for _, digest := range []string{second.Digest, first.Digest} {
		if _, err := rollBack(t.Context(), ws, digest); err != nil {
			t.Fatal(err)
		}
	}
	requireFile(t, ws, "dir", missing)
}

func TestASealTakesOnlyUnrecordedEdits(t *testing.T) {
	ws := wstest.New(t)
	mustSend(t, ws, whole("applied", "1"), whole("edited", "1"))
	wstest.WriteFile(t, ws, "edited", "2")
	wstest.WriteFile(t, ws, "new", "1")

	out, err := seal(t.Context(), ws, sealRequest{sealInput: sealInput{Paths: []string{"."}}})
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for _, f := range out.Files {
		got = append(got, f.Path)
	}
	if want := []string{"edited", "new"}; !slices.Equal(got, want) {
		t.Errorf("it recorded %q, want %q", got, want)
	}
}
