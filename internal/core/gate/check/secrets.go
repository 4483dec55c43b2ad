package check

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/secret"
)

// noSecrets looks only at added lines. A finding names the line and never quotes it.
func noSecrets(_ context.Context, e *evaluation) error {
	for _, s := range e.written(e.check.Paths...) {
		for _, run := range e.snapshot.addedRuns(s) {
			// A key is known by its header, which the file may have had already.
			if bytes.Contains(run.lineBefore(), []byte("-----BEGIN")) {
				run = run.withLineBefore()
			}

			for _, found := range secret.Find(string(run.text())) {
				e.reportLine(s.Path, run.firstLine+found.Line-1, "adds what looks like a credential (%s)", found.Kind)
			}
		}
	}
	return nil
}

func noEnvFiles(_ context.Context, e *evaluation) error {
	for _, s := range e.written(e.check.Paths...) {
		if isEnvFile(s.Path) {
			e.report(s.Path, "is a .env file, which holds credentials; write .env.example instead")
		}
	}
	return nil
}

// isEnvFile is true of .env and .env.prod, and false of .env.example.
func isEnvFile(file string) bool {
	name := fsx.Fold(path.Base(file))
	if name != ".env" && !strings.HasPrefix(name, ".env.") {
		return false
	}
	return !slices.ContainsFunc(strings.Split(name, "."), marksExample)
}

func marksExample(word string) bool {
	switch word {
	case "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema":
		return true
	default:
		return false
	}
}
