package capture

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/manage/exchange"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
)

// fromDecisionRecords suggests a note for each decision record in a folder or, if that is "", in the folders that are
// named like one.
func fromDecisionRecords(
	ctx context.Context, ws *workspace.Workspace, files []string, folder string,
) ([]suggestion, error) {
	folders := []string{folder}
	if folder == "" {
		folders = findDecisionFolders(ws.Repo, files)
	}

	var notes []suggestion
	for _, folder := range folders {
		decisions, err := exchange.Decisions(ctx, ws, folder)
		if err != nil {
			return nil, err
		}

		for _, decision := range decisions {
			source := strings.TrimPrefix(folder+"/"+decision.File, ws.Repo.Root+"/")
			values := append(slices.Clip(decision.Values), record.Confidence.Given("high"))
			if slices.Contains(files, source) {
				values = append(values, record.Paths.Given(source))
			}

			notes = append(notes, suggestion{
				Kind:       "decision",
				Title:      secret.Redact(decision.Title),
				Source:     source,
				values:     values,
				ref:        decision.Ref,
				supersedes: decision.Supersedes,
			})
		}
	}
	return notes, nil
}

// findDecisionFolders returns the full names of the folders that have decision records, sorted.
func findDecisionFolders(repo git.Repo, files []string) []string {
	folders := map[string]bool{}
	for _, file := range files {
		folder, ok := decisionFolderOf(file)
		if ok && !isExported(repo, file) {
			folders[repo.Path(folder)] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// decisionFolderOf returns the outermost folder above a Markdown file that is named like one of decision records.
func decisionFolderOf(file string) (string, bool) {
	if !strings.EqualFold(path.Ext(file), ".md") {
		return "", false
	}

	names := strings.Split(path.Dir(file), "/")
	for i, name := range names {
		switch strings.ToLower(name) {
		case "adr", "adrs", "decisions", "decision-records", "architecture-decisions":
			return path.Join(names[:i+1]...), true
		}
	}
	return "", false
}

// isExported reports whether a file lies in a folder that `belay export` wrote.
func isExported(repo git.Repo, file string) bool {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if exists(repo, folder+"/"+exchange.VaultList) {
			return true
		}
		if folder == "." {
			return false
		}
	}
}
