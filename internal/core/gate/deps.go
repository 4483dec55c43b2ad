package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/osv"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type depsInput struct {
	Paths  []string `json:"paths" is:"pattern" doc:"Only the manifests and lock files here"`
	Source string   `json:"source" is:"line" doc:"An OSV-compatible endpoint, or a folder of advisories. Default: your settings"`
}

// The statuses of an Audit.
const (
	depsClean      = "clean"
	depsVulnerable = "vulnerable"
	depsUnknown    = "unknown"
)

// DepsAudit is what is known of a worktree's dependencies.
type DepsAudit struct {
	Status   string     `json:"status"` // clean, vulnerable or unknown
	Files    []string   `json:"files"`
	Packages int        `json:"package_count"`
	Findings []Exposure `json:"findings"`
	Unknown  []Doubt    `json:"unknown"`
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

// Print implements term.Printer.
func (a DepsAudit) Print(p *term.Page) {
	for _, f := range a.Findings {
		p.Row(f.File, cmp.Or(f.Severity, depsVulnerable), f.String())
	}
	for _, d := range a.Unknown {
		p.Row(d.File, depsUnknown, d.What+": "+d.Reason)
	}
	if a.Status == depsClean {
		p.Line("No vulnerability is known of %s in %s.",
			text.Count(a.Packages, "package"), text.Count(len(a.Files), "file"))
	}
}

// Doubts says why the audit is not whole, or returns nil.
func (a DepsAudit) Doubts() error {
	if len(a.Unknown) == 0 {
		return nil
	}

	first := a.Unknown[0]
	return fault.New(fault.Unreachable,
		"it is not known whether the dependencies are safe: %s: %s", first.File, first.Reason).
		WithHint("Pin them in a lock file that is up to date, and give an OSV endpoint or folder with --source, " +
			"BELAY_OSV, or source under [deps] in your own settings.")
}

// handleDeps needs a repository, but no project.
func handleDeps(c *action.Call, in depsInput) (DepsAudit, error) {
	isFaulty := c.Unready != nil && !fault.Is(c.Unready, fault.NotInitialised)
	if c.Repo.Root == "" || isFaulty {
		return DepsAudit{}, c.Unready
	}

	source, err := locateSource(c.Origin, in.Source)
	if err != nil {
		return DepsAudit{}, err
	}
	audit, err := AuditDeps(c.Ctx, c.Repo, c.Config, source, in.Paths)
	if err != nil {
		return DepsAudit{}, err
	}

	if len(audit.Findings) > 0 {
		hint := "Move each package to a version that is fixed."
		if slices.ContainsFunc(audit.Findings, Exposure.IsToolchain) {
			hint += " " + osv.ToolchainHint
		}
		cause := fault.New(fault.Refused, "found %s", text.Count(len(audit.Findings), "known flaw")).
			WithHint("%s", hint)
		return audit, action.Partial{Done: audit, Cause: cause}
	}
	if err := audit.Doubts(); err != nil {
		return audit, action.Partial{Done: audit, Cause: err}
	}
	return audit, nil
}

// locateSource checks that the caller may name a source of advisories. A server's client may name no endpoint.
func locateSource(origin workspace.Origin, source string) (string, error) {
	switch {
	case source == "":
		return "", nil
	case !osv.IsURL(source):
		return origin.Locate("source", source)
	case origin.IsServed():
		return "", workspace.OutOfReach("source", source)
	default:
		return source, nil
	}
}

// advisorySource returns the user's source, or else the project's folder. A repository cannot name an endpoint, since
// that is told what it depends on.
func advisorySource(repo git.Repo, cfg config.Config) (string, error) {
	user, err := config.LoadUser()
	if err != nil {
		return "", err
	}

	source := cmp.Or(os.Getenv("BELAY_OSV"), user.Deps.Source)
	if source != "" || cfg.Deps.Folder == "" {
		return source, nil
	}

	main, _ := repo.Sibling(git.MainWorktree) // the folder may be ignored, and so be only there
	return fsx.Absolute(cmp.Or(main.Root, repo.Root), cfg.Deps.Folder), nil
}

// AuditDeps looks up every package that the worktree's manifests and lock files pin. The source and the patterns may
// be empty.
func AuditDeps(
	ctx context.Context,
	repo git.Repo,
	cfg config.Config,
	source string,
	patterns []string,
) (DepsAudit, error) {
	if source == "" {
		var err error
		source, err = advisorySource(repo, cfg)
		if err != nil {
			return DepsAudit{}, err
		}
	}
	listings, err := surveyDeps(ctx, repo, patterns)
	if err != nil {
		return DepsAudit{}, err
	}

	var all []osv.Package
	for _, listing := range listings {
		all = append(all, listing.Packages...)
	}
	report := osv.Look(ctx, source, all)
	if err := ctx.Err(); err != nil {
		return DepsAudit{}, err
	}

	audit := DepsAudit{Files: []string{}, Packages: len(all), Findings: []Exposure{}, Unknown: []Doubt{}}
	for _, listing := range listings {
		audit.addListing(listing)
	}
	for _, listing := range listings {
		audit.addReport(listing.File, listing.Packages, report)
	}
	audit.Status = audit.status()
	return audit, nil
}

// surveyDeps reads the manifests and lock files that the patterns cover, or all if there is no pattern.
func surveyDeps(ctx context.Context, repo git.Repo, patterns []string) ([]osv.Listing, error) {
	files, absent, err := filesWithSubmodules(ctx, repo)
	if err != nil {
		return nil, err
	}
	leftOut, err := repo.LeftOut(ctx, []string{"."})
	if err != nil {
		return nil, err
	}

	root, err := os.OpenRoot(repo.Root) // so that no symlink has a file from elsewhere sent to an endpoint
	if err != nil {
		return nil, err
	}
	defer root.Close()

	isAskedFor := func(file string) bool { return len(patterns) == 0 || coversAny(patterns, file) }
	read := func(file string) ([]byte, error) {
		data, err := readManifest(root, file)
		_, isLeftOut := leftOut[file]
		if isLeftOut && fsx.Missing(err) { // it would pass for deleted
			return nil, errors.New("this sparse checkout leaves it out")
		}
		return data, err
	}

	listings := osv.Survey(read, slices.DeleteFunc(files, osv.IsVendored), isAskedFor)
	for _, folder := range absent {
		if isAskedFor(folder) && !osv.IsVendored(folder) {
			listings = append(listings, osv.Listing{File: folder, Err: errors.New("the submodule is not checked out")})
		}
	}
	return listings, nil
}

// filesWithSubmodules also lists the files of the submodules that are checked out. absent has those that are not.
func filesWithSubmodules(ctx context.Context, repo git.Repo) (all, absent []string, err error) {
	files, err := repo.Files(ctx, ".")
	if err != nil {
		return nil, nil, err
	}
	if !slices.Contains(files, ".gitmodules") {
		return files, nil, nil
	}

	all = slices.Clone(files)
	for _, folder := range files {
		info, err := os.Lstat(repo.Path(folder))
		if err != nil || !info.IsDir() { // git lists a folder only if it is a repository of its own
			continue
		}
		if _, err := os.Lstat(filepath.Join(repo.Path(folder), ".git")); err != nil {
			absent = append(absent, folder)
			continue
		}

		inner, innerAbsent, err := filesWithSubmodules(ctx, git.Repo{Root: repo.Path(folder)})
		if err != nil {
			return nil, nil, err
		}
		all = append(all, joinEach(folder, inner)...)
		absent = append(absent, joinEach(folder, innerAbsent)...)
	}
	return all, absent, nil
}

func joinEach(folder string, files []string) []string {
	joined := make([]string, len(files))
	for i, file := range files {
		joined[i] = path.Join(folder, file)
	}
	return joined
}

// addListing notes a file, and doubts what it leaves open.
func (a *DepsAudit) addListing(l osv.Listing) {
	a.Files = append(a.Files, l.File)
	switch {
	case l.Err != nil:
		reason := "it cannot be read: " + l.Err.Error()
		a.Unknown = append(a.Unknown, Doubt{File: l.File, What: "its packages", Reason: reason})
	case len(l.Unlocked) > 0:
		reason := "no lock file that Belay can read pins them"
		a.Unknown = append(a.Unknown, Doubt{File: l.File, What: text.Some(l.Unlocked, 3), Reason: reason})
	}

	if len(l.Stale) > 0 {
		reason := "its lock file is out of date, and pins other versions"
		a.Unknown = append(a.Unknown, Doubt{File: l.File, What: text.Some(l.Stale, 3), Reason: reason})
	}
}

// addReport takes in what a report says of one file's packages.
func (a *DepsAudit) addReport(file string, packages []osv.Package, report osv.Report) {
	isPinned := map[osv.Package]bool{}
	for _, p := range packages {
		isPinned[p] = true
	}
	for _, f := range report.Findings {
		if isPinned[f.Package] {
			a.Findings = append(a.Findings, Exposure{Finding: f, File: file})
		}
	}

	doubted := map[string][]string{} // by reason
	for _, p := range packages {
		if reason, ok := report.Unknown[p]; ok {
			doubted[reason] = append(doubted[reason], p.String())
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(doubted)) {
		a.Unknown = append(a.Unknown, Doubt{File: file, What: text.Some(doubted[reason], 3), Reason: reason})
	}
}

func (a *DepsAudit) status() string {
	switch {
	case len(a.Findings) > 0:
		return depsVulnerable
	case len(a.Unknown) > 0:
		return depsUnknown
	default:
		return depsClean
	}
}

// readManifest reads a file that lists dependencies, unless it is past the limit of any file.
func readManifest(root *os.Root, name string) ([]byte, error) {
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	data, err := fsx.ReadAll(fsx.Limit(f, schema.MaxContent))
	if fsx.IsTooLarge(err) {
		return nil, fmt.Errorf("it %w", err)
	}
	return data, err
}
