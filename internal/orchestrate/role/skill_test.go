package role

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/store"
)

const tidySkill = "---\nname: Tidy\ndescription: Keeps order\nmetadata:\n  paths: docs, notes\n---\nTidy up.\n"

func TestReadSkill(t *testing.T) {
	s, err := readSkill(fstest.MapFS{
		"skill.md":    {Data: []byte(strings.ReplaceAll(tidySkill, "\n", "\r\n")), Mode: 0o755},
		"bin/run":     {Data: []byte("true\n"), Mode: 0o755},
		".git/config": {},
		"skill.md~":   {},
	})
	if err != nil {
		t.Fatal(err)
	}

	wantFiles := []File{{Path: "SKILL.md", Text: tidySkill}, {Path: "bin/run", Text: "true\n", Executable: true}}
	if s.Name != "tidy" || s.Body != "Tidy up." || !slices.Equal(s.Files, wantFiles) {
		t.Errorf("got %+v", s)
	}
	if !s.Allow("docs/a.md") || !s.Allow("notes/b.md") || s.Allow("main.go") {
		t.Errorf("its bounds are %q", s.Paths)
	}
}

func TestASkillIsTakenWhole(t *testing.T) {
	folder := fstest.MapFS{
		SkillFile:       {Data: []byte(tidySkill)},
		"sample.pdf":    {Data: []byte("%PDF-1.4\r\n\xff\xfe\x00\r")},
		"plain.pdf":     {Data: []byte("%PDF-1.4\r\nxref\r\n")},
		"references.md": {Data: []byte(strings.Repeat("A line of it.\n", 80_000))},
	}
	s, err := readSkill(folder)
	if err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	wstest.Update(t, wstest.New(t), func(tx *store.Tx) error {
		if _, err := saveSkill(workspace.NewConsole(workspace.Unwatched{}), tx, s, "ann", ""); err != nil {
			return err
		}
		all, err := Skills(tx)
		if err != nil {
			return err
		}
		return all["tidy"].Unpack(dir)
	})

	for name, want := range folder {
		got, err := os.ReadFile(filepath.Join(dir, "tidy", name))
		if err != nil || !slices.Equal(got, want.Data) {
			t.Errorf("%s has changed on its way: %v", name, err)
		}
	}
}

func TestFaultySkills(t *testing.T) {
	good := File{Path: SkillFile, Text: tidySkill}
	edited := func(from, to string) []File {
		return []File{{Path: SkillFile, Text: strings.Replace(tidySkill, from, to, 1)}}
	}

	for _, tt := range []struct {
		files []File
		want  string
	}{
		{nil, "it has no SKILL.md"},
		{[]File{good, {Path: "../x"}}, "no path of its own"},
		{[]File{good, good}, "no path of its own"},
		{[]File{good, {Path: "x", Text: "\x00"}}, "is not text"},
		{[]File{good, {Path: "x", Text: strings.Repeat("a", maxSkill)}}, "larger than the limit"},
		{edited("Tidy up.", strings.Repeat("a", maxFile)), "larger than the limit"},
		{edited("Tidy", "a/b"), "small letters and digits"},
		{edited("description", "about"), "holds up to 1024"},
		{edited("Tidy up.", ""), "says nothing"},
		{edited("paths: docs, notes", "evidence: a("), "metadata.evidence"},
	} {
		_, err := parseSkill(tt.files)
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("the error is %v, want one with %q", err, tt.want)
		}
	}
}

func TestVersionsOfASkill(t *testing.T) {
	ws := wstest.New(t)
	first, err := skillOfText(tidySkill)
	if err != nil {
		t.Fatal(err)
	}
	second, err := skillOfText(tidySkill + "More.\n")
	if err != nil {
		t.Fatal(err)
	}

	for i, step := range []struct {
		save        Skill
		wantInForce int // 0 for none
	}{{first, 1}, {first, 1}, {second, 2}, {Skill{Name: "tidy"}, 0}, {first, 4}} {
		wstest.Update(t, ws, func(tx *store.Tx) error {
			if _, err := saveSkill(workspace.NewConsole(workspace.Unwatched{}), tx, step.save, "ann", ""); err != nil {
				return err
			}

			all, err := Skills(tx)
			if got := all["tidy"].Version; got != step.wantInForce {
				t.Errorf("after step %d, version %d is in force, want %d", i, got, step.wantInForce)
			}
			return err
		})
	}
}

func FuzzParseSkill(f *testing.F) {
	f.Add(tidySkill, "bin/run")
	f.Add(tidySkill, "../run")
	f.Add("---\nname: [\n---\n", "a")
	f.Fuzz(func(t *testing.T, source, other string) {
		s, err := parseSkill([]File{{Path: SkillFile, Text: source}, {Path: other}})
		if err != nil {
			return
		}
		for _, file := range s.Files {
			if !IsName(s.Name) || !filepath.IsLocal(file.Path) {
				t.Errorf("%q of the skill %q would be unpacked outside its folder", file.Path, s.Name)
			}
		}
	})
}

func TestASkillThatAnEarlierReleaseCannotUseGetsAWarning(t *testing.T) {
	tests := []struct{ name, content, want string }{
		{name: "small text", content: "A line.\n"},
		{name: "large", content: strings.Repeat("A line.\n", maxFile/8), want: "goes without the skill tidy"},
		{name: "binary", content: "\x00\xff", want: "not text (extra)"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s, err := readSkill(fstest.MapFS{SkillFile: {Data: []byte(tidySkill)}, "extra": {Data: []byte(tt.content)}})
			if err != nil {
				t.Fatal(err)
			}

			ws := wstest.New(t)
			wstest.Update(t, ws, func(tx *store.Tx) error {
				_, err := saveSkill(ws.Console, tx, s, "ann", "")
				return err
			})
			got := strings.Join(ws.Warnings(), "\n")
			if !strings.Contains(got, tt.want) || tt.want == "" && got != "" {
				t.Errorf("it warns %q, want %q", got, tt.want)
			}
		})
	}
}
