package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

type pluginInput struct {
	Path string `json:"path" is:"required line" doc:"The folder to write"`
}

const description = "Shared memory, tasks with leases, and protection for the edits of agents that share a repository."

// The formats of the manifests.
const (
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

// ownManifestStart is how each of the manifests above begins.
const ownManifestStart = "{\n  \"name\": \"belay\","

// writePlugins bundles the same server entry, hooks and skills that init installs.
func writePlugins(ws *workspace.Workspace, folder, version string) (report, error) {
	top := fsx.Absolute(ws.Origin.Dir, folder)
	version = strings.TrimPrefix(version, "v")

	p := newPlan(ws)
	p.addManifest(filepath.Join(top, ".claude-plugin/marketplace.json"), fmt.Sprintf(claudeMarket, description))
	p.addManifest(filepath.Join(top, ".agents/plugins/marketplace.json"), fmt.Sprintf(codexMarket, description))
	p.addPlugin(top, harness.Find("claude"), fmt.Sprintf(pluginManifest, version, description, ""))
	p.addPlugin(top, harness.Find("codex"), fmt.Sprintf(pluginManifest, version, description, codexParts))

	p.advise("For Claude Code: `claude plugin marketplace add %q`, then `claude plugin install belay@belay`.", top)
	p.advise("For Codex: `codex plugin marketplace add %q`, then `codex plugin add belay@belay`, "+
		"and approve its hooks.", top)
	p.advise("In each repository, run `belay init --harness none`.")
	return p.apply("plugin", ws.DryRun)
}

func (p *plan) addPlugin(top string, h *harness.Harness, manifest string) {
	dir := filepath.Join(top, h.Name)
	p.addManifest(filepath.Join(dir, "."+h.Name+"-plugin", "plugin.json"), manifest)
	p.add(filepath.Join(dir, ".mcp.json"), h.Server(".mcp.json"))
	p.add(filepath.Join(dir, "hooks", "hooks.json"), h.Hooks()...)

	for _, s := range skills() {
		p.add(s.asSkill(filepath.Join(dir, "skills")))
	}
	for _, s := range skills() {
		p.add(s.asCommand(filepath.Join(dir, "commands")))
	}
}

// addManifest replaces only a manifest that Belay wrote.
func (p *plan) addManifest(name, content string) {
	p.edit(name, func(f *file) ([]byte, error) {
		if f.old != nil && !strings.HasPrefix(string(f.old), ownManifestStart) {
			return nil, errors.New("is not Belay's; name a folder of its own")
		}
		return []byte(content), nil
	})
}
