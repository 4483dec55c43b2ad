package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

type pluginInput struct {
	Path string `json:"path" is:"required line" doc:"The folder to write"`
}

const (
	pitch          = "Shared memory, tasks with leases, and protection for the edits of agents that share a repository."
	pluginManifest = `{
  "name": "belay",
  "version": %q,
  "description": %q,
  "author": {"name": "Belay"},
  "license": "Apache-2.0"%s
}
`
	claudeMarket = `{
  "name": "belay",
  "owner": {"name": "Belay"},
  "description": %[1]q,
  "plugins": [{"name": "belay", "source": "./claude", "description": %[1]q}]
}
`
	codexMarket = `{
  "name": "belay",
  "plugins": [{"name": "belay", "source": {"source": "local", "path": "./codex"}, "description": %q}]
}
`
	codexParts = `,
  "skills": "./skills/",
  "mcpServers": "./.mcp.json",
  "hooks": "./hooks/hooks.json"`
)

// writePlugins bundles the same server entry, hooks and skills that init installs.
func writePlugins(ctx context.Context, ws *workspace.Workspace, in pluginInput, version string) (report, error) {
	p, top := &plan{c: action.Shim(ctx, ws)}, fsx.Absolute(ws.Origin.Dir, in.Path)
	put := func(name, format string, args ...any) {
		p.edit(filepath.Join(top, name), func(f *file) ([]byte, error) {
			if f.old != nil && !strings.HasPrefix(string(f.old), "{\n  \"name\": \"belay\",") {
				return nil, errors.New("is not Belay's; name a folder of its own")
			}
			return fmt.Appendf(nil, format, args...), nil
		})
	}
	put(".claude-plugin/marketplace.json", claudeMarket, pitch)
	put(".agents/plugins/marketplace.json", codexMarket, pitch)
	for _, bundle := range []struct{ harness, parts string }{{"claude", ""}, {"codex", codexParts}} {
		h, dir := harness.Find(bundle.harness), filepath.Join(top, bundle.harness)
		put(fmt.Sprintf("%s/.%[1]s-plugin/plugin.json", h.Name), pluginManifest, strings.TrimPrefix(version, "v"), pitch, bundle.parts)
		p.add(filepath.Join(dir, ".mcp.json"), h.Server(".mcp.json"))
		p.add(filepath.Join(dir, "hooks", "hooks.json"), h.Hooks()...)
		for _, s := range skills() {
			p.add(s.file(filepath.Join(dir, "skills")))
		}
		for _, s := range skills() {
			p.add(s.command(filepath.Join(dir, "commands")))
		}
	}
	p.then("For Claude Code: `claude plugin marketplace add %q`, then `claude plugin install belay@belay`.", top)
	p.then("For Codex: `codex plugin marketplace add %q`, then `codex plugin add belay@belay`, and approve its hooks.", top)
	p.then("In each repository, run `belay init --harness none`.")
	out, err := p.report("plugin")
	if err != nil || ws.DryRun {
		return out, err
	}
	return out, p.write()
}
