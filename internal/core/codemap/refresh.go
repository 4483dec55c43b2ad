package codemap

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// survey is how the worktree differs from the map.
type survey struct {
	known   map[string]entry
	changed []entry
	gone    []string
	unread  map[string]int // files by language, which this build cannot parse
}

func (x index) survey(ctx context.Context, repo git.Repo) (s survey, err error) {
	began := fsx.Now()
	paths, gitErr := repo.Files(ctx, ".")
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
		info, err := os.Lstat(repo.Path(path))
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
	x, err := open(c.Ctx, c.Repo)
	if err != nil {
		return refreshed{}, err
	}
	defer x.Close()
	return x.refresh(c.Ctx, c.Repo, c.Console, c.DryRun)
}

func (x index) refresh(ctx context.Context, repo git.Repo, console *workspace.Console, dry bool) (refreshed, error) {
	s, err := x.survey(ctx, repo)
	out := refreshed{Files: len(s.known) - len(s.gone), Parsed: len(s.changed), Removed: len(s.gone)}
	for _, e := range s.changed {
		if out.Bytes += e.size; s.known[e.path].path == "" {
			out.Files++
		}
	}
	if s.warn(console); err != nil || dry || len(s.changed)+len(s.gone) == 0 {
		return out, err
	}
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		fresh   = make(chan entry, 64)
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; int(i) < len(s.changed) && ctx.Err() == nil; i = next.Add(1) - 1 {
				fresh <- read(repo.Path(s.changed[i].path), s.changed[i])
			}
		})
	}
	go func() {
		workers.Wait()
		close(fresh)
	}()
	err = x.save(fresh, s.gone)
	for range fresh {
		continue // the workers must end, also after a failure
	}
	return out, cmp.Or(err, ctx.Err())
}

func (s survey) warn(console *workspace.Console) {
	if len(s.unread) > 0 {
		console.Warn("this Belay was built without cgo, so the map lacks %s", text.Some(slices.Sorted(maps.Keys(s.unread)), 10))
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
