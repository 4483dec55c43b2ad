package mission

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxScanned bounds a file that is searched for credentials.
const maxScanned = 16 * schema.MaxText

// scan files what it finds as tasks. It fails only if it could not look at everything.
func (a *attempt) scan(ctx context.Context) (string, error) {
	findings, err := a.findAll(ctx)
	if err != nil {
		return "", fmt.Errorf("the scan is not whole: %w", err)
	}

	detail := "the scan has " + text.Count(len(findings), "finding")
	if len(findings) > maxFiled {
		detail += fmt.Sprintf(", of which the first %d are filed", maxFiled)
	}

	// The proof is stored with the tasks, so that the scan never runs twice.
	return detail, a.update(ctx, func(tx *store.Tx) error {
		if err := a.fileTasks(tx, findings, "Found by the scan", "security"); err != nil {
			return err
		}
		a.phase.Answer = text.Clip(worker.Clean(strings.Join(findings, "\n")), maxAnswer)
		a.phase.setProof(Proof{Test: string(scan), Passed: true, Detail: detail})
		return a.saveEvidence(tx)
	})
}

// findAll returns the credentials in the files, the flaws of the dependencies, and what the project's scanner finds.
func (a *attempt) findAll(ctx context.Context) ([]string, error) {
	audit, err := gate.AuditDeps(a.held, a.repo, a.ws.Config, "", nil)
	if err != nil {
		return nil, err
	}
	findings, err := findCredentials(a.held, a.repo)
	if err != nil {
		return nil, err
	}
	byScanner, err := a.runScanner(ctx)
	if err != nil {
		return nil, err
	}
	if err := audit.Doubts(); err != nil {
		return nil, err
	}

	for _, f := range audit.Findings {
		findings = append(findings, f.File+": "+f.String())
	}
	return append(findings, byScanner...), nil
}

func findCredentials(ctx context.Context, repo git.Repo) ([]string, error) {
	files, err := repo.Files(ctx, ".")
	if err != nil {
		return nil, err
	}

	var findings []string
	for _, file := range files {
		info, err := os.Lstat(repo.Path(file))
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxScanned {
			continue
		}

		data, err := os.ReadFile(repo.Path(file))
		if err != nil {
			return nil, err
		}
		for _, found := range secret.Find(string(data)) {
			finding := fmt.Sprintf("%s:%d holds what looks like a credential (%s)", file, found.Line, found.Kind)
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

// runScanner runs the project's own, which prints a finding on each line.
func (a *attempt) runScanner(ctx context.Context) ([]string, error) {
	command := a.ws.Config.Mission.Scan
	if len(command) == 0 {
		return nil, nil
	}

	var stdout strings.Builder
	end, err := a.exec(ctx, command, &stdout)
	if err != nil {
		return nil, err
	}

	var findings []string
	for line := range strings.SplitSeq(stdout.String(), "\n") {
		if strings.TrimSpace(line) != "" {
			findings = append(findings, line)
		}
	}

	// Many end with the status 1 when they find something.
	ranWell := end.status == 0 || end.status == 1 && len(findings) > 0
	if !ranWell {
		return nil, errors.New(end.String())
	}
	return findings, nil
}
