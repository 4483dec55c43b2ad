package setup

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
)

// The exceptions that init adds to git's ignore rules. The rules nearest to a file win, but git does not look into an
// ignored folder.
const (
	fileExceptions = "# Belay's config and manifests are committed, whatever is ignored elsewhere.\n" +
		"!/.gitignore\n!/config.toml\n!/changes/\n!/changes/*.json\n"
	folderException = "!/.belay/\n"
)

// keepCommittable makes exceptions for the files of the project in a folder, if a rule that was meant for others, such
// as config.toml or .*, would keep them out of commits. A rule that names Belay is the user's choice.
func (p *plan) keepCommittable(ctx context.Context, project string) {
	configFile := path.Join(project, config.Path)
	folder := path.Dir(configFile)
	isCaught := func(name string) bool {
		rule := p.repo.IgnoreRule(ctx, name)
		return rule != "" && !strings.Contains(rule, "belay")
	}

	ignored := p.repo.Ignored(ctx, []string{configFile, path.Join(folder, "changes", "manifest.json")})
	if !slices.ContainsFunc(ignored, isCaught) {
		return
	}
	if project != "." && p.repo.IgnoreRule(ctx, project+"/") != "" { // nothing of that project is committed
		return
	}

	p.addIgnoreRules(folder, fileExceptions)
	if isCaught(folder + "/") {
		p.addIgnoreRules(project, folderException)
	}
}

func (p *plan) addIgnoreRules(folder, rules string) {
	name := path.Join(folder, ".gitignore")
	p.edit(p.repo.Path(name), func(f *file) ([]byte, error) {
		if bytes.HasSuffix(f.data, []byte(rules)) {
			return f.data, nil
		}
		p.advise("Commit %s, without which git would ignore files of Belay's.", name)

		if len(f.data) > 0 && !bytes.HasSuffix(f.data, []byte("\n")) {
			return slices.Concat(f.data, []byte("\n"+rules)), nil
		}
		return slices.Concat(f.data, []byte(rules)), nil
	})
}
