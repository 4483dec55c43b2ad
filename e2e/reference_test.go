package e2e

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/surface/web"
)

func TestTheReferenceIsTheCode(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var b strings.Builder
	b.WriteString("# Reference\n\n`make generate` writes this page from the code: the [commands](#commands-session), " +
		"[tools](#mcp-tools), [settings](#settings) and [errors](#errors).\n" +
		"[Commands](commands.md) explains input and replies, and the fields that many share: " +
		"`project`, `dry_run` and `offset`.\n")
	listActions(&b)
	listOtherCommands(&b, p)
	listTools(&b, p)
	listSettings(&b)
	listErrors(&b, t)
	checkGenerated(t, "../docs/reference.md", b.String())
}

func listActions(w io.Writer) {
	for _, category := range []action.Category{
		action.Session, action.Tasks, action.Team, action.Files, action.Memory, action.Setup,
	} {
		fmt.Fprintf(w, "\n## Commands: %s\n", category)
		for _, a := range app.New().Actions {
			if a.Category == category {
				usage := strings.Join(a.Command(), " ") + " " + strings.ToUpper(strings.Join(a.Args, " "))
				fmt.Fprintf(w, "\n### %s\n\n%s\n", strings.TrimSpace(usage), a.Description())
				listFields(w, a.Input(), false)
			}
		}
	}
}

// listOtherCommands asks the binary, since no catalogue holds them.
func listOtherCommands(w io.Writer, p project) {
	output := func(args ...string) string {
		out, err := p.command(args...).Output()
		check(p.t, err)
		return string(out)
	}

	fmt.Fprint(w, "\n## Commands that are no actions\n")
	actions := app.New().Actions
	for line := range strings.Lines(output("__complete", "")) {
		name, _, isCommand := strings.Cut(line, "\t")
		isAction := slices.ContainsFunc(actions, func(a *action.Action) bool { return a.Command()[0] == name })
		if isCommand && name != "help" && !isAction {
			help, _, _ := strings.Cut(output(name, "--help"), "Every command takes")
			fmt.Fprintf(w, "\n### %s\n\n```text\n%s\n```\n", name, strings.TrimSpace(help))
		}
	}
}

// listTools gives what a client is offered.
func listTools(w io.Writer, p project) {
	fmt.Fprint(w, "\n## MCP tools\n\n"+
		"A tool takes the fields of the command of its name, which has spaces in place of `_`. "+
		"[MCP](mcp.md#tools) explains `do`, `describe` and the lists.\n\n| List | Tools |\n|---|---|\n")
	row := func(list string, tools []*sdk.Tool) {
		var names []string
		for _, tool := range tools {
			names = append(names, "`"+tool.Name+"`")
		}
		fmt.Fprintf(w, "| %s | %s |\n", list, strings.Join(names, ", "))
	}

	row("The default, `--tools core`", p.serve().tools())

	for _, tier := range []action.Tier{action.Standard, action.Admin} {
		row(fmt.Sprintf("`--tools %s`", tier), p.serve("--tools", string(tier)).tools())
	}
}

func listSettings(w io.Writer) {
	fmt.Fprint(w, "\n## Settings\n")

	for _, file := range []struct {
		name string
		of   schema.Type
	}{
		{config.Path, schema.For[config.Config]()},
		{"~/.config/belay/config.toml", schema.For[config.User]()},
		{".belay/recipes/NAME.toml", schema.For[mission.Recipe]()},
		{".belay/teams/NAME.toml", schema.For[role.Team]()},
	} {
		fmt.Fprintf(w, "\n### The file `%s`\n", file.name)
		listFields(w, file.of, true)
	}
}

// listErrors reads the source, so that no code can be left off a list.
func listErrors(w io.Writer, t *testing.T) {
	const file = "../internal/platform/fault/fault.go"
	source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments)
	check(t, err)
	fmt.Fprint(w, "\n## Errors\n\n| Code | Exit | HTTP | Means |\n|---|---|---|---|\n")

	for node := range ast.Preorder(source) {
		if spec, ok := node.(*ast.ValueSpec); ok && fmt.Sprint(spec.Type) == "Code" {
			code := fault.Code(strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`))
			meaning := strings.TrimSpace(spec.Comment.Text())
			if meaning == "" {
				t.Errorf("the code %s needs a comment on its line that says what it means", code)
			}
			fmt.Fprintf(w, "| `%s` | %d | %d | %s |\n", code, code.Exit(), web.Status(code), meaning)
		}
	}
}

func listFields(w io.Writer, of schema.Type, deep bool) {
	head := "\n| Field | Type | Means |\n|---|---|---|\n"
	walk("", of, func(path string, f schema.Field) {
		if !deep && (strings.Contains(path, ".") || slices.Contains([]string{"project", "dry_run", "offset"}, path)) {
			return
		}
		kind := cmp.Or(strings.Join(cmp.Or(f.Elem, &f.Type).Choices, ", "), kindOf(f))
		if f.Required {
			kind += "; required"
		} else if f.Default != "" && f.Default != "{}" {
			kind += "; `" + f.Default + "`"
		}
		doc := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace(f.Doc)
		fmt.Fprintf(w, "%s| `%s` | %s | %s |\n", head, path, kind, doc)
		head = ""
	})
}
