package role

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

// File is one of a skill's.
type File struct {
	Path       string `json:"path" is:"required line"`
	Text       string `json:"text"`
	Executable bool   `json:"executable,omitempty"`
}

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

// skillOf checks a skill's files, and reads its front matter.
func skillOf(files []File) (s Skill, err error) {
	var (
		issues fault.Issues
		size   int
	)
	s.Files = slices.SortedFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	for i, f := range s.Files {
		switch size += len(f.Text); {
		case !fs.ValidPath(f.Path) || f.Path == "." || strings.Contains(f.Path, `\`) || i > 0 && f.Path == s.Files[i-1].Path:
			issues.Add(f.Path, "is no path of its own inside the skill's folder")
		case !utf8.ValidString(f.Text) || strings.Contains(f.Text, "\x00"):
			issues.Add(f.Path, "is not text, and a skill holds only text")
		case f.Path == SkillFile:
			s.describe(f.Text, &issues)
		}
	}
	if size > maxFile {
		issues.Add("", "its files are larger than the limit of %s", text.Size(maxFile))
	} else if s.Name == "" && len(issues) == 0 {
		issues.Add("", "it has no %s", SkillFile)
	}
	data, _ := json.Marshal(s.Files) // text always encodes
	if s.Digest = fsx.Sum(data)[:12]; len(issues) > 0 {
		return s, issues.As(fault.Invalid).WithHint("A %s starts with name and description between two lines of ---, and then says what to do.", SkillFile)
	}
	return s, nil
}

func (s *Skill) describe(source string, issues *fault.Issues) {
	front, body, err := schema.SplitFrontMatter([]byte(source))
	if err != nil {
		issues.Add(SkillFile, "%v", err)
		return
	}
	get := func(from schema.Object, name string) any {
		if i := slices.IndexFunc(from, func(m schema.Member) bool { return strings.EqualFold(m.Name, name) }); i >= 0 {
			return from[i].Value
		}
		return nil
	}
	metadata, _ := get(front, "metadata").(schema.Object)
	s.Name, s.Description = strings.ToLower(strings.TrimSpace(schema.TextOf(get(front, "name")))), text.Line(schema.TextOf(get(front, "description")))
	s.Body, s.Evidence = strings.TrimSpace(body), schema.TextOf(get(metadata, "evidence"))
	paths, isList := get(metadata, "paths").([]any)
	if !isList {
		paths = []any{get(metadata, "paths")}
	}
	for _, value := range paths {
		for given := range strings.FieldsSeq(strings.ReplaceAll(schema.TextOf(value), ", ", " ")) {
			pattern, err := glob.Clean(given)
			if s.Paths = append(s.Paths, pattern); err != nil {
				issues.Add("metadata.paths", "%v", err)
			}
		}
	}
	if _, err := regexp.Compile(s.Evidence); err != nil {
		issues.Add("metadata.evidence", "%v", err)
	}
	if !IsName(s.Name) {
		issues.Add("name", "is required, and "+NotAName)
	}
	if n := utf8.RuneCountInString(s.Description); n == 0 || n > 1024 {
		issues.Add("description", "is required, and holds up to 1024 characters")
	}
	if s.Body == "" {
		issues.Add(SkillFile, "says nothing after its front matter")
	}
}

// readFolder passes over what an editor or git has left there.
func readFolder(folder fs.FS) (files []File, err error) {
	size := 0
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if hidden := name != "." && (path.Base(name)[0] == '.' || strings.HasSuffix(name, "~")); hidden && entry.IsDir() {
			return fs.SkipDir
		} else if err != nil || hidden || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return cmp.Or(err, error(fault.New(fault.Invalid, "%s is not a plain file", name)))
		} else if size += int(info.Size()) + 100; size > 2*maxFile {
			return fault.New(fault.Invalid, "its files are larger than the limit of %s", text.Size(maxFile))
		}
		data, err := fs.ReadFile(folder, name)
		if strings.EqualFold(name, SkillFile) {
			name = SkillFile
		}
		files = append(files, File{name, asSaved(data), info.Mode()&0o100 != 0 && name != SkillFile})
		return err
	})
	return files, err
}

func asSaved(data []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text.Decode(data)))
}

// shippedSkills returns the skills that come with Belay. Callers do not change them.
var shippedSkills = sync.OnceValue(func() Library {
	all := Library{}
	folders, _ := shipped.ReadDir("shipped/skills") // it is embedded
	for _, folder := range folders {
		files, err := readFolder(within(shipped, "shipped/skills/"+folder.Name()))
		s, faults := skillOf(files)
		if err := cmp.Or(err, faults); err != nil {
			panic(fmt.Sprintf("the skill %s: %v", folder.Name(), err))
		}
		all[s.Name] = s
	}
	return all
})

// Unpack puts the skill's own folder into another.
func (s Skill) Unpack(dir string) (err error) {
	for _, f := range s.Files {
		mode := map[bool]os.FileMode{true: 0o755, false: 0o644}[f.Executable]
		name := filepath.Join(dir, s.Name, filepath.FromSlash(f.Path))
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(f.Text), mode))
	}
	return err
}

func (s Skill) String() string {
	if s.Version == 0 {
		return s.Name + " (" + Shipped + ")"
	}
	return fmt.Sprintf("%s (version %d)", s.Name, s.Version)
}
