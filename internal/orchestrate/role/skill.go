package role

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

// File is one of a skill's.
type File struct {
	Path       string `json:"path" is:"required line"`
	Text       string `json:"text"`
	Base64     string `json:"base64,omitempty"` // in place of Text, for a file that is not UTF-8 text
	Executable bool   `json:"executable,omitempty"`
}

func (f File) content() ([]byte, error) {
	if f.Base64 == "" {
		return []byte(f.Text), nil
	}
	return base64.StdEncoding.DecodeString(f.Base64)
}

// size may count two bytes too many.
func (f File) size() int { return len(f.Text) + base64.StdEncoding.DecodedLen(len(f.Base64)) }

// Skill is one version of a skill. That of a shipped one is 0.
type Skill struct {
	Name        string `json:"name"`
	Version     int    `json:"version"`
	Digest      string `json:"digest"`
	Description string `json:"description"`
	Approver    string `json:"approver,omitempty"`
	Bounds
	Body  string `json:"-"`
	Files []File `json:"-"`
}

// Bounds is what a skill's metadata says of its use.
type Bounds struct {
	Evidence string   `json:"evidence,omitempty"` // a pattern for the words and calls of an agent that follows it
	Paths    []string `json:"paths,omitempty"`    // all that such an agent changes; "none" for nothing
}

// Allow reports whether an agent stays within the bounds by changing a file.
func (b Bounds) Allow(file string) bool {
	return slices.ContainsFunc(b.Paths, func(p string) bool { return p != "none" && glob.Covers(p, file) })
}

func (s Skill) String() string {
	if s.Version == 0 {
		return s.Name + " (" + Shipped + ")"
	}
	return fmt.Sprintf("%s (version %d)", s.Name, s.Version)
}

// Print implements term.Printer.
func (s Skill) Print(p *term.Page) {
	if s.Version == 0 {
		p.Row(s.Name, Shipped, s.Description)
		return
	}

	description := cmp.Or(s.Description, "the project has no such skill of its own")
	p.Row(s.Name, "version "+strconv.Itoa(s.Version), description)
}

// Unpack puts the skill's own folder into another.
func (s Skill) Unpack(dir string) error {
	for _, f := range s.Files {
		name := filepath.Join(dir, s.Name, filepath.FromSlash(f.Path))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}

		content, err := f.content()
		if err != nil {
			return fmt.Errorf("%s of the skill %s: %w", f.Path, s.Name, err)
		}
		mode := os.FileMode(0o644)
		if f.Executable {
			mode = 0o755
		}
		if err := os.WriteFile(name, content, mode); err != nil {
			return err
		}
	}
	return nil
}
