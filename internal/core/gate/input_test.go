package gate

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestApplyInput(t *testing.T) {
	files := func(files ...fileInput) applyInput { return applyInput{piece: piece{Files: files}} }
	cases := []struct {
		name string
		in   applyInput
		want string // the places of its faults
	}{
		{"a whole file", files(whole("a", "")), ""},
		{"only a mode", files(fileInput{Path: "a", Mode: "0755"}), ""},
		{"only a digest", applyInput{Digest: "abc"}, ""},
		{"nothing", applyInput{}, "files"},
		{"an id with files", applyInput{ID: "x", piece: piece{Files: []fileInput{whole("a", "")}}}, "id"},
		{"prose for a patch", applyInput{piece: piece{Patch: "Change a."}}, "patch"},
		{"no operation", files(fileInput{Path: "a"}), "files[0]"},
		{"two operations", files(fileInput{Path: "a", Content: new(""), Delete: true}), "files[0]"},
		{"a deleted file's mode", files(fileInput{Path: "a", Delete: true, Mode: "0755"}), "files[0].mode"},
		{"an edit of nothing", files(fileInput{Path: "a", Edits: []editInput{{New: "x"}}}), "files[0].edits[0].old"},
		{"faulty base64", files(fileInput{Path: "a", Base64: new("?")}), "files[0].content_base64"},
		{"one path twice", files(whole("a", ""), whole("a", "")), "files[1].path"},
	}
	for _, c := range cases {
		var issues fault.Issues
		c.in.Check(&issues)

		var places []string
		for _, issue := range issues {
			places = append(places, issue.Path)
		}
		if got := strings.Join(places, " "); got != c.want {
			t.Errorf("%s: got faults at %q, want %q", c.name, got, c.want)
		}
	}
}
