package patch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/platform/git"
)

func apply(file, text string) (string, error) {
	files, err := patch.Parse(text)
	if err != nil {
		return "", err
	}
	patched, _, errs := patch.Apply(context.Background(), []byte(file), files[0].Hunks)
	return string(patched), errors.Join(errs...)
}

const (
	unified = "--- a/f\n+++ b/f\n"
	codex   = "*** Begin Patch\n*** Update File: f\n"
	end     = "*** End Patch\n"
	twice   = "func a() {\n\treturn\n}\nfunc b() {\n\treturn\n}\n"
)

var hunkCases = map[string]struct{ file, patch, want, refusal string }{
	"wrong numbers and counts": {
		file:  "a\nb\nc\n",
		patch: unified + "@@ -40,9 +40,2 @@\n a\n-b\n+B\n c\n",
		want:  "a\nB\nc\n",
	},
	"counts that are too small": {
		file:  "a\nb\nc\n",
		patch: unified + "@@ -1,1 +1,1 @@\n a\n-b\n+B\n+B2\n",
		want:  "a\nB\nB2\nc\n",
	},
	"no numbers": {file: "a\nb\n", patch: unified + "@@ ... @@\n-b\n+B\n", want: "a\nB\n"},
	"hunks out of order": {
		file:  "a\nb\nc\n",
		patch: unified + "@@\n-c\n+C\n@@\n-a\n+A\n",
		want:  "A\nb\nC\n",
	},
	"in prose and a fence": {
		file:  "a\n",
		patch: "Here:\n```diff\n" + unified + "@@ -1 +1 @@\n-a\n+A\n```\n- It is upper case now.\n",
		want:  "A\n",
	},
	"as format-patch mails it": {
		file:  "a\n",
		patch: "Subject: x\n---\n f | 2 +-\n\ndiff --git a/f b/f\n" + unified + "@@ -1 +1 @@\n-a\n+A\n-- \n2.39.5\n\n",
		want:  "A\n",
	},
	"context that lost its space": {
		file:  "a\n\nb\n",
		patch: unified + "@@ -1,3 +1,3 @@\n a\n\n-b\n+B\n\n\n",
		want:  "a\n\nB\n",
	},
	"a patch saved with CRLF": {
		file:  "a\nb\n",
		patch: strings.ReplaceAll(unified+"@@ -2 +2 @@\n-b\n+B\n", "\n", "\r\n"),
		want:  "a\nB\n",
	},
	"LF on CRLF, a BOM, and 0x99": {
		file:  "\ufeffa\r\nb\r\n\x99\r\n",
		patch: unified + "@@ -1,2 +1,3 @@\n-a\n+A\n+A2\n b\n",
		want:  "\ufeffA\r\nA2\r\nb\r\n\x99\r\n",
	},
	"a removed line like a header": {
		file:  "-- x\nb\nc\n",
		patch: unified + "@@ -1 +1 @@\n--- x\n+++ y\n@@ -3 +3 @@\n-c\n+C\n",
		want:  "++ y\nb\nC\n",
	},
	"an unended file stays so": {file: "a\nb", patch: unified + "@@\n b\n+c\n", want: "a\nb\nc"},
	"a number tells twins apart": {
		file:  twice,
		patch: unified + "@@ -5 +5 @@\n-\treturn\n+\tgo\n",
		want:  "func a() {\n\treturn\n}\nfunc b() {\n\tgo\n}\n",
	},
	"a wrong number does not": {
		file:    twice,
		patch:   unified + "@@ -4 +4 @@\n-\treturn\n+\tgo\n",
		refusal: "lines 2, 5",
	},
	"a stray line drops nothing": {
		file:    "a\nb\nc\n",
		patch:   unified + "@@ -1,3 +1,3 @@\n-a\n+A\nb\n-c\n+C\n",
		refusal: `line 6: "b" is in a hunk`,
	},
	"a fence that lost its space": {
		file:    "T\n```sh\nold\n```\n",
		patch:   unified + "@@ ... @@\n-T\n+U\n```sh\n-old\n+new\n```\n",
		refusal: "line 6",
	},
	"the same, inside a fence": {
		file:    "T\n```\nold\n",
		patch:   "```diff\n" + unified + "@@ ... @@\n-T\n+U\n```\n-old\n+new\n```\n",
		refusal: "line 7",
	},
	"last lines that lost their +":  {patch: "--- /dev/null\n+++ b/f\n@@ -0,0 +1,3 @@\n+a\nb\nc\n", refusal: "line 5"},
	"an empty line that lost its +": {patch: "--- /dev/null\n+++ b/f\n@@ -0,0 +1,3 @@\n+a\n\n+c\n", want: "a\n\nc\n"},
	"a section beats a number": {
		file:  twice,
		patch: unified + "@@ -2 +2 @@ func b() {\n-\treturn\n+\tgo\n",
		want:  "func a() {\n\treturn\n}\nfunc b() {\n\tgo\n}\n",
	},
	"a section alone": {
		file:  twice,
		patch: unified + "@@ func b() {\n-\treturn\n+\tgo\n",
		want:  "func a() {\n\treturn\n}\nfunc b() {\n\tgo\n}\n",
	},
	"spaces after the hunk": {file: "a\n", patch: unified + "@@ -1 +1 @@\n-a\n+A\n   \n", want: "A\n"},
	"missing context":       {file: "alpha\nb\n", patch: unified + "@@\n alpha\n-x\n+y\n", refusal: "line 1"},
	"no header":             {file: "a\n", patch: "@@ -1 +1 @@\n-a\n+A\n", refusal: "name its file"},
	"binary": {
		patch:   "diff --git a/f b/f\nindex 1..2 100644\nGIT binary patch\nliteral 1\n",
		refusal: "content_base64",
	},
	"a symlink":   {patch: "diff --git a/f b/f\nnew file mode 120000\n", refusal: "symlinks"},
	"prose alone": {patch: "Change a to A.", refusal: "changes no file"},

	"an anchor tells twins apart": {
		file:  twice,
		patch: codex + "@@ func a() {\n-\treturn\n+\tgo\n" + end,
		want:  "func a() {\n\tgo\n}\nfunc b() {\n\treturn\n}\n",
	},
	"nested anchors": {
		file:  "A\nf\nx\nB\nf\nx\n",
		patch: codex + "@@ B\n@@ f\n-x\n+y\n" + end,
		want:  "A\nf\nx\nB\nf\ny\n",
	},
	"an insertion at an anchor": {file: "a\nb\n", patch: codex + "@@ a\n+x\n" + end, want: "a\nx\nb\n"},
	"twins without an anchor":   {file: twice, patch: codex + "@@\n-\treturn\n+\tgo\n" + end, refusal: "lines 2, 5"},
	"the end tells twins apart": {file: "x\nx\n", patch: codex + "-x\n+y\n*** End of File\n" + end, want: "x\ny\n"},
	"a missing anchor":          {file: twice, patch: codex + "@@ func c()\n-\treturn\n" + end, refusal: "func c()"},
	"in a here-document": {
		file:  "a\n",
		patch: "apply_patch <<'EOF'\n" + codex + "@@\n-a\n+A\n" + end + "EOF\n",
		want:  "A\n",
	},
	"an ending outside the hunk":   {file: "a\nb", patch: codex + "@@\n-a\n+A\n b\n" + end, want: "A\nb"},
	"cut short":                    {file: "a\n", patch: codex + "@@\n-a\n", refusal: "cut short"},
	"a stray line in a Codex hunk": {file: "a\nb\n", patch: codex + "@@\n-a\nb\n+c\n" + end, refusal: "line 5"},
}

