package inventory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxSettingsSize = 16 * schema.MaxText

// scanner gathers what the harnesses' settings name. Of a command it keeps only the program, and of an address only
// the host, since the rest may hold a credential.
type scanner struct {
	console *workspace.Console
	root    string // of the worktree
	entries []entry
	isRead  map[string]bool // several harnesses share some files
}

// scanSettings returns the MCP servers, skills and hooks in the worktree's settings, and perhaps in the user's own.
func scanSettings(console *workspace.Console, repo git.Repo, withUser bool) []entry {
	s := scanner{console: console, root: repo.Root, entries: []entry{}, isRead: map[string]bool{}}

	home, err := os.UserHomeDir()
	hasHome := err == nil
	for _, h := range harness.All() {
		s.scanHarness(h.In(repo.Root))
		if withUser && hasHome {
			s.scanHarness(h.User(home))
		}
	}

	// Harnesses also read these places, in which init installs nothing.
	for _, dir := range []string{".codex", ".gemini", ".opencode", ".cursor", ".github", ".belay"} {
		s.scanSkills(repo.Path(dir + "/skills"))
	}
	for _, pattern := range []string{".github/hooks/*.json", ".opencode/plugins/*.[jt]s"} {
		names, _ := fs.Glob(os.DirFS(repo.Root), pattern) // the pattern is sound
		for _, name := range names {
			s.scanFile(repo.Path(name))
		}
	}

	slices.SortStableFunc(s.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.Of, a.Of), cmp.Compare(a.Name, b.Name))
	})
	return s.entries
}

func (s *scanner) scanHarness(files harness.Files) {
	s.scanFile(files.Server)
	s.scanFile(files.Server + "c") // .jsonc in place of .json
	s.scanFile(files.Hooks)
	s.scanFile(files.SharedHooks)
	s.scanSkills(files.Skills)
}

// settingsFile has the tables of servers and hooks under each name that some harness gives them.
type settingsFile struct {
	Usual    map[string]serverEntry `json:"mcpServers"`
	Snake    map[string]serverEntry `json:"mcp_servers"`
	Opencode map[string]serverEntry `json:"mcp"`
	VSCode   map[string]serverEntry `json:"servers"`
	Hooks    map[string][]hookEntry `json:"hooks"`
}

func (s *scanner) scanFile(name string) {
	data := s.read(name)
	if len(bytes.TrimSpace(data)) == 0 {
		return
	}

	ext := filepath.Ext(name)
	if ext == ".js" || ext == ".ts" {
		s.add(entry{Of: hook, Name: "plugin " + filepath.Base(name)}, name)
		return
	}

	var file settingsFile
	if err := settings.Decode(name, data, &file); err != nil {
		s.warnLeftOut(name, err) // what was decoded before the fault still counts
	}
	for _, servers := range []map[string]serverEntry{file.Usual, file.Snake, file.Opencode, file.VSCode} {
		for called, setting := range servers {
			s.add(entry{Of: server, Name: called, Command: setting.programOrHost()}, name)
		}
	}
	for _, event := range slices.Sorted(maps.Keys(file.Hooks)) {
		for _, group := range file.Hooks[event] {
			for _, setting := range group.Hooks {
				s.addHook(event, setting, name)
			}
			s.addHook(event, group, name)
		}
	}
}

func (s *scanner) addHook(event string, setting hookEntry, file string) {
	program := setting.program()
	if program == "" {
		return
	}

	name := event + " " + filepath.Base(strings.Trim(program, `"'`))
	s.add(entry{Of: hook, Name: name, Command: program}, file)
}

func (s *scanner) scanSkills(dir string) {
	folders, _ := os.ReadDir(dir) // there may be none
	for _, folder := range folders {
		file := filepath.Join(dir, folder.Name(), "SKILL.md")
		data := s.read(file)
		if data == nil {
			continue
		}

		front, _, err := schema.SplitFrontMatter(data)
		if err != nil {
			s.console.Warn("%s: %v", s.shown(file), err) // its folder still names it
		}
		name, _ := front.Get("name")
		about, _ := front.Get("description")
		s.add(entry{Of: skill, Name: cmp.Or(schema.TextOf(name), folder.Name()), About: schema.TextOf(about)}, file)
	}
}

// add notes that a file names an entry.
func (s *scanner) add(e entry, file string) {
	e.Name = text.Clip(text.Line(secret.Redact(e.Name)), 200)
	e.About = text.Clip(secret.Redact(e.About), 1000)
	e.Command = text.Clip(secret.Redact(e.Command), 200)
	if e.Name == "" {
		return
	}

	path := s.shown(file)
	i := slices.IndexFunc(s.entries, e.isSameAs)
	if i < 0 {
		e.Paths = []string{path}
		s.entries = append(s.entries, e)
		return
	}
	if !slices.Contains(s.entries[i].Paths, path) {
		s.entries[i].Paths = append(s.entries[i].Paths, path)
	}
}

// read returns nil for a file that is not there, is too large, or was read already.
func (s *scanner) read(name string) []byte {
	if s.isRead[name] || !filepath.IsAbs(name) { // a harness has no name for a file that it lacks
		return nil
	}
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsSize {
		return nil
	}
	s.isRead[name] = true

	data, err := os.ReadFile(name)
	if err != nil {
		s.warnLeftOut(name, err)
		return nil
	}
	return text.Decode(data)
}

func (s *scanner) warnLeftOut(file string, err error) {
	s.console.Warn("%s was left out: %v", s.shown(file), err)
}

// shown names a file from the worktree's root, if it is inside.
func (s *scanner) shown(file string) string {
	rel, err := filepath.Rel(s.root, file)
	if err != nil || !fsx.Inside(s.root, file) {
		return file
	}
	return filepath.ToSlash(rel)
}

type serverEntry struct {
	Command json.RawMessage `json:"command"` // a program, or a list of it and its arguments
	URL     string          `json:"url"`
	HTTPURL string          `json:"httpUrl"`
}

func (s serverEntry) programOrHost() string {
	if program := s.program(); program != "" {
		return program
	}

	address, err := url.Parse(cmp.Or(s.URL, s.HTTPURL))
	if err != nil || address.Host == "" {
		return ""
	}
	return address.Scheme + "://" + address.Host
}

func (s serverEntry) program() string {
	var program string
	if err := json.Unmarshal(s.Command, &program); err == nil {
		return program
	}

	var words []string
	if err := json.Unmarshal(s.Command, &words); err != nil {
		return ""
	}
	return cmp.Or(words...)
}

// hookEntry is a hook, or a group of them.
type hookEntry struct {
	Command string      `json:"command"`
	Bash    string      `json:"bash"`
	Hooks   []hookEntry `json:"hooks"`
}

// program returns the first word that does not set a variable.
func (h hookEntry) program() string {
	for word := range strings.FieldsSeq(h.Command + h.Bash) {
		if !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}
