// Package demo shows Belay's main job with real processes in a scratch repository. The agents' moves are scripted. All
// that Belay says is its own reply, and the demo fails if one is not what the story claims.
package demo

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/term"
)

// Options are the flags of belay demo.
type Options struct {
	Keep bool `json:"keep" doc:"Keep the scratch repository, to look around in it"`
}

// Result sums up a run.
type Result struct {
	Processes int    `json:"processes"`
	Kept      string `json:"kept,omitempty"`
}

// Print implements term.Printer.
func (r Result) Print(p *term.Page) {
	p.Line("That took %d Belay processes, and nothing was lost. In your own repository, begin with `belay init`.",
		r.Processes)
	p.Field("kept in", r.Kept)
}

// Run plays the story with the Belay program at the given path.
func Run(ctx context.Context, belay string, options Options, narration io.Writer) (Result, error) {
	home, err := os.MkdirTemp("", "belay-demo-")
	if err != nil {
		return Result{}, err
	}
	if !options.Keep {
		defer os.RemoveAll(home)
	}

	s := &story{belay: belay, home: home, dir: filepath.Join(home, "shop"), narration: narration}
	if err := s.createRepository(ctx); err != nil {
		return Result{}, err
	}

	s.loseAndRestore(ctx)
	agents := s.takeTasks(ctx)
	s.collide(ctx, agents)
	s.handOver(ctx, agents)
	if err := s.failure(); err != nil {
		return Result{}, err
	}

	result := Result{Processes: s.processes}
	if options.Keep {
		result.Kept = s.dir
	}
	return result, nil
}