func TestHunks(t *testing.T) {
	for name, c := range hunkCases {
		got, err := apply(c.file, c.patch)
		if got != c.want || (err == nil) != (c.refusal == "") ||
			err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestNames(t *testing.T) {
	const hunk = "@@ -1 +1 @@\n-a\n+b\n"
	for text, want := range map[string]string{
		"--- f\t2026-01-01\n+++ f\t2026-01-02\n" + hunk:                                 "f>f",
		"--- a/a/f\n+++ b/a/f\n" + hunk:                                                 "a/f>a/f",
		"--- a/f\n+++ a/f\n" + hunk:                                                     "a/f>a/f",
		"--- old/src/f\n+++ new/src/f\n" + hunk:                                         "src/f>src/f",
		"--- f.orig\n+++ f\n" + hunk:                                                    "f>f",
		"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n":                                   ">f",
		"--- old/f\t2026-01-01 10:00\n+++ new/f\t1970-01-01 00:00\n@@ -1 +0,0 @@\n-a\n": "f>",
		"--- f\t2026-01-01\n+++ f_new\t2026-01-02\n" + hunk:                             "f>f",
		"--- a/f\n+++ /dev/null\n":                                                      "f>",
		"diff --git a/x y b/x y\nold mode 100644\nnew mode 100755\n":                    "x y>x y 100755",
		"diff --git a/e b/e\nnew file mode 100644\nindex 0000000..e69de29\n":            ">e 100644",
		"diff --git a/f b/long\nsimilarity index 100%\nrename from f\nrename to long\n": "f>long",
		"diff --git \"a/\\303\\251\" \"b/\\303\\251\"\ndeleted file mode 100644\n":      "é>",
		unified + hunk + "--- a/g\n+++ b/g\n" + hunk:                                    "f>f, g>g",
	} {
		files, err := patch.Parse(text)
		var got []string
		for _, f := range files {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s>%s %s", f.From, f.To, f.Mode)))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

// Whatever git says the difference is, applying it gives the new file. Where the
// lines are all distinct, that also holds with the numbers garbled.
func TestGitsDiffsApply(t *testing.T) {
	dir := t.TempDir()
	numbers := regexp.MustCompile(`(?m)^@@ .*? @@`)
	rapid.Check(t, func(t *rapid.T) {
		distinct := rapid.Bool().Draw(t, "distinct")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		var before, after string
		for i := range rapid.IntRange(1, 40).Draw(t, "lines") {
			line := rapid.SampledFrom([]string{"", "a", " a", "-- b", "++ c", "@@", "\\"}).Draw(t, "line") + ending
			if distinct {
				line = fmt.Sprint(i, line)
			}
			switch rapid.IntRange(0, 9).Draw(t, "fate") {
			case 8:
				before += line
			case 9:
				after += line
			default:
				before, after = before+line, after+line
			}
		}
		for name, text := range map[string]*string{"before": &before, "after": &after} {
			if len(*text)%4 == 0 {
				*text = strings.TrimSuffix(*text, ending)
			}
			if err := os.WriteFile(filepath.Join(dir, name), []byte(*text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if before == after {
			return
		}
		out, _ := git.Run(
			t.Context(),
			dir,
			"-c",
			"core.autocrlf=false",
			"diff",
			"--no-index",
			"--no-color",
			"--no-ext-diff",
			"before",
			"after",
		) // it exits 1
		diff := string(out)
		if distinct {
			diff = numbers.ReplaceAllString(diff, "@@ -77,5 +3,9 @@")
		}
		if got, err := apply(before, diff); got != after {
			t.Fatalf("%s\ngave %q, %v; want %q", diff, got, err, after)
		}
	})
}

func fuzz(f *testing.F, isCodex bool) {
	for _, c := range hunkCases {
		if strings.Contains(c.patch, codex) == isCodex {
			f.Add(c.file, c.patch)
		}
	}
	f.Fuzz(func(t *testing.T, file, text string) {
		files, _ := patch.Parse(text) // a refusal has no files
		for _, p := range files {
			if p.From == "" && p.To == "" {
				t.Fatal("a file has no name")
			}
			patched, _, errs := patch.Apply(t.Context(), []byte(file), p.Hunks)
			for _, h := range p.Hunks {
				for _, line := range h.Lines {
					if len(errs) == 0 && line.Op == '+' &&
						!strings.Contains(string(patched), strings.TrimRight(line.Text, "\r")) {
						t.Fatalf("%q lacks the added line %q", patched, line.Text)
					}
				}
			}
		}
	})
}

func FuzzUnified(f *testing.F) { fuzz(f, false) }

func FuzzCodex(f *testing.F) { fuzz(f, true) }
