//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An agent over hooks edits files by itself, and uses the command line for the rest.
const (
	cli   = "CLI"
	mcp   = "MCP"
	hooks = "hooks"
)

var surfaces = []string{cli, mcp, hooks}

// input has the fields of all the actions that agents call.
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

// Steps at which a process can be told to die. A kill by the clock seldom hits them.
var steps = []string{
	"journal", "staged", "logged:change.apply", "commit:change.apply", "committed",
	"sync", "close", "built", "pushed", "pulled", "resent",
}

// belay returns a process of the binary that users get, or now and then one that kills itself.
func (a *agent) belay(files []file, args ...string) *exec.Cmd {
	cmd := a.Clone.command(filepath.Join(a.Bin, "belay-failpoints"), args...)
	if a.Surface == hooks {
		cmd.Env = append(cmd.Env, "CLAUDE_CODE_SESSION_ID="+a.Name)
	}
	cmd.Env = append(cmd.Env, "BELAY_AGENT="+a.Name)

	n := a.random.IntN(100)
	switch {
	case a.Unlocked:
		cmd.Env = append(cmd.Env, "BELAY_FAIL_AT=lock")
	case n < 10:
		cmd.Env = append(cmd.Env, "BELAY_KILL_AT="+a.pick(steps))
	case n < 15 && len(files) > 0:
		cmd.Env = append(cmd.Env, "BELAY_KILL_AT=rename:"+files[a.random.IntN(len(files))].Path)
	default:
		cmd.Path = filepath.Join(a.Bin, "belay")
	}
	return cmd
}

// call runs an action over the agent's surface.
func (a *agent) call(action string, in input) reply {
	if a.Surface == mcp {
		return a.callTool(action, in)
	}
	cmd := a.belay(in.Files, append(strings.Split(action, "."), "--json", "--input", "-")...)
	cmd.Stdin = bytes.NewReader(encode(in))
	return replyOf(cmd)
}

// callTool runs an action over MCP.
func (a *agent) callTool(action string, in input) reply {
	ctx := context.Background()
	if err := a.connect(ctx); err != nil {
		return failed(killed, err) // as it recovered another's change
	}

	arguments := struct {
		input
		Agent string `json:"agent"`
	}{in, a.Name}
	tool := strings.ReplaceAll(action, ".", "_")
	result, err := a.server.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		ended, hasEnded := errors.AsType[*exec.ExitError](a.disconnect())
		if hasEnded && !ended.Exited() {
			return failed(killed, err)
		}
		return failed(garbled, err)
	}

	block, isText := result.Content[0].(*sdk.TextContent)
	if !isText {
		return failed(garbled, result)
	}
	return decode([]byte(block.Text))
}

// connect starts the agent's MCP server, unless it has one.
func (a *agent) connect(ctx context.Context) (err error) {
	if a.server != nil {
		return nil
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "soak", Version: "1"}, nil)
	a.server, err = client.Connect(ctx, &sdk.CommandTransport{Command: a.belay(nil, "mcp", "--tools=all")}, nil)
	return err
}

// disconnect ends the agent's MCP server, and returns how that process ended.
func (a *agent) disconnect() error {
	if a.server == nil {
		return nil
	}
	err := a.server.Close()
	a.server = nil
	return err
}
