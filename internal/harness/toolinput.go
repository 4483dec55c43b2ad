package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// toolInput has the fields of every harness's tools.
type toolInput struct {
	foreignInput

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
	OldText      string      `json:"oldText"`
	NewText      string      `json:"newText"`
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

// toolResponse has what Belay uses of a tool's result.
type toolResponse struct {
	Error *struct{} `json:"error"`
	Job   string    `json:"backgroundTaskId"`
	File  struct {
		Lines int `json:"numLines"`
	} `json:"file"`
}

// parseTool works out what a call of a tool does.
func parseTool(p *payload, rawInput json.RawMessage) Tool {
	in := decodeToolInput(rawInput)
	t := Tool{
		Kind:   kindOf(p.Tool),
		Name:   p.Tool,
		Call:   cmp.Or(p.Call, p.Extra.Call),
		Path:   in.path(),
		Failed: p.Response.Error != nil || strings.HasSuffix(p.eventName(), "Failure"),
	}
	switch t.Kind {
	case Write, Edit:
		t.Kind = in.kindOfEditing()
	case Other:
		t.Kind = foreignKind(p.Tool, in)
	}

	switch t.Kind {
	case Read:
		t.From, t.To = in.lines(p.Response)
	case Write:
		t.Text = *in.content()
	case Edit:
		t.Edits = in.replacements()
	case Move:
		t.Path = in.Source
		t.Target = in.Destination
	case Patch:
		t.Path = ""
		t.Text = in.patch()
		if in.path() != "" && in.Mode != "patch" { // the tool may go by either
			t.Edits = in.replacements()
		}
	case Shell:
		t.Path = cmp.Or(in.Workdir, in.DirPath, in.Directory)
		t.Text = in.Command
		t.Job = in.job(p.Response)
		t.IsPowerShell = strings.EqualFold(p.Tool, "powershell")
	}

	if t.Call == "" {
		t.Call = t.madeUpID()
	}
	return t
}

// decodeToolInput takes what it can. An input that is only a string is a patch.
func decodeToolInput(raw json.RawMessage) toolInput {
	var in toolInput
	if bytes.HasPrefix(raw, []byte(`"`)) {
		_ = json.Unmarshal(raw, &in.Patch)
		return in
	}

	_ = json.Unmarshal(raw, &in) // a field of another shape is passed over, and a call may have no input
	return in
}

// kindOfEditing tells from its input what an editing tool does, since one name may stand for any of these.
func (in toolInput) kindOfEditing() Kind {
	switch {
	case in.Command == "view":
		return Read
	case in.Patch != "", in.path() == "" && in.patch() != "":
		return Patch
	case in.content() != nil:
		return Write
	default:
		return Edit
	}
}

func (in toolInput) path() string {
	return cmp.Or(in.FilePath, in.FilePathAlt, in.Path, in.NotebookPath, in.RelativePath, in.PathInProject)
}

func (in toolInput) content() *string { return cmp.Or(in.Content, in.Contents, in.FileText) }

func (in toolInput) patch() string { return cmp.Or(in.PatchText, in.Patch, in.Input, in.Command) }

// lines returns the first and the last line that a tool has read.
func (in toolInput) lines(response toolResponse) (from, to int) {
	const usualCount = 2000 // how much of a file a tool shows unless it is told

	from = max(cmp.Or(in.Offset, in.StartLine, in.StartLineAlt, in.Range[0]), 1)
	rangeEnd := max(in.Range[1], 0) // it is -1 for the file's end
	count := cmp.Or(response.File.Lines, in.Limit, usualCount)
	return from, cmp.Or(in.EndLine, in.EndLineAlt, rangeEnd, from+count-1)
}

func (in toolInput) replacements() []Replacement {
	edits := slices.Concat(in.Edits, in.Replacements)
	if len(edits) == 0 {
		edits = []toolInput{in}
	}

	var all []Replacement
	for _, edit := range edits {
		all = append(all, Replacement{
			Path: cmp.Or(edit.path(), in.path()),
			Old:  cmp.Or(edit.OldString, edit.OldStringAlt, edit.OldStr, edit.OldText),
			New:  cmp.Or(edit.NewString, edit.NewStringAlt, edit.NewStr, edit.NewText, edit.added()),
			All:  edit.All || edit.AllAlt || edit.Multiple,
		})
	}
	return all
}

// added returns the text of an edit that names none to replace.
func (in toolInput) added() string {
	if content := in.content(); content != nil {
		return *content
	}
	return cmp.Or(in.NewSource, in.Code)
}

// job returns a command's Tool.Job.
func (in toolInput) job(response toolResponse) string {
	if response.Job == "" && in.isBackground() {
		return AnyJob
	}
	return response.Job
}

func (in toolInput) isBackground() bool {
	return in.InBackground || in.IsBackground || in.IsBackgroundAlt || in.Background || in.Detach || in.Mode == "async"
}
