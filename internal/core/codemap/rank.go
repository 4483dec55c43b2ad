package codemap

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/text"
)

// What each reason to read a file adds to its score.
const (
	scoreDefines      = 200 // less one for each better definition
	scoreAskedFor     = 100
	scoreTests        = 50
	scoreNearMention  = 35
	scoreTestImports  = 25
	scoreImports      = 20
	scoreImported     = 15 // shared among the files of one import
	scoreChangedWith  = 10
	scoreAlwaysWith   = 30 // on top of that, in proportion to the commits that they share
	scoreOtherMention = 5
)

const (
	maxTargets     = 50
	commitsRead    = 200
	maxCommitFiles = 30 // a commit of more says nothing about which belong together
)

// ranking gathers the reasons to read each file.
type ranking struct {
	targets []string // the files that were asked for, or that define the symbol
	symbol  string   // if one was asked for
	files   map[string]*reading
	gaps    []string // what git could not say, so that the list may lack files
}

// rankFiles finds the files that a target means, and those that bear on them.
func rankFiles(ctx context.Context, x index, repo git.Repo, target string) (*ranking, error) {
	imports, err := x.imports(ctx)
	if err != nil {
		return nil, err
	}
	files := slices.Sorted(maps.Keys(imports))

	r := &ranking{files: map[string]*reading{}}
	for _, file := range filesNamedBy(repo, files, target) {
		r.addTarget(file, scoreAskedFor, "is asked for")
	}
	if len(r.targets) == 0 {
		if err := r.addDefinitions(ctx, x, target); err != nil {
			return nil, err
		}
	}

	resolver := newResolver(repo, files)
	for _, target := range r.targets {
		r.addImported(resolver, target, imports[target])
		r.addTests(target, files)
	}
	r.addImporters(resolver, files, imports)
	r.addMentions(ctx, repo)
	r.addChangedTogether(ctx, repo)
	return r, nil
}

// sorted returns the files with the highest score first.
func (r *ranking) sorted() []reading {
	readings := make([]reading, 0, len(r.files))
	for _, file := range r.files {
		readings = append(readings, *file)
	}

	slices.SortFunc(readings, func(a, b reading) int {
		return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.Path, b.Path))
	})
	return readings
}

func (r *ranking) isTarget(file string) bool { return slices.Contains(r.targets, file) }

// addTarget gives a file the one reason that a target has.
func (r *ranking) addTarget(file string, score float64, why string) {
	r.targets = append(r.targets, file)
	r.files[file] = &reading{Path: file, Why: []string{why}, score: score}
}

// add counts a reason to read a file, once. Targets need no further ones.
func (r *ranking) add(file string, score float64, why string) {
	if r.isTarget(file) {
		return
	}

	entry := r.files[file]
	if entry == nil {
		entry = &reading{Path: file}
		r.files[file] = entry
	}
	if !slices.Contains(entry.Why, why) {
		entry.Why = append(entry.Why, why)
		entry.score += score
	}
}

// filesNamedBy returns the files that a target means if it is a path: a file, which need not be in the map, or what a
// folder or glob covers. Of several files it leaves out the tests, unless their folder was asked for.
func filesNamedBy(repo git.Repo, mapped []string, target string) []string {
	if record.FileOf(target) != target { // it names a symbol
		return nil
	}
	pattern, err := glob.Clean(target)
	if err != nil {
		return nil
	}

	var files []string
	for _, file := range mapped {
		if glob.Covers(pattern, file) {
			files = append(files, file)
		}
	}
	if len(files) == 0 && isFile(repo, pattern) {
		return []string{pattern}
	}

	if len(files) > 1 && !isTestFolder(pattern) {
		files = slices.DeleteFunc(files, isTest)
	}
	return files[:min(len(files), maxTargets)]
}

func isFile(repo git.Repo, name string) bool {
	info, err := os.Lstat(repo.Path(name))
	return err == nil && !info.IsDir()
}

