package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func contenders() []contender { return slices.Concat(editors(), memories(), trackers()) }

func belayServer(p project) *exec.Cmd { return p.belay("mcp") }

func npmServer(p project, name string, args ...string) *exec.Cmd {
	script := filepath.Join(p.bin, ".peers/node_modules/@modelcontextprotocol", name, "dist/index.js")
	return p.command("node", append([]string{script}, args...)...)
}

func contentOf(name string) func(project) (string, error) {
	return func(p project) (string, error) {
		data, err := os.ReadFile(filepath.Join(p.dir, name))
		return string(data), err
	}
}

// exported returns all of Belay's records.
func exported(p project) (string, error) {
	if err := succeed(p.belay("export", "jsonl", "all.jsonl")); err != nil {
		return "", err
	}
	defer os.Remove(filepath.Join(p.dir, "all.jsonl"))
	return contentOf("all.jsonl")(p)
}

// sharedFile has a line for each slot.
const sharedFile = "shared.txt"

func freeLine(slot int) string { return fmt.Sprintf("slot %d is free", slot) }

const (
	editJob         = "edit a line"
	belayEditor     = "belay, over MCP"
	referenceEditor = "server-filesystem"
)

// editors each replace a line of their own in one file.
func editors() []contender {
	filesystemServer := func(p project) *exec.Cmd { return npmServer(p, "server-filesystem", p.dir) }
	all := []contender{
		{tool: belayEditor, isBelay: true, server: belayServer, act: editOverMCP},
		{tool: referenceEditor, server: filesystemServer, act: editWithFilesystemServer},
		{tool: "belay change apply", isBelay: true, act: editWithCommand},
		{tool: "git apply", act: editWithGit},
	}

	for i := range all {
		all[i].job = editJob
		all[i].prepare = writeFreeLines
		all[i].held = contentOf(sharedFile)
	}
	return all
}

func writeFreeLines(p project, slots int) error {
	var lines strings.Builder
	for slot := range slots {
		lines.WriteString(freeLine(slot) + "\n")
	}
	return p.write(sharedFile, lines.String())
}

func slotChange(slot int) changeInput {
	return changeInput{Files: []file{{Path: sharedFile, Edits: []edit{{Old: freeLine(slot), New: mark(slot)}}}}}
}

func editOverMCP(w writer, slot int) error { return w.call("change_apply", slotChange(slot)) }

func editWithFilesystemServer(w writer, slot int) error {
	return w.call("edit_file", map[string]any{
		"path":  filepath.Join(w.dir, sharedFile),
		"edits": []map[string]string{{"oldText": freeLine(slot), "newText": mark(slot)}},
	})
}

func editWithCommand(w writer, slot int) error {
	data, err := json.Marshal(slotChange(slot))
	if err != nil {
		return err
	}
	return succeed(withInput(w.belay("change", "apply", "--input=-"), string(data)))
}

func editWithGit(w writer, slot int) error {
	const format = "--- a/%s\n+++ b/%[1]s\n@@ -%[2]d +%[2]d @@\n-%s\n+%s\n"
	patch := fmt.Sprintf(format, sharedFile, slot+1, freeLine(slot), mark(slot))
	return succeed(withInput(w.command("git", "apply", "--unidiff-zero"), patch))
}

// convert writes the project's seeded records in a peer's format.
func convert[T any](p project, name string, as func(line) T) error {
	data, err := os.ReadFile(p.seedFile())
	if err != nil {
		return err
	}

	var converted strings.Builder
	for text := range bytes.Lines(data) {
		var record line
		if err := json.Unmarshal(text, &record); err != nil {
			return err
		}
		if err := json.NewEncoder(&converted).Encode(as(record)); err != nil {
			return err
		}
	}
	return p.write(name, converted.String())
}

// memoryFile is where server-memory keeps its entities.
const memoryFile = "memory.jsonl"

// entity is server-memory's note.
type entity struct {
	Type         string   `json:"type,omitempty"`
	Name         string   `json:"name"`
	Kind         string   `json:"entityType"`
	Observations []string `json:"observations"`
}

// memories keep notes and search them.
func memories() []contender {
	return []contender{
		{
			job:     "keep a note",
			tool:    "belay, over MCP",
			isBelay: true,
			server:  belayServer,
			act:     rememberOverMCP,
			held:    exported,
		},
		{
			job:     "keep a note",
			tool:    "server-memory",
			prepare: writeEntities,
			server:  memoryServer,
			act:     createEntity,
			held:    contentOf(memoryFile),
		},
		{
			job:     "search",
			tool:    "belay, over MCP",
			isBelay: true,
			server:  belayServer,
			act:     searchWith("search"),
		},
		{
			job:     "search",
			tool:    "server-memory",
			prepare: writeEntities,
			server:  memoryServer,
			act:     searchWith("search_nodes"),
		},
	}
}

func writeEntities(p project, _ int) error {
	return convert(p, memoryFile, func(l line) entity {
		return entity{Type: "entity", Name: l.Title, Kind: l.Kind, Observations: []string{l.Body}}
	})
}

func memoryServer(p project) *exec.Cmd {
	return npmServer(p.withEnv("MEMORY_FILE_PATH="+filepath.Join(p.dir, memoryFile)), "server-memory")
}

func rememberOverMCP(w writer, slot int) error {
	return w.call("remember", map[string]string{"title": mark(slot) + " " + w.text(8), "body": w.text(60)})
}

func createEntity(w writer, slot int) error {
	note := entity{Name: mark(slot) + " " + w.text(8), Kind: "fact", Observations: []string{w.text(60)}}
	return w.call("create_entities", map[string][]entity{"entities": {note}})
}

// searchWith asks for a rare word. That is kind to server-memory, which looks for the query as it stands and returns
// every match.
func searchWith(tool string) func(writer, int) error {
	return func(w writer, slot int) error {
		return w.call(tool, map[string]string{"query": word(5000 + slot)})
	}
}

// trackers add tasks.
func trackers() []contender {
	all := []contender{{job: "add a task", tool: "belay task add", isBelay: true, act: addTask, held: exported}}
	if _, err := exec.LookPath("bd"); err != nil {
		fmt.Println("\nbd is not on PATH, so it is left out.")
		return all
	}

	beads := contender{job: "add a task", tool: "bd create", prepare: importIssues, act: createIssue, held: listIssues}
	return append(all, beads)
}

func addTask(w writer, slot int) error {
	return succeed(w.belay("task", "add", mark(slot)+" "+w.text(6), "--body", w.text(60)))
}

// bd runs Beads without its daemon, since nothing may outlive the run.
func (p project) bd(args ...string) *exec.Cmd {
	return p.withEnv("BEADS_NO_DAEMON=1").command("bd", args...)
}

func importIssues(p project, _ int) error {
	type issue struct {
		ID          string `json:"id"`
		Title       string `json:"title"`
		Description string `json:"description"`
		Status      string `json:"status"`
		Type        string `json:"issue_type"`
	}
	err := convert(p, "issues.jsonl", func(l line) issue {
		return issue{ID: strings.ToLower(l.Ref), Title: l.Title, Description: l.Body, Status: "open", Type: "task"}
	})
	if err != nil {
		return err
	}
	return succeed(p.bd("init", "--quiet", "--prefix=r"), p.bd("import", "-i", "issues.jsonl"))
}

func createIssue(w writer, slot int) error {
	return succeed(w.bd("create", mark(slot)+" "+w.text(6), "--description", w.text(60)))
}

func listIssues(p project) (string, error) {
	listed, err := measure(p.bd("list", "--json", "--limit=0"))
	return listed.said, err
}
