package codemap

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type briefInput struct {
	Target string `json:"target" is:"required line" doc:"A symbol, a file, a folder, or FILE#SYMBOL"`
	action.Paging
}

type reading struct {
	Path string   `json:"path"`
	Line int      `json:"line,omitempty"`
	Why  []string `json:"why"`

	score float64
}

func (r reading) Print(p *term.Page) {
	p.Line("%s  %s", strings.TrimSuffix(fmt.Sprintf("%s:%d", r.Path, r.Line), ":0"), strings.Join(r.Why, "; "))
}

type note struct {
	record.Item
	Author string `json:"author"`
	Stale  bool   `json:"stale"`
}

type readingList struct {
	action.List[reading]
	Notes  []note        `json:"notes"`
	Leases []lease.Lease `json:"leases"`
}

func (l readingList) Print(p *term.Page) {
	l.List.Print(p)
	for i, n := range l.Notes {
		if i == 0 {
			p.Heading("Notes")
		}
		if n.Title += " (by " + n.Author + ")"; n.Stale {
			n.Title = "(stale) " + n.Title
		}
		n.Print(p)
	}
	for i, lease := range l.Leases {
		if i == 0 {
			p.Heading("Leases")
		}
		lease.Print(p)
	}
}

// lister gathers the reasons to read each file.
type lister struct {
	c       *action.Call
	targets []string
	symbol  string
	files   map[string]*reading
}

func (l lister) add(file string, score float64, why string) *reading {
	r := l.files[file]
	if r == nil {
		r = &reading{Path: file}
		l.files[file] = r
	}
	if !slices.Contains(r.Why, why) && (!slices.Contains(l.targets, file) || len(r.Why) == 0) {
		r.Why, r.score = append(r.Why, why), r.score+score
	}
	return r
}

func brief(c *action.Call, x index, in briefInput) (out readingList, err error) {
	imports, err := x.imports()
	l, all := lister{c: c, files: map[string]*reading{}}, slices.Sorted(maps.Keys(imports))
	if err == nil {
		err = l.aim(x, in.Target, all)
	}
	if err != nil {
		return out, err
	}
	l.neighbours(all, imports)
	l.mentions()
	l.companions()
	var ranked []reading
	for _, r := range l.files {
		ranked = append(ranked, *r)
	}
	slices.SortFunc(ranked, func(a, b reading) int { return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.Path, b.Path)) })
	out = readingList{List: action.PageOf(ranked, in.Paging), Notes: []note{}}
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		notes, notesErr := memory.ForPaths(c.Ctx, c.Workspace, tx, l.targets, 10)
		for _, r := range notes {
			out.Notes = append(out.Notes, note{r.Item(tx.Now), r.AuthorName(), memory.Stale(c.Ctx, c.Workspace, r)})
		}
		out.Leases, err = lease.Leases(c.Place(), tx, func(leased, _ string) bool {
			return slices.ContainsFunc(out.Items, func(r reading) bool { return glob.Covers(leased, r.Path) })
		})
		return cmp.Or(notesErr, err)
	})
	return out, err
}

// aim finds the files that a target means.
func (l *lister) aim(x index, target string, all []string) error {
	const most = 50
	file, name := record.FileOf(target), target
	if file != target {
		name = target[len(file)+1:]
	} else if pattern, err := glob.Clean(target); err == nil {
		l.targets = slices.DeleteFunc(slices.Clone(all), func(f string) bool { return !glob.Covers(pattern, f) })
		if info, err := os.Lstat(l.c.Repo.Path(pattern)); len(l.targets) == 0 && err == nil && !info.IsDir() {
			l.targets = []string{pattern}
		}
		if len(l.targets) > 1 {
			l.targets = slices.DeleteFunc(l.targets, func(f string) bool { return isTest(f) && !isTest(pattern+"/x") })
		}
		for _, f := range l.targets[:min(len(l.targets), most)] {
			l.add(f, 100, "is asked for")
		}
		if l.targets = l.targets[:min(len(l.targets), most)]; len(l.targets) > 0 {
			return nil
		}
	}
	found, err := x.find(name)
	var near []string
	for _, d := range found {
		if near = append(near, d.Name); d.fit <= butForCase && d.fit == found[0].fit && (file == target || d.Path == file) && len(l.targets) < most && !slices.Contains(l.targets, d.Path) {
			l.add(d.Path, 200-float64(len(l.targets)), "defines "+symbols.Symbol{Name: d.Name, In: d.In}.Full()).Line = d.Line
			l.symbol, l.targets = d.Name, append(l.targets, d.Path)
		}
	}
	if err == nil && len(l.targets) == 0 {
		err = fault.New(fault.NotFound, "the map has no file or symbol %s%s", schema.Quote(target), text.Suggest(name, near)).WithHint("`belay code find` takes part of a name.")
	}
	return err
}

// neighbours adds the targets' tests, what they import, and what imports them.
func (l lister) neighbours(all []string, imports map[string][]string) {
	r := newResolver(l.c.Repo, all)
	ends := map[string]bool{} // an import of a target has one of these words
	for _, target := range l.targets {
		for _, spelled := range imports[target] {
			files := r.resolve(target, spelled)
			for _, file := range files {
				l.add(file, 15/float64(len(files)), "is imported by it")
			}
		}
		name, _ := subject(target)
		ends[name], ends[path.Base(path.Dir(target))] = true, true
		for _, file := range all {
			if tested, marked := subject(file); marked && tested == name && (path.Dir(file) == path.Dir(target) || path.Ext(file) != ".go") {
				l.add(file, 50, "tests it")
			}
		}
	}
	for _, file := range all {
		for _, spelled := range imports[file] {
			words := strings.FieldsFunc(spelled, func(c rune) bool { return strings.ContainsRune(`./:\`, c) })
			if len(words) > 0 && !ends["."] && !slices.ContainsFunc(words, func(word string) bool { return ends[word] }) && !strings.HasPrefix(spelled, ".") {
				continue
			}
			if !slices.ContainsFunc(r.resolve(file, spelled), func(f string) bool { return slices.Contains(l.targets, f) }) {
				continue
			}
			if isTest(file) {
				l.add(file, 25, "is a test that imports it")
			} else {
				l.add(file, 20, "imports it")
			}
		}
	}
}

// mentions adds the source files that name the symbol. Those that also import it, or are of its package, surely mean it.
func (l lister) mentions() {
	if l.symbol == "" {
		return
	}
	for _, file := range l.c.Repo.Mentioning(l.c.Ctx, l.symbol) {
		near := l.files[file] != nil || slices.ContainsFunc(l.targets, func(target string) bool { return path.Dir(target) == path.Dir(file) })
		if near && symbols.Language(file) != "" {
			l.add(file, 35, "names "+l.symbol)
		} else if symbols.Language(file) != "" {
			l.add(file, 5, "names "+l.symbol)
		}
	}
}

// companions adds the files that were committed with the targets at least twice. A sweeping commit says nothing.
func (l lister) companions() {
	const commits, sweeping = 200, 30
	together, total := map[string]int{}, 0
	for _, files := range l.c.Repo.Commits(l.c.Ctx, commits, l.targets...) {
		if len(files.Paths) <= sweeping {
			for _, file := range files.Paths {
				together[file]++
			}
			total++
		}
	}
	for file, n := range together {
		if _, err := os.Lstat(l.c.Repo.Path(file)); n > 1 && !fsx.Missing(err) {
			l.add(file, 10+30*float64(n)/float64(total), fmt.Sprintf("changed with it in %d of %d commits", n, total))
		}
	}
}
