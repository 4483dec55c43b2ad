package inventory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

type discoverInput struct {
	User bool `json:"user" doc:"Also look in your own settings, outside the repository"`
	Save bool `json:"save" doc:"Register the project's, so that search finds them and other clones know them"`
}

// Check implements action.Checker.
func (in *discoverInput) Check(issues *fault.Issues) {
	if in.User && in.Save {
		issues.Add("save", "cannot be given with user: your own settings stay on this machine")
	}
}

func discover(c *action.Call, in discoverInput) (list action.List[entry], err error) {
	if in.User && c.Origin.IsServed() {
		return list, workspace.OutOfReach("user", "your home folder")
	}
	list.Items = append([]entry{}, found(c.Ctx, c.Workspace, in.User)...)
	if list.Total = len(list.Items); !in.Save {
		return list, nil
	}
	return list, c.Update(c.Ctx, func(tx *store.Tx) (err error) {
		for i := 0; i < len(list.Items) && err == nil; i++ {
			list.Items[i], err = save(tx, list.Items[i])
		}
		return err
	})
}

// search gathers what settings name. Of a command it keeps only the program, and of an address only the host, since the rest may hold a credential.
type search struct {
	c       *action.Call
	entries []entry
	read    map[string]bool
}

func found(ctx context.Context, ws *workspace.Workspace, user bool) []entry {
	s := search{c: action.Shim(ctx, ws), read: map[string]bool{"": true}}
	home, homeless := os.UserHomeDir()
	for _, h := range harness.All() {
		places := []harness.Files{h.In(ws.Repo.Root)}
		if user && homeless == nil {
			places = append(places, h.User(home))
		}
		for _, files := range places {
			for _, name := range []string{files.Server, files.Server + "c", files.Hooks, files.SharedHooks} {
				s.settings(name)
			}
			s.skills(files.Skills)
		}
	}
	for _, dir := range []string{".codex", ".gemini", ".opencode", ".cursor", ".github", ".belay"} {
		s.skills(ws.Repo.Path(dir + "/skills"))
	}
	for _, pattern := range []string{".github/hooks/*.json", ".opencode/plugins/*.[jt]s"} {
		names, _ := fs.Glob(os.DirFS(ws.Repo.Root), pattern) // the pattern is sound
		for _, name := range names {
			s.settings(ws.Repo.Path(name))
		}
	}
	slices.SortStableFunc(s.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(b.Of, a.Of), cmp.Compare(a.Name, b.Name)) })
	return s.entries
}

func (s *search) add(e entry, file string) {
	e.Name, e.About, e.Command = text.Clip(text.Line(secret.Redact(e.Name)), 200), text.Clip(secret.Redact(e.About), 1000), text.Clip(secret.Redact(e.Command), 200)
	i := slices.IndexFunc(s.entries, e.is)
	if e.Name == "" {
		return
	} else if i < 0 {
		i, s.entries = len(s.entries), append(s.entries, e)
	}
	if !slices.Contains(s.entries[i].Paths, s.shown(file)) {
		s.entries[i].Paths = append(s.entries[i].Paths, s.shown(file))
	}
}

func (s *search) shown(file string) string {
	if rel, err := filepath.Rel(s.c.Repo.Root, file); err == nil && fsx.Inside(s.c.Repo.Root, file) {
		return filepath.ToSlash(rel)
	}
	return file
}

// open returns nil for a file that is not there, or was read already.
func (s *search) open(name string) []byte {
	info, err := os.Stat(name)
	if s.read[name] || !filepath.IsAbs(name) || err != nil || !info.Mode().IsRegular() || info.Size() > 16*schema.MaxText {
		return nil
	}
	s.read[name] = true
	data, err := os.ReadFile(name)
	if err != nil {
		s.c.Warn("%s was left out: %v", s.shown(name), err)
	}
	return text.Decode(data)
}

type serverEntry struct {
	Command json.RawMessage `json:"command"`
	URL     string          `json:"url"`
	HTTPURL string          `json:"httpUrl"`
}

type hookEntry struct {
	Command string      `json:"command"`
	Bash    string      `json:"bash"`
	Hooks   []hookEntry `json:"hooks"`
}

func (s *search) settings(name string) {
	data := s.open(name)
	if ext := filepath.Ext(name); len(bytes.TrimSpace(data)) == 0 {
		return
	} else if ext == ".js" || ext == ".ts" {
		s.add(entry{Of: hook, Name: "plugin " + filepath.Base(name)}, name)
		return
	}
	var all struct {
		Usual    map[string]serverEntry `json:"mcpServers"`
		Snake    map[string]serverEntry `json:"mcp_servers"`
		Opencode map[string]serverEntry `json:"mcp"`
		VSCode   map[string]serverEntry `json:"servers"`
		Hooks    map[string][]hookEntry `json:"hooks"`
	}
	if err := settings.Decode(name, data, &all); err != nil {
		s.c.Warn("%s was left out: %v", s.shown(name), err)
	}
	for _, table := range []map[string]serverEntry{all.Usual, all.Snake, all.Opencode, all.VSCode} {
		for called, e := range table {
			s.add(entry{Of: server, Name: called, Command: e.program()}, name)
		}
	}
	for _, event := range slices.Sorted(maps.Keys(all.Hooks)) {
		for _, group := range all.Hooks[event] {
			for _, h := range append(group.Hooks, group) {
				words := slices.DeleteFunc(strings.Fields(h.Command+h.Bash), func(word string) bool { return strings.Contains(word, "=") })
				if len(words) > 0 {
					s.add(entry{Of: hook, Name: event + " " + filepath.Base(strings.Trim(words[0], `"'`)), Command: words[0]}, name)
				}
			}
		}
	}
}

func (e serverEntry) program() string {
	var (
		program string
		words   []string
	)
	if json.Unmarshal(e.Command, &program) != nil && json.Unmarshal(e.Command, &words) == nil {
		program = cmp.Or(words...)
	}
	if address, err := url.Parse(cmp.Or(e.URL, e.HTTPURL)); program == "" && err == nil && address.Host != "" {
		return address.Scheme + "://" + address.Host
	}
	return program
}

func (s *search) skills(dir string) {
	folders, _ := os.ReadDir(dir) // there may be none
	for _, folder := range folders {
		name := filepath.Join(dir, folder.Name(), "SKILL.md")
		data := s.open(name)
		if data == nil {
			continue
		}
		front, _, err := schema.SplitFrontMatter(data)
		if err != nil {
			s.c.Warn("%s: %v", s.shown(name), err)
		}
		called, _ := front.Get("name")
		about, _ := front.Get("description")
		s.add(entry{Of: skill, Name: cmp.Or(schema.TextOf(called), folder.Name()), About: schema.TextOf(about)}, name)
	}
}
