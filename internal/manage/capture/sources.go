package capture

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/manage/exchange"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// finding is a note that the repository suggests.
type finding struct {
	Kind   string `json:"kind"`
	Title  string `json:"title"`
	Source string `json:"source"`

	values   record.Values
	ref      string   // by which the others name it
	replaces []string // refs
}

func found(kind, title, body, source, confidence string, paths ...string) finding {
	shown := title
	if len(secret.Find(title+"\n"+body)) > 0 {
		shown = "(it holds a credential)"
	}
	return finding{Kind: kind, Title: shown, Source: source, values: record.Values{
		record.Title.Given(title), record.Body.Given(body), record.Paths.Given(paths...), record.Confidence.Given(confidence),
	}}
}

// isExported reports whether a file lies in a folder that belay export wrote.
func isExported(repo git.Repo, file string) bool {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if _, err := os.Lstat(repo.Path(dir + "/" + exchange.VaultList)); err == nil || dir == "." {
			return err == nil
		}
	}
}

func isOthers(file string) bool {
	return symbols.IsVendored(file) || slices.ContainsFunc(strings.Split(file, "/"), func(dir string) bool { return dir == "testdata" || dir == ".belay" })
}

func decisions(ctx context.Context, ws *workspace.Workspace, files []string, folder string) (all []finding, err error) {
	folders := map[string]bool{}
	for _, file := range files {
		parts := strings.Split(path.Dir(file), "/")
		i := slices.IndexFunc(parts, func(dir string) bool {
			return slices.Contains([]string{"adr", "adrs", "decisions", "decision-records", "architecture-decisions"}, strings.ToLower(dir))
		})
		if i >= 0 && folder == "" && strings.EqualFold(path.Ext(file), ".md") && !isExported(ws.Repo, file) {
			folders[ws.Repo.Path(path.Join(parts[:i+1]...))] = true
		}
	}
	if folder != "" {
		folders[folder] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		read, err := exchange.Decisions(ctx, ws, dir)
		if err != nil {
			return nil, err
		}
		for _, d := range read {
			source := strings.TrimPrefix(dir+"/"+d.File, ws.Repo.Root+"/")
			if d.Values = append(d.Values, record.Confidence.Given("high")); slices.Contains(files, source) {
				d.Values = append(d.Values, record.Paths.Given(source))
			}
			all = append(all, finding{"decision", secret.Redact(d.Title), source, d.Values, d.Ref, d.Supersedes})
		}
	}
	return all, nil
}

// instructions makes a note of each item in a list that tells agents what to do. The files' prose describes, and they read it anyway.
func instructions(repo git.Repo, files []string) (all []finding) {
	for _, file := range files {
		base := strings.ToLower(path.Base(file))
		if !slices.Contains([]string{"claude.md", "agents.md", "gemini.md", ".cursorrules", "copilot-instructions.md", ".hermes.md"}, base) && !strings.HasPrefix(file, ".cursor/rules/") {
			continue
		}
		info, err := os.Lstat(repo.Path(file))
		if err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 { // a link's target is read in its own right
			continue
		}
		data, _ := os.ReadFile(repo.Path(file)) // one that cannot be read suggests nothing
		for _, said := range rulesIn(string(text.Decode(data))) {
			kind, paths := memory.Classify(said), pathsIn(repo, said)
			if kind != record.Constraint && kind != record.Trap {
				kind = record.Instruction
			}
			if dir := path.Dir(file); len(paths) == 0 && dir[0] != '.' {
				paths = []string{dir}
			}
			title, body := text.Headline(said, record.TitleLength)
			all = append(all, found(kind.Name, title, body, file, "medium", paths...))
		}
	}
	return all
}

// history finds what was tried and reverted, the files that keep needing fixes, and how commits are named.
func history(ctx context.Context, repo git.Repo, files []string) (all []finding) {
	const looked, most, often = 500, 5, 3
	commits := slices.DeleteFunc(repo.Commits(ctx, looked), func(commit git.Commit) bool {
		return !slices.ContainsFunc(commit.Paths, func(file string) bool { return !isOthers(file) })
	})
	conventional, fix := regexp.MustCompile(`^(feat|fix|docs|chore|refactor|test|build|ci|perf|style)(\([^)]*\))?!?: `), regexp.MustCompile(`(?i)^(bug|hot)?fix`)
	fixes, named := map[string]int{}, 0
	for _, commit := range commits {
		paths := slices.DeleteFunc(commit.Paths, func(file string) bool { _, exists := slices.BinarySearch(files, file); return !exists })
		if undone, ok := strings.CutPrefix(commit.Subject, `Revert "`); ok && len(all) < most && !strings.HasPrefix(undone, "Revert") {
			all = append(all, found("trap", text.Clip(`This was tried and reverted: "`+undone, record.TitleLength), "`git show "+commit.ID+"` may say why.", "commit "+commit.ID, "medium", paths[:min(len(paths), most)]...))
		}
		if conventional.MatchString(commit.Subject) {
			named++
		}
		for _, file := range paths {
			if fix.MatchString(commit.Subject) && len(paths) <= 10 {
				fixes[file]++
			}
		}
	}
	fragile := slices.SortedFunc(maps.Keys(fixes), func(a, b string) int { return cmp.Or(fixes[b]-fixes[a], strings.Compare(a, b)) })
	for _, file := range fragile[:min(len(fragile), most)] {
		if fixes[file] >= often {
			all = append(all, found("trap", file+" has needed repeated fixes, so test changes to it well", "", fmt.Sprintf("%d commits", fixes[file]), "low", file))
		}
	}
	if len(commits) >= 10 && 10*named >= 8*len(commits) {
		all = append(all, found("instruction", "Name commits in the Conventional Commits style, like \"fix(parser): …\"", "", fmt.Sprintf("%d commits", named), "medium"))
	}
	return all
}
