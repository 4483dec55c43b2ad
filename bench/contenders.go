package main

import (
	"bytes"
	"encoding/json"
	"errors"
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
	return p.command("node", append([]string{filepath.Join(p.bin, ".peers/node_modules/@modelcontextprotocol", name, "dist/index.js")}, args...)...)
}

func contentOf(name string) func(project) (string, error) {
	return func(p project) (string, error) {
		data, err := os.ReadFile(filepath.Join(p.dir, name))
		return string(data), err
	}
}

func exported(p project) (string, error) {
	if err := succeed(p.belay("export", "jsonl", "all.jsonl")); err != nil {
		return "", err
	}
	defer os.Remove(filepath.Join(p.dir, "all.jsonl"))
	return contentOf("all.jsonl")(p)
}

// editors each replace a line of their own in one file.
func editors() []contender {
	const name = "shared.txt"
	free := func(slot int) string { return fmt.Sprintf("slot %d is free", slot) }
	input := func(slot int) changeInput {
		return changeInput{[]file{{Path: name, Edits: []edit{{free(slot), mark(slot)}}}}}
	}
	type replacement struct {
		Old string `json:"oldText"`
		New string `json:"newText"`
	}
	all := []contender{
		{tool: "belay, over MCP", server: belayServer, act: func(w writer, slot int) error { return w.call("change_apply", input(slot)) }},
		{tool: "server-filesystem", server: func(p project) *exec.Cmd { return npmServer(p, "server-filesystem", p.dir) }, act: func(w writer, slot int) error {
			return w.call("edit_file", struct {
				Path  string        `json:"path"`
				Edits []replacement `json:"edits"`
			}{filepath.Join(w.dir, name), []replacement{{free(slot), mark(slot)}}})
		}},
		{tool: "belay change apply", act: func(w writer, slot int) error {
			data, err := json.Marshal(input(slot))
			return errors.Join(err, succeed(fed(w.belay("change", "apply", "--input=-"), string(data))))
		}},
		{tool: "git apply", act: func(w writer, slot int) error {
			patch := fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -%[2]d +%[2]d @@\n-%s\n+%s\n", name, slot+1, free(slot), mark(slot))
			return succeed(fed(w.command("git", "apply", "--unidiff-zero"), patch))
		}},
	}
	for i := range all {
		all[i].job, all[i].held, all[i].prepare = "edit a line", contentOf(name), func(p project, slots int) error {
			var lines strings.Builder
			for slot := range slots {
				lines.WriteString(free(slot) + "\n")
			}
			return os.WriteFile(filepath.Join(p.dir, name), []byte(lines.String()), 0o666)
		}
	}
	return all
}

// convert writes the project's seeded records in a peer's format.
func convert[T any](p project, name string, as func(line) T) error {
	data, err := os.ReadFile(p.dir + ".jsonl")
	var converted bytes.Buffer
	for text := range bytes.Lines(data) {
		var l line
		err = errors.Join(err, json.Unmarshal(text, &l))
		err = errors.Join(err, json.NewEncoder(&converted).Encode(as(l)))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(p.dir, name), converted.Bytes(), 0o666))
}

func memories() []contender {
	const name = "memory.jsonl"
	type entity struct {
		Type         string   `json:"type,omitempty"`
		Name         string   `json:"name"`
		Kind         string   `json:"entityType"`
		Observations []string `json:"observations"`
	}
	fill := func(p project, _ int) error {
		return convert(p, name, func(l line) entity { return entity{"entity", l.Title, l.Kind, []string{l.Body}} })
	}
	server := func(p project) *exec.Cmd {
		p.env = append(p.env, "MEMORY_FILE_PATH="+filepath.Join(p.dir, name))
		return npmServer(p, "server-memory")
	}
	// server-memory looks for the query as it stands and returns every match, so a rare word is kind to it.
	query := func(slot int) map[string]string { return map[string]string{"query": word(5000 + slot)} }
	return []contender{
		{job: "keep a note", tool: "belay, over MCP", server: belayServer, held: exported, act: func(w writer, slot int) error {
			return w.call("remember", map[string]string{"title": mark(slot) + " " + w.text(8), "body": w.text(60)})
		}},
		{job: "keep a note", tool: "server-memory", prepare: fill, server: server, held: contentOf(name), act: func(w writer, slot int) error {
			return w.call("create_entities", map[string][]entity{"entities": {{Name: mark(slot) + " " + w.text(8), Kind: "fact", Observations: []string{w.text(60)}}}})
		}},
		{job: "search", tool: "belay, over MCP", server: belayServer, act: func(w writer, slot int) error { return w.call("search", query(slot)) }},
		{job: "search", tool: "server-memory", prepare: fill, server: server, act: func(w writer, slot int) error { return w.call("search_nodes", query(slot)) }},
	}
}

func trackers() []contender {
	all := []contender{{job: "add a task", tool: "belay task add", held: exported, act: func(w writer, slot int) error {
		return succeed(w.belay("task", "add", mark(slot)+" "+w.text(6), "--body", w.text(60)))
	}}}
	if _, err := exec.LookPath("bd"); err != nil {
		fmt.Println("\nbd is not on PATH, so it is left out.")
		return all
	}
	bd := func(p project, args ...string) *exec.Cmd {
		p.env = append(slices.Clip(p.env), "BEADS_NO_DAEMON=1") // nothing may outlive the run
		return p.command("bd", args...)
	}
	type issue struct {
		ID          string `json:"id"`
		Title       string `json:"title"`
		Description string `json:"description"`
		Status      string `json:"status"`
		Type        string `json:"issue_type"`
	}
	return append(all, contender{
		job: "add a task", tool: "bd create",
		prepare: func(p project, _ int) error {
			err := convert(p, "issues.jsonl", func(l line) issue { return issue{strings.ToLower(l.Ref), l.Title, l.Body, "open", "task"} })
			return errors.Join(err, succeed(bd(p, "init", "--quiet", "--prefix=r"), bd(p, "import", "-i", "issues.jsonl")))
		},
		act: func(w writer, slot int) error {
			return succeed(bd(w.project, "create", mark(slot)+" "+w.text(6), "--description", w.text(60)))
		},
		held: func(p project) (string, error) {
			listed, err := measure(bd(p, "list", "--json", "--limit=0"))
			return listed.said, err
		},
	})
}
