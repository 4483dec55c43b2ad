package gate

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/osv"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// advisories returns the user's source, or else the project's folder. A repository cannot name an endpoint, since that is told what it depends on.
func advisories(repo git.Repo, cfg config.Config) (string, error) {
	user, err := config.LoadUser()
	if source := cmp.Or(os.Getenv("BELAY_OSV"), user.Deps.Source); source != "" || cfg.Deps.Folder == "" {
		return source, err
	}
	main, _ := repo.Sibling(git.MainWorktree) // the folder may be ignored, and so be only there
	return fsx.Absolute(cmp.Or(main.Root, repo.Root), cfg.Deps.Folder), err
}

type depsInput struct {
	Paths  []string `json:"paths" is:"pattern" doc:"Only the lock files here"`
	Source string   `json:"source" is:"line" doc:"An OSV-compatible endpoint, or a folder of advisories. Default: your settings"`
}

// Exposure is a vulnerability, and the file that pins its package.
type Exposure struct {
	osv.Finding
	File string `json:"file"`
}

// Doubt is something that could not be looked up.
type Doubt struct {
	File   string `json:"file"`
	What   string `json:"what"`
	Reason string `json:"reason"`
}

// Audit is what is known of a worktree's dependencies.
type Audit struct {
	Status   string     `json:"status"` // clean, vulnerable or unknown
	Files    []string   `json:"files"`
	Packages int        `json:"package_count"`
	Findings []Exposure `json:"findings"`
	Unknown  []Doubt    `json:"unknown"`
}

// Print implements term.Printer.
func (a Audit) Print(p *term.Page) {
	for _, f := range a.Findings {
		p.Row(f.File, cmp.Or(f.Severity, "vulnerable"), f.String())
	}
	for _, d := range a.Unknown {
		p.Row(d.File, "unknown", d.What+": "+d.Reason)
	}
	if a.Status == "clean" {
		p.Line("No vulnerability is known of %s in %s.", text.Count(a.Packages, "package"), text.Count(len(a.Files), "lock file"))
	}
}

func checkDeps(c *action.Call, in depsInput) (out Audit, err error) {
	switch {
	case c.Repo.Root == "" || c.Unready != nil && !fault.Is(c.Unready, fault.NotInitialised):
		return out, c.Unready
	case in.Source == "":
	case osv.IsURL(in.Source) && c.Origin.IsServed():
		return out, workspace.OutOfReach("source", in.Source)
	case !osv.IsURL(in.Source):
		if in.Source, err = c.Origin.Locate("source", in.Source); err != nil {
			return out, err
		}
	}
	switch out, err = AuditDeps(c.Ctx, c.Repo, c.Config, in.Source, in.Paths); {
	case err != nil:
	case len(out.Findings) > 0:
		err = action.Partial{Done: out, Cause: fault.New(fault.Refused, "found %s", text.Count(len(out.Findings), "known flaw")).WithHint("Move each package to a version that is fixed.")}
	case len(out.Unknown) > 0:
		err = action.Partial{Done: out, Cause: out.Doubts()}
	}
	return out, err
}

// Doubts says why the audit is not whole, or returns nil.
func (a Audit) Doubts() error {
	if len(a.Unknown) == 0 {
		return nil
	}
	return fault.New(fault.Unreachable, "it is not known whether the dependencies are safe: %s: %s", a.Unknown[0].File, a.Unknown[0].Reason).
		WithHint("Pin them in a lock file, and give an OSV endpoint or folder with --source, BELAY_OSV, or source under [deps] in your own settings.")
}

// AuditDeps looks up every package that the worktree's lock files pin. The source and the patterns may be empty.
func AuditDeps(ctx context.Context, repo git.Repo, cfg config.Config, source string, patterns []string) (a Audit, err error) {
	a = Audit{Status: "clean", Files: []string{}, Findings: []Exposure{}, Unknown: []Doubt{}}
	if source == "" {
		source, err = advisories(repo, cfg)
	}
	files, filesErr := repo.Files(ctx, ".")
	if err := cmp.Or(err, filesErr); err != nil {
		return a, err
	}
	var all []osv.Package
	pinned := map[string][]osv.Package{}
	for _, file := range files {
		if len(patterns) > 0 && !slices.ContainsFunc(patterns, func(p string) bool { return glob.Covers(p, file) }) || isVendored(file) {
			continue
		}
		if locks := osv.Locks(file); locks != nil && !isLocked(files, file, locks) {
			a.Unknown = append(a.Unknown, Doubt{file, "its packages", "no lock file that Belay can read pins them"})
		} else if osv.IsLock(file) {
			data, err := os.ReadFile(repo.Path(file))
			if err == nil {
				pinned[file], err = osv.Read(file, data)
			}
			if err != nil && !fsx.Missing(err) {
				a.Unknown = append(a.Unknown, Doubt{file, "its packages", "it cannot be read: " + err.Error()})
			}
			a.Files, all = append(a.Files, file), append(all, pinned[file]...)
		}
	}
	report := osv.Look(ctx, source, all)
	for _, file := range a.Files {
		a.sortOut(file, pinned[file], report)
	}
	if a.Packages = len(all); len(a.Findings) > 0 {
		a.Status = "vulnerable"
	} else if len(a.Unknown) > 0 {
		a.Status = "unknown"
	}
	return a, ctx.Err()
}

func (a *Audit) sortOut(file string, packages []osv.Package, report osv.Report) {
	for _, f := range report.Findings {
		if slices.Contains(packages, f.Package) {
			a.Findings = append(a.Findings, Exposure{f, file})
		}
	}
	doubted := map[string][]string{}
	for _, p := range packages {
		if why := report.Unknown[p]; why != "" {
			doubted[why] = append(doubted[why], p.String())
		}
	}
	for _, why := range slices.Sorted(maps.Keys(doubted)) {
		a.Unknown = append(a.Unknown, Doubt{file, text.Some(doubted[why], 3), why})
	}
}

func isVendored(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool { return dir == "node_modules" || dir == "vendor" || dir == "testdata" })
}

// isLocked looks beside a manifest and above it, as in a workspace.
func isLocked(files []string, manifest string, locks []string) bool {
	for dir := path.Dir(manifest); ; dir = path.Dir(dir) {
		for _, lock := range locks {
			if _, found := slices.BinarySearch(files, path.Join(dir, lock)); found {
				return true
			}
		}
		if dir == "." {
			return false
		}
	}
}
