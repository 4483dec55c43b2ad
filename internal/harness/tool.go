package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Kind is what a tool does.
type Kind int

// The kinds.
const (
	Other  Kind = iota
	Read        // lines of a file
	Write       // a whole file, as Text
	Edit        // parts of files
	Delete      // a file
	Patch       // Text is the patch
	Shell       // Text is the command
	Belay       // one of Belay's own MCP tools
	Unread      // the event was too large to tell, so it may do anything
)

// Tool is one call of a tool, whatever its harness calls it and its fields.
type Tool struct {
	Kind     Kind
	Name     string // the harness's
	Job      string // the harness's name for the command that runs on in the background, or AnyJob
	Call     string // tells it from the agent's other calls
	Path     string // as the model gave it; for a shell, its folder
	Text     string
	Edits    []Replacement
	From, To int // the lines that were read, from 1
	Failed   bool
}

// AnyJob stands for a background command whose harness gives it no name.
const AnyJob = "?"

// MayBe reports whether a call that began with an id may be this one. Where a
// harness gives no ids, another hook may have rewritten the command in between.
func (t Tool) MayBe(call string) bool {
	tool, _, isMadeUp := strings.Cut(t.Call, madeUp)
	return isMadeUp && strings.HasPrefix(call, tool+madeUp)
}

// madeUp parts a made-up id: the tool and its path, then the rest of its input.
const madeUp = "~"

// Replacement is one edit. Without Old, only what it adds is known.
type Replacement struct {
	Path, Old, New string
	All            bool
}

// toolInput has the fields of every harness's tools.
type toolInput struct {
	FilePath     string `json:"file_path"`
	FilePathAlt  string `json:"filePath"`
	Path         string `json:"path"`
	NotebookPath string `json:"notebook_path"`

	Content  *string `json:"content"`
	Contents *string `json:"contents"`
	FileText *string `json:"file_text"`

	OldString    string      `json:"old_string"`
	OldStringAlt string      `json:"oldString"`
	OldStr       string      `json:"old_str"`
	NewString    string      `json:"new_string"`
	NewStringAlt string      `json:"newString"`
	NewStr       string      `json:"new_str"`
	NewSource    string      `json:"new_source"`
	Code         string      `json:"code"`
	All          bool        `json:"replace_all"`
	AllAlt       bool        `json:"replaceAll"`
	Multiple     bool        `json:"allow_multiple"`
	Edits        []toolInput `json:"edits"`
	Replacements []toolInput `json:"replacements"`

	Command   string `json:"command"`
	PatchText string `json:"patchText"`
	Patch     string `json:"patch"`
	Input     string `json:"input"`
	Workdir   string `json:"workdir"`
	DirPath   string `json:"dir_path"`
	Directory string `json:"working_directory"`

	InBackground    bool   `json:"run_in_background"`
	IsBackground    bool   `json:"is_background"`
	IsBackgroundAlt bool   `json:"isBackground"`
	Background      bool   `json:"background"`
	Detach          bool   `json:"detach"`
	Mode            string `json:"mode"`

	Offset       int    `json:"offset"`
	Limit        int    `json:"limit"`
	StartLine    int    `json:"start_line"`
	StartLineAlt int    `json:"startLine"`
	EndLine      int    `json:"end_line"`
	EndLineAlt   int    `json:"endLine"`
	Range        [2]int `json:"view_range"`
}

type toolResponse struct {
	Error *struct{} `json:"error"`
	Job   string    `json:"backgroundTaskId"`
	File  struct {
		Lines int `json:"numLines"`
	} `json:"file"`
}

func (in toolInput) path() string {
	return cmp.Or(in.FilePath, in.FilePathAlt, in.Path, in.NotebookPath)
}

func (in toolInput) isBackground() bool {
	return in.InBackground || in.IsBackground || in.IsBackgroundAlt || in.Background || in.Detach || in.Mode == "async"
}

// usualLines is how much of a file a read tool shows unless it is told.
const usualLines = 2000

func toolOf(p payload, raw json.RawMessage) Tool {
	var in toolInput
	if _ = lenient(raw, &in); strings.HasPrefix(string(raw), `"`) { // a bare patch
		_ = json.Unmarshal(raw, &in.Patch)
	}
	t := Tool{Kind: kindOf(p.Tool), Name: p.Tool, Call: cmp.Or(p.Call, p.Extra.Call), Path: in.path(), Failed: p.Response.Error != nil}
	content, patch := cmp.Or(in.Content, in.Contents, in.FileText), cmp.Or(in.PatchText, in.Patch, in.Input, in.Command)
	writes := t.Kind == Write || t.Kind == Edit
	switch {
	case t.Kind == Read, writes && in.Command == "view":
		t.Kind, t.From = Read, max(cmp.Or(in.Offset, in.StartLine, in.StartLineAlt, in.Range[0]), 1)
		t.To = cmp.Or(in.EndLine, in.EndLineAlt, max(in.Range[1], 0), t.From-1+cmp.Or(p.Response.File.Lines, in.Limit, usualLines))
	case t.Kind == Shell:
		t.Path, t.Text = cmp.Or(in.Workdir, in.DirPath, in.Directory), in.Command
		if t.Job = p.Response.Job; t.Job == "" && in.isBackground() {
			t.Job = AnyJob
		}
	case writes && t.Path == "" && patch != "":
		t.Kind, t.Text = Patch, patch
	case writes && content != nil:
		t.Kind, t.Text = Write, *content
	case writes:
		t.Kind = Edit
		each := append(in.Edits, in.Replacements...) //nolint:gocritic // in is not used again
		if len(each) == 0 {
			each = []toolInput{in}
		}
		for _, e := range each {
			t.Edits = append(t.Edits, Replacement{
				cmp.Or(e.path(), t.Path), cmp.Or(e.OldString, e.OldStringAlt, e.OldStr),
				cmp.Or(e.NewString, e.NewStringAlt, e.NewStr, e.NewSource, e.Code), e.All || e.AllAlt || e.Multiple,
			})
		}
	}
	if t.Call == "" {
		t.Call = fsx.Sum(fmt.Append(nil, p.Tool, "\x00", t.Path))[:20] + madeUp + fsx.Sum(fmt.Append(nil, unstamped(t.Text), t.Edits))[:20]
	}
	return t
}

// unstamped takes out of a command the argument that the hook before it may have added.
func unstamped(command string) string {
	if !strings.Contains(command, sessionFlag) {
		return command
	}
	words := slices.DeleteFunc(strings.Split(command, " "), func(word string) bool { return strings.Contains(word, sessionFlag) })
	return strings.Join(words, " ")
}

const sessionFlag = "--session="

func kindOf(tool string) Kind {
	switch tool = strings.ToLower(tool); tool {
	case "read", "read_file", "view":
		return Read
	case "write", "write_file", "create", "create_file":
		return Write
	case "edit", "multiedit", "notebookedit", "replace", "strreplace", "str_replace_editor", "patch", "apply_patch",
		"replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file":
		return Edit
	case "delete":
		return Delete
	case "bash", "shell", "run_shell_command", "terminal", "run_in_terminal":
		return Shell
	}
	for _, prefix := range []string{"mcp__belay__", "mcp__plugin_belay_belay__", "mcp_belay_", "belay_", "belay-"} {
		if strings.HasPrefix(tool, prefix) {
			return Belay
		}
	}
	return Other
}
