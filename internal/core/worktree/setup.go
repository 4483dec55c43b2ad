package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/ports"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// SetupError says that a worktree's set-up has failed. That is no fault of the work, or of its worker.
type SetupError struct {
	How    string // such as "failed with exit 1"
	Output string // its end, without secrets
}

// Error begins with the output's last line, since a long message is often shown only in part.
func (e *SetupError) Error() string {
	const maxLine, maxEnd = 200, 1500

	message := "the set-up " + e.How
	if e.Output == "" {
		return message
	}
	before, lastLine := "", e.Output
	if i := strings.LastIndexAny(e.Output, "\r\n"); i >= 0 {
		before, lastLine = e.Output[:i], e.Output[i+1:]
	}

	message += ": " + text.Clip(lastLine, maxLine)
	if before == "" && len(lastLine) <= maxLine {
		return message
	}
	end := e.Output[max(len(e.Output)-maxEnd, 0):]
	return message + "\nIts output ends:\n" + strings.ToValidUTF8(end, "")
}

// CheckSetup refuses a set-up that no person has approved.
func CheckSetup(repo git.Repo, settings config.Config) error {
	setup, hasSetup := settings.Worktree.Program()
	if !hasSetup || guard.Trusted(repo, setup) {
		return nil
	}
	return fault.New(fault.Refused, "the set-up %s is not trusted", guard.Spell(setup.Command)).
		WithHint("A person approves the commands in %s with `belay trust`.", config.Path)
}

// RunHere runs a set-up as a plain process, with the caller's environment.
func RunHere(ctx context.Context, command proc.Command) (proc.Outcome, error) {
	own := []string{"PWD=" + command.Dir, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(command.Dir)}
	command.Env = slices.Concat(git.Unbound(os.Environ()), own, command.Env)
	return command.Run(ctx)
}

// setUp runs the project's set-up, unless that very command has succeeded here.
func (g *given) setUp(ctx context.Context, ws *workspace.Workspace, port int, run proc.Runner) error {
	const outputKept = 64 << 10

	settings := ws.Config.Worktree
	if len(settings.Setup) == 0 || slices.Equal(settings.Setup, g.Setup) {
		return nil
	}
	if err := CheckSetup(ws.Repo, ws.Config); err != nil {
		return err
	}

	dirtyBefore, err := g.repo.Dirty(ctx)
	if err != nil {
		return err
	}
	if err := g.beginSetup(ctx); err != nil {
		return err
	}

	outcome, runErr := run(ctx, proc.Command{
		Args:    settings.Setup,
		Dir:     g.repo.Root,
		Env:     []string{ports.Variable(port)},
		Timeout: settings.Timeout,
		Keep:    outputKept,
	})
	how := describeFailure(outcome, runErr, settings)
	if how == "" {
		g.Setup = settings.Setup
	}
	if err := g.endSetup(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	if how != "" {
		output := strings.ReplaceAll(strings.ToValidUTF8(string(outcome.Output), "\uFFFD"), "\x00", "")
		return &SetupError{How: how, Output: strings.TrimSpace(secret.Redact(g.secrets().Hide(output)))}
	}
	return g.warnOfChanges(ctx, ws, dirtyBefore)
}

// describeFailure says why a set-up did not succeed, or returns "".
func describeFailure(outcome proc.Outcome, runErr error, settings config.Worktree) string {
	switch {
	case runErr != nil:
		return "could not run: " + runErr.Error()
	case outcome.TimedOut:
		return "was stopped at its limit of " + settings.Timeout.String()
	case outcome.Exit < 0:
		return "was ended by a signal"
	case outcome.Exit > 0:
		return fmt.Sprint("failed with exit ", outcome.Exit)
	default:
		return ""
	}
}

// beginSetup notes which ignored files are not the set-up's. After a kill, the first note holds.
func (g *given) beginSetup(ctx context.Context) error {
	if g.IsSettingUp {
		return nil
	}
	work, err := g.otherFiles(ctx)
	if err != nil {
		return err
	}

	g.IsSettingUp = true
	g.Work = map[string]bool{}
	for _, file := range work {
		g.Work[file] = true
	}
	return g.save()
}

// endSetup takes the ignored files that the set-up has written for given ones, since it would write them again.
func (g *given) endSetup(ctx context.Context) error {
	if err := CheckIntact(g.repo); err != nil {
		return err
	}
	files, err := g.otherFiles(ctx)
	if err != nil {
		return err
	}
	for _, file := range files {
		if !g.Work[file] {
			g.note(file)
		}
	}

	g.IsSettingUp = false
	g.Work = nil
	return g.save()
}

// warnOfChanges names what the set-up has written that git does not ignore.
func (g *given) warnOfChanges(ctx context.Context, ws *workspace.Workspace, before []git.Entry) error {
	after, err := g.repo.Dirty(ctx)
	if err != nil {
		return err
	}
	wasDirty := map[string]bool{}
	for _, file := range before {
		wasDirty[file.Path] = true
	}

	var changed []string
	for _, file := range after {
		if !wasDirty[file.Path] {
			changed = append(changed, file.Path)
		}
	}
	if len(changed) > 0 {
		ws.Warn("the set-up changed files that git does not ignore, so they count as part of the work: %s",
			text.Line(text.Some(changed, 5)))
	}
	return nil
}
