package codemap

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Actions returns the actions on the code map.
func Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: "code." + name, Summary: summary, Category: action.Files, Tier: action.Standard, Effect: effect, Args: args, Phrase: name == "find", Idempotent: true}
	}
	return []*action.Action{
		action.Define(spec("refresh", action.Adds, "Bring the map of the code up to date. find and brief do so themselves."), refresh),
		action.Define(spec("status", action.Reads, "Say what the map of the code holds, and how fresh it is."), status),
		action.Define(spec("find", action.Reads, "Find where a function, type or other symbol is defined.", "query"), using(find)),
		action.Define(spec("brief", action.Reads, "Get a ranked reading list for a symbol or a path, with its notes and leases.", "target"), using(brief)),
	}
}

// survey is how the worktree differs from the map.
type survey struct {
	known   map[string]entry
	changed []entry
	gone    []string
	unread  map[string]int // files by language, which this build cannot parse
}

func (x index) survey(c *action.Call) (s survey, err error) {
	began := fsx.Now()
	paths, gitErr := c.Repo.Files(c.Ctx, ".")
	if s.known, err = x.entries(); cmp.Or(gitErr, err) != nil {
		return s, cmp.Or(gitErr, err)
	}
	s.unread = map[string]int{}
	present := make(map[string]bool, len(paths))
	for _, path := range paths {
		language := symbols.Language(path)
		if language == "" {
			continue
		}
		info, err := os.Lstat(c.Repo.Path(path))
		if err != nil || !info.Mode().IsRegular() {
			continue
		} else if !symbols.CanParse(language) {
			s.unread[language]++
			continue
		}
		e := entry{path: path, size: int(info.Size()), stamp: fmt.Sprint(info.Size(), " ", fsx.Changed(info).UnixNano())}
		if present[path] = true; s.known[path].stamp != e.stamp {
			if fsx.Changed(info).Equal(began) { // it could change again under the same stamp
				time.Sleep(10 * time.Millisecond)
			}
			s.changed = append(s.changed, e)
		}
	}
	for path := range s.known {
		if !present[path] {
			s.gone = append(s.gone, path)
		}
	}
	return s, nil
}

type refreshed struct {
	Files   int `json:"files"`
	Parsed  int `json:"parsed"`
	Bytes   int `json:"bytes"`
	Removed int `json:"removed"`
}

func (r refreshed) Print(p *term.Page) {
	p.Line("The map has %s: %d read now, %d removed.", text.Count(r.Files, "file"), r.Parsed, r.Removed)
}

func refresh(c *action.Call, _ struct{}) (refreshed, error) {
	x, err := open(c)
	if err != nil {
		return refreshed{}, err
	}
	defer x.Close()
	return x.refresh(c, c.DryRun)
}

func (x index) refresh(c *action.Call, dry bool) (refreshed, error) {
	s, err := x.survey(c)
	out := refreshed{Files: len(s.known) - len(s.gone), Parsed: len(s.changed), Removed: len(s.gone)}
	for _, e := range s.changed {
		if out.Bytes += e.size; s.known[e.path].path == "" {
			out.Files++
		}
	}
	if s.warn(c); err != nil || dry || len(s.changed)+len(s.gone) == 0 {
		return out, err
	}
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		fresh   = make(chan entry, 64)
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; int(i) < len(s.changed) && c.Ctx.Err() == nil; i = next.Add(1) - 1 {
				fresh <- read(c.Repo.Path(s.changed[i].path), s.changed[i])
			}
		})
	}
	go func() {
		workers.Wait()
		close(fresh)
	}()
	err = x.save(fresh, s.gone)
	for range fresh { // the workers must end, also after a failure
	}
	return out, cmp.Or(err, c.Ctx.Err())
}

func (s survey) warn(c *action.Call) {
	if len(s.unread) > 0 {
		c.Warn("this Belay was built without cgo, so the map lacks %s", text.Some(slices.Sorted(maps.Keys(s.unread)), 10))
	}
}

// read never fails: what is wrong with a file is part of its entry.
func read(name string, e entry) (parsed entry) {
	defer func() {
		if cause := recover(); cause != nil {
			e.fault = fmt.Sprint("its parser failed: ", cause)
			parsed = e
		}
	}()
	var (
		source []byte
		err    error
	)
	if e.size > symbols.MaxFile {
		err = fmt.Errorf("it is larger than the limit of %s", text.Size(symbols.MaxFile))
	} else if source, err = fsx.Read(name, int64(e.size)); err == nil {
		e.File, err = symbols.Parse(e.path, text.Decode(source))
	}
	if err != nil {
		e.fault = err.Error()
	} else if e.Partial {
		e.fault = "it does not wholly parse, so some symbols may be missing"
	}
	return e
}

type state struct {
	Fresh     bool           `json:"fresh"`
	Outdated  int            `json:"outdated"`
	Files     int            `json:"files"`
	Symbols   int            `json:"symbols"`
	Languages map[string]int `json:"languages"`
	Missing   map[string]int `json:"missing"` // files that this build cannot read, by language
	Faults    []faulty       `json:"faults"`
	FaultsAll int            `json:"faults_total"`
}

type faulty struct {
	Path  string `json:"path"`
	Fault string `json:"fault"`
}

func (s state) Print(p *term.Page) {
	var languages []string
	for _, name := range slices.Sorted(maps.Keys(s.Languages)) {
		languages = append(languages, fmt.Sprint(s.Languages[name], " ", name))
	}
	p.Line("The map has %s in %s.", text.Count(s.Symbols, "symbol"), text.Count(s.Files, "file"))
	p.Field("languages", text.Some(languages, 20))
	if s.Fresh {
		p.Line("It is fresh.")
	} else {
		p.Line("It is out of date for %s: `belay code refresh`.", text.Count(s.Outdated, "file"))
	}
	for _, f := range s.Faults {
		p.Line("%s: %s", f.Path, f.Fault)
	}
}

func status(c *action.Call, _ struct{}) (state, error) {
	x, err := open(c)
	if err != nil {
		return state{}, err
	}
	defer x.Close()
	s, err := x.survey(c)
	s.warn(c)
	out := state{Outdated: len(s.changed) + len(s.gone), Files: len(s.known), Languages: map[string]int{}, Missing: s.unread, Faults: []faulty{}}
	for _, path := range slices.Sorted(maps.Keys(s.known)) {
		e := s.known[path]
		out.Symbols += e.count
		if out.Languages[symbols.Language(path)]++; e.fault == "" {
			continue
		}
		if out.FaultsAll++; len(out.Faults) < 20 {
			out.Faults = append(out.Faults, faulty{path, e.fault})
		}
	}
	out.Fresh = out.Outdated == 0
	return out, err
}