// addDefinitions makes targets of the files that define SYMBOL or FILE#SYMBOL. Only the definitions that fit best
// count, and only if they have the whole name.
func (r *ranking) addDefinitions(ctx context.Context, x index, target string) error {
	file := record.FileOf(target)
	name, namesFile := strings.CutPrefix(target, file+"#")
	found, err := x.find(ctx, name)
	if err != nil {
		return err
	}

	for _, d := range found {
		fitsBest := d.fit <= spellingFit && d.fit == found[0].fit
		if !fitsBest || len(r.targets) == maxTargets {
			break
		}
		if namesFile && d.Path != file || r.isTarget(d.Path) {
			continue
		}

		full := symbols.Symbol{Name: d.Name, In: d.In}.Full()
		r.addTarget(d.Path, scoreDefines-float64(len(r.targets)), "defines "+full)
		r.files[d.Path].Line = d.Line
		r.symbol = d.Name
	}
	if len(r.targets) > 0 {
		return nil
	}

	var similar []string
	for _, d := range found {
		similar = append(similar, d.Name)
	}
	return fault.New(fault.NotFound,
		"the map has no file or symbol %s%s", schema.Quote(target), text.Suggest(name, similar)).
		WithHint("`belay code find` takes part of a name.")
}

// addImported adds the files that a target imports.
func (r *ranking) addImported(resolver resolver, target string, imports []string) {
	for _, spelled := range imports {
		files := resolver.resolve(target, spelled)
		for _, file := range files {
			r.add(file, scoreImported/float64(len(files)), "is imported by it")
		}
	}
}

// addTests adds the files that are named as a target's tests.
func (r *ranking) addTests(target string, files []string) {
	for _, file := range files {
		if isTestOf(file, target) {
			r.add(file, scoreTests, "tests it")
		}
	}
}

// addImporters adds the files that import a target.
func (r *ranking) addImporters(resolver resolver, files []string, imports map[string][]string) {
	targetNames := map[string]bool{}
	for _, target := range r.targets {
		subject, _ := subjectOf(target)
		targetNames[subject] = true
		targetNames[path.Base(path.Dir(target))] = true
	}

	for _, file := range files {
		importsTarget := slices.ContainsFunc(imports[file], func(spelled string) bool {
			return mayImport(spelled, targetNames) && slices.ContainsFunc(resolver.resolve(file, spelled), r.isTarget)
		})
		if !importsTarget {
			continue
		}

		if isTest(file) {
			r.add(file, scoreTestImports, "is a test that imports it")
		} else {
			r.add(file, scoreImports, "imports it")
		}
	}
}

// mayImport saves resolving most imports: one that means a file has that file's name or its folder's among its words.
// That need not hold for a relative import, or for a file at the root, whose folder is ".".
func mayImport(spelled string, names map[string]bool) bool {
	if names["."] || strings.HasPrefix(spelled, ".") {
		return true
	}

	words := importWords(spelled)
	return len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return names[word] })
}

// addMentions adds the source files that name the symbol. Those that are listed already, or are in a target's folder,
// surely mean it.
func (r *ranking) addMentions(ctx context.Context, repo git.Repo) {
	if r.symbol == "" {
		return
	}

	mentioning, err := repo.Mentioning(ctx, r.symbol)
	if err != nil {
		r.gaps = append(r.gaps, fmt.Sprintf("files that name it may be missing: %v", err))
	}

	for _, file := range mentioning {
		if symbols.Language(file) == "" {
			continue
		}

		isBesideTarget := slices.ContainsFunc(r.targets, func(target string) bool {
			return path.Dir(target) == path.Dir(file)
		})
		if isBesideTarget || r.files[file] != nil {
			r.add(file, scoreNearMention, "names "+r.symbol)
		} else {
			r.add(file, scoreOtherMention, "names "+r.symbol)
		}
	}
}

// addChangedTogether adds the files that were committed with the targets at least twice.
func (r *ranking) addChangedTogether(ctx context.Context, repo git.Repo) {
	history, err := repo.Commits(ctx, commitsRead, r.targets...)
	if err != nil {
		r.gaps = append(r.gaps, fmt.Sprintf("files that changed with it may be missing: %v", err))
	}

	commits := 0
	commitsWith := map[string]int{}
	for _, commit := range history {
		if len(commit.Paths) > maxCommitFiles {
			continue
		}
		commits++
		for _, file := range commit.Paths {
			commitsWith[file]++
		}
	}

	for file, shared := range commitsWith {
		if shared < 2 {
			continue
		}
		if _, err := os.Lstat(repo.Path(file)); fsx.Missing(err) {
			continue
		}

		score := scoreChangedWith + scoreAlwaysWith*float64(shared)/float64(commits)
		r.add(file, score, fmt.Sprintf("changed with it in %d of %d commits", shared, commits))
	}
}
