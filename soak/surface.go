//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An agent over hooks edits files by itself, and uses the command line for the rest.
const cli, mcp, hooks = "CLI", "MCP", "hooks"

var surfaces = []string{cli, mcp, hooks}

type input struct {
	ID     string `json:"id,omitempty"`
	Title  string `json:"title,omitempty"`
	Body   string `json:"body,omitempty"`
	Path   string `json:"path,omitempty"`
	Budget int    `json:"budget,omitempty"`
	Files  []file `json:"files,omitempty"`
}

type file struct {
	Path    string        `json:"path"`
	Content string        `json:"content,omitempty"`
	Base    string        `json:"base,omitempty"`
	Edits   []replacement `json:"edits,omitempty"`
}

type replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
}

type reply struct {
	OK    bool
	Error failure
	Data  struct {
		ID, Content, SHA256 string
		StateDigest         string `json:"state_digest"`
		Items               []struct{ ID string }
		Checks              []struct {
			Name, Detail string
			OK           bool
		}
	}
}

type failure struct{ Code, Message string }

func (f failure) Error() string { return f.Code + ": " + f.Message }

// These stand for a reply that never came.
const killed, garbled, unchecked = "killed", "garbled", "unchecked"

func failed(code string, said any) reply { return reply{Error: failure{code, fmt.Sprint(said)}} }

// answer takes Belay at its word: an error means that nothing was written, unless it says otherwise.
func (r reply) answer() answer {
	switch {
	case r.OK:
		return landed
	case r.Error.Code == killed, r.Error.Code == "outcome_unknown":
		return unknown
	default:
		return refused
	}
}

func decode(data []byte) (r reply) {
	if err := json.Unmarshal(data, &r); err != nil {
		return failed(garbled, fmt.Sprintf("%v: %s", err, data))
	}
	return r
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // plain structs always encode
	return data
}

func replyOf(cmd *exec.Cmd) reply {
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState != nil && !cmd.ProcessState.Exited() {
		return failed(killed, err)
	}
	return decode(out)
}

// Steps at which a process can be told to die. A kill by the clock seldom hits them.
var steps = []string{"journal", "staged", "logged:change.apply", "commit:change.apply", "committed", "sync", "close", "built", "pushed", "pulled", "resent"}

// belay returns a process of the binary that users get, or now and then one that kills itself.
func (a *agent) belay(files []file, args ...string) *exec.Cmd {
	cmd := a.Clone.command(filepath.Join(a.Bin, "belay-failpoints"), args...)
	if a.Surface == hooks {
		cmd.Env = append(cmd.Env, "CLAUDE_CODE_SESSION_ID="+a.Name)
	}
	cmd.Env = append(cmd.Env, "BELAY_AGENT="+a.Name)
	switch n := a.random.IntN(100); {
	case a.Unlocked:
		cmd.Env = append(cmd.Env, "BELAY_FAIL_AT=lock")
	case n < 10:
		cmd.Env = append(cmd.Env, "BELAY_KILL_AT="+steps[a.random.IntN(len(steps))])
	case n < 15 && len(files) > 0:
		cmd.Env = append(cmd.Env, "BELAY_KILL_AT=rename:"+files[a.random.IntN(len(files))].Path)
	default:
		cmd.Path = filepath.Join(a.Bin, "belay")
	}
	return cmd
}

func (a *agent) call(action string, in input) reply {
	if a.Surface == mcp {
		return a.callTool(action, in)
	}
	cmd := a.belay(in.Files, append(strings.Split(action, "."), "--json", "--input", "-")...)
	cmd.Stdin = bytes.NewReader(encode(in))
	return replyOf(cmd)
}

type server = sdk.ClientSession

func (a *agent) callTool(action string, in input) reply {
	ctx := context.Background()
	if a.server == nil {
		var err error
		client := sdk.NewClient(&sdk.Implementation{Name: "soak", Version: "1"}, nil)
		if a.server, err = client.Connect(ctx, &sdk.CommandTransport{Command: a.belay(nil, "mcp", "--tools=all")}, nil); err != nil {
			return failed(killed, err) // as it recovered another's change
		}
	}
	result, err := a.server.CallTool(ctx, &sdk.CallToolParams{Name: strings.ReplaceAll(action, ".", "_"), Arguments: struct {
		input
		Agent string `json:"agent"`
	}{in, a.Name}})
	if err != nil {
		if ended, ok := errors.AsType[*exec.ExitError](a.hangUp()); ok && !ended.Exited() {
			return failed(killed, err)
		}
		return failed(garbled, err)
	}
	if block, ok := result.Content[0].(*sdk.TextContent); ok {
		return decode([]byte(block.Text))
	}
	return failed(garbled, result)
}

func (a *agent) hangUp() (err error) {
	if a.server != nil {
		err, a.server = a.server.Close(), nil
	}
	return err
}

// editNatively reads a file and writes all of it back, as Claude Code's tools
// do. It goes on only while each hook has really checked its step.
func (a *agent) editNatively(e event) {
	a.report(e)
	path := filepath.Join(a.Clone.Dir, e.Files[0])
	var text []byte
	r := a.useTool("Read", toolInput{Path: path}, e.Mark, func() (err error) {
		text, err = os.ReadFile(path)
		return err
	})
	if e.Answer = refused; r.OK {
		in := toolInput{Path: path, Content: a.insert(string(text), e.Mark)}
		r = a.useTool("Write", in, e.Mark, func() error {
			temp := filepath.Join(filepath.Dir(a.Clone.Dir), a.Name+".tmp")
			err := os.WriteFile(temp, []byte(in.Content), 0o644)
			if err == nil {
				err = os.Rename(temp, path)
			}
			if err == nil {
				e.Answer = landed
			}
			return err
		})
	}
	e.Code, e.Said = r.Error.Code, r.Error.Message
	a.report(e)
}

type toolInput struct {
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Command string `json:"command,omitempty"`
}

func (a *agent) useTool(tool string, in toolInput, id string, use func() error) reply {
	if r := a.hook("PreToolUse", tool, in, id); !r.OK {
		return r
	}
	if err := use(); err != nil {
		return failed("disk_full", err)
	}
	return a.hook("PostToolUse", tool, in, id)
}

func (a *agent) hook(moment, tool string, in toolInput, id string) reply {
	cmd := a.belay(nil, "hook", "claude")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q,"tool_name":%q,"tool_use_id":%q,"tool_input":%s}`,
		moment, a.Name, a.Clone.Dir, tool, id+tool, encode(in)))
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	var said struct {
		HookSpecificOutput struct{ PermissionDecisionReason, AdditionalContext string }
	}
	if cmd.ProcessState != nil && !cmd.ProcessState.Exited() {
		return failed(killed, err)
	} else if err == nil && len(out) == 0 {
		return failed(unchecked, "the hook gave up")
	} else if err := cmp.Or(err, json.Unmarshal(out, &said)); err != nil {
		return failed(garbled, fmt.Sprintf("%v: %s %s", err, out, &complaint))
	}
	switch answer := said.HookSpecificOutput; {
	case answer.PermissionDecisionReason != "":
		return failed("denied", answer.PermissionDecisionReason)
	case strings.Contains(answer.AdditionalContext, unchecked), strings.Contains(answer.AdditionalContext, "could not keep a copy"):
		return failed(unchecked, answer.AdditionalContext)
	}
	return reply{OK: true}
}
