package codemap

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/symbols"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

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
	x, err := openIndex(c.Ctx, c.Repo)
	if err != nil {
		return refreshed{}, err
	}
	defer x.close()

	return x.refresh(c.Ctx, c.Repo, c.Console, c.DryRun)
}

// refresh parses the files that have changed, and forgets those that are gone.
func (x index) refresh(ctx context.Context, repo git.Repo, console *workspace.Console, dryRun bool) (refreshed, error) {
	diff, err := x.compare(ctx, repo)
	if err != nil {
		return refreshed{}, err
	}
	diff.warnOfUnparsable(console)

	out := summarize(diff)
	if dryRun || diff.outdated() == 0 {
		return out, nil
	}

	parsed := parseAll(ctx, repo, diff.changed)
	defer drain(parsed)
	if err := x.save(ctx, parsed, diff.gone); err != nil {
		return refreshed{}, err
	}
	return out, ctx.Err()
}

// summarize counts what a refresh does about a difference.
func summarize(diff difference) refreshed {
	out := refreshed{
		Files:   len(diff.known) - len(diff.gone),
		Parsed:  len(diff.changed),
		Removed: len(diff.gone),
	}
	for _, e := range diff.changed {
		out.Bytes += e.size
		if _, wasKnown := diff.known[e.path]; !wasKnown {
			out.Files++
		}
	}
	return out
}

// parseAll parses files on all processors, until they are done or ctx ends. It then closes the channel, which the
// caller must read to its end.
func parseAll(ctx context.Context, repo git.Repo, entries []entry) <-chan entry {
	parsed := make(chan entry, 64)
	var taken atomic.Int64
	work := func() {
		for ctx.Err() == nil {
			i := int(taken.Add(1)) - 1
			if i >= len(entries) {
				return
			}
			parsed <- parseEntry(repo, entries[i])
		}
	}

	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(work)
	}
	go func() {
		workers.Wait()
		close(parsed)
	}()
	return parsed
}

// drain lets the workers of parseAll end, if saving stopped early.
func drain(parsed <-chan entry) {
	for range parsed {
		continue
	}
}

// parseEntry never fails: what is wrong with a file is part of its entry.
func parseEntry(repo git.Repo, e entry) entry {
	parsed, err := parseFile(repo, e.path, e.size)
	e.parsed = parsed
	e.symbolCount = len(parsed.Symbols)

	switch {
	case err != nil:
		e.fault = err.Error()
	case parsed.Partial:
		e.fault = "it does not wholly parse, so some symbols may be missing"
	}
	return e
}

// parseFile turns a parser's panic into an error, so that one odd file does not cost the whole map.
func parseFile(repo git.Repo, file string, size int) (_ symbols.File, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its parser failed: %v", cause)
		}
	}()

	if size > symbols.MaxFile {
		return symbols.File{}, fmt.Errorf("it is larger than the limit of %s", text.Size(symbols.MaxFile))
	}
	source, err := fsx.Read(repo.Path(file), int64(size))
	if err != nil {
		return symbols.File{}, err
	}
	return symbols.Parse(file, text.Decode(source))
}
