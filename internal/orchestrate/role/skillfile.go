package role

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxDescription = 1024     // characters
	maxSkill       = 16 << 20 // bytes in all its files; each version is in the log of every clone
)

// readSkill reads a skill's folder.
func readSkill(folder fs.FS) (Skill, error) {
	files, err := readFolder(folder)
	if err != nil {
		return Skill{}, err
	}
	return parseSkill(files)
}

// readFolder passes over what an editor or git has left there.
func readFolder(folder fs.FS) ([]File, error) {
	const perFile = 100 // bytes, so that empty files count too

	var files []File
	size := 0
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if isHidden(name) && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || isHidden(name) || entry.IsDir() {
			return err
		}

		info, err := entry.Info()
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fault.New(fault.Invalid, "%s is not a plain file", name)
		}

		size += int(info.Size()) + perFile
		if size > maxSkill {
			return fault.New(fault.Invalid, "its files are larger than the limit of %s", text.Size(maxSkill))
		}

		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		files = append(files, fileOf(name, data, info.Mode()))
		return nil
	})
	return files, err
}

func isHidden(name string) bool {
	return name != "." && (strings.HasPrefix(path.Base(name), ".") || strings.HasSuffix(name, "~"))
}

// fileOf keeps a file's bytes. Only SKILL.md and scripts get plain line ends, without which a script does not run.
func fileOf(name string, data []byte, mode fs.FileMode) File {
	if strings.EqualFold(name, SkillFile) {
		return File{Path: SkillFile, Text: normalText(data)}
	}

	f := File{Path: name, Text: string(data), Executable: mode&0o100 != 0}
	switch {
	case !isText(f.Text):
		f.Text = ""
		f.Base64 = base64.StdEncoding.EncodeToString(data)
	case strings.HasPrefix(strings.TrimPrefix(f.Text, text.BOM), "#!"):
		f.Text = normalText(data)
	}
	return f
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// parseSkill checks a skill's files, and reads its front matter.
func parseSkill(files []File) (Skill, error) {
	var s Skill
	s.Files = slices.SortedFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })

	var issues fault.Issues
	size := 0
	for i, f := range s.Files {
		size += f.size()
		isRepeated := i > 0 && f.Path == s.Files[i-1].Path

		switch {
		case !isInsideFolder(f.Path) || isRepeated:
			issues.Add(f.Path, "is no path of its own inside the skill's folder")
		case !isText(f.Text):
			issues.Add(f.Path, "is not text")
		case f.Path == SkillFile && len(f.Text) > maxFile:
			issues.Add(f.Path, "is larger than the limit of %s; move some of it to other files", text.Size(maxFile))
		case f.Path == SkillFile:
			s.readSkillFile(f.Text, &issues)
		}
	}

	if size > maxSkill {
		issues.Add("", "its files are larger than the limit of %s", text.Size(maxSkill))
	}
	if s.Name == "" && len(issues) == 0 {
		issues.Add("", "it has no %s", SkillFile)
	}
	if len(issues) > 0 {
		const hint = "A %s starts with name and description between two lines of ---, and then says what to do."
		return Skill{}, issues.As(fault.Invalid).WithHint(hint, SkillFile)
	}

	if err := checkEncodedSecrets(s.Files); err != nil {
		return Skill{}, err
	}

	data, _ := json.Marshal(s.Files) // text always encodes
	s.Digest = fsx.Sum(data)[:12]
	return s, nil
}

// checkEncodedSecrets looks into the files that the store's own scan cannot read, such as a script in UTF-16.
func checkEncodedSecrets(files []File) error {
	var issues fault.Issues
	for _, f := range files {
		if f.Base64 == "" {
			continue
		}
		data, err := f.content()
		if err != nil {
			return err
		}
		for _, found := range secret.Find(string(text.Decode(data))) {
			issues.Add(f.Path, "line %d looks like a credential (%s)", found.Line, found.Kind)
		}
	}

	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Secret).WithHint("Nothing was stored. Take it out of the skill's files.")
}

func isInsideFolder(name string) bool {
	return fs.ValidPath(name) && name != "." && !strings.Contains(name, `\`)
}

func (s *Skill) readSkillFile(source string, issues *fault.Issues) {
	front, body, err := schema.SplitFrontMatter([]byte(source))
	if err != nil {
		issues.Add(SkillFile, "%v", err)
		return
	}

	metadata, _ := member(front, "metadata").(schema.Object)
	s.Name = strings.ToLower(strings.TrimSpace(schema.TextOf(member(front, "name"))))
	s.Description = text.Line(schema.TextOf(member(front, "description")))
	s.Body = strings.TrimSpace(body)
	s.Evidence = schema.TextOf(member(metadata, "evidence"))
	s.Paths = readPaths(member(metadata, "paths"), issues)

	if _, err := regexp.Compile(s.Evidence); err != nil {
		issues.Add("metadata.evidence", "%v", err)
	}
	if !IsName(s.Name) {
		issues.Add("name", "is required, and "+NotAName)
	}
	if s.Description == "" || utf8.RuneCountInString(s.Description) > maxDescription {
		issues.Add("description", "is required, and holds up to %d characters", maxDescription)
	}
	if s.Body == "" {
		issues.Add(SkillFile, "says nothing after its front matter")
	}
}

// member returns the value of a name in any case, or nil.
func member(object schema.Object, name string) any {
	for _, m := range object {
		if strings.EqualFold(m.Name, name) {
			return m.Value
		}
	}
	return nil
}

// readPaths takes a list of patterns, or text with spaces or commas between them.
func readPaths(value any, issues *fault.Issues) []string {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}

	var patterns []string
	for _, v := range values {
		words := strings.Fields(strings.ReplaceAll(schema.TextOf(v), ", ", " "))
		for _, word := range words {
			pattern, err := glob.Clean(word)
			if err != nil {
				issues.Add("metadata.paths", "%v", err)
				continue
			}
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}
