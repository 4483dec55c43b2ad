package check

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/osv"
)

// dependencyDeny judges only the packages that a change adds.
func dependencyDeny(ctx context.Context, e *evaluation) error {
	denied, err := deniedPackages(e.check.Names)
	if err != nil {
		return err
	}
	scope, err := newDependencyScope(ctx, e)
	if err != nil {
		return err
	}

	had := map[string][]string{}
	for _, naming := range osv.Names(e.snapshot.readerBefore(ctx), scope.files) { // a broken one's packages are new
		had[naming.File] = naming.Names
	}

	isRead := map[string]bool{}
	for _, naming := range osv.Names(e.snapshot.readerAfter(ctx), scope.files) {
		isRead[naming.File] = true
		old, wasListed := had[naming.File]
		if !scope.judges(naming.File, wasListed) {
			continue
		}
		if err := scope.reportDenied(ctx, naming, old, denied); err != nil {
			return err
		}
	}

	for _, file := range scope.writtenFiles {
		if !isRead[file] && slices.Contains(e.check.Paths, file) {
			return fmt.Errorf("%s is no manifest that Belay can read", file)
		}
	}
	return nil
}

// reportDenied reports the denied packages that a file names, and did not before.
func (d *dependencyScope) reportDenied(ctx context.Context, n osv.Naming, old []string, denied *regexp.Regexp) error {
	if n.Err != nil {
		d.report(n.File, "cannot be read, so it cannot be checked: %v", n.Err)
		return nil
	}

	added := slices.DeleteFunc(n.Names, func(name string) bool { return !denied.MatchString(foldPackage(name)) })
	added = withoutNames(added, old)
	if len(added) > 0 && n.IsLock {
		asked, err := d.askedForBefore(ctx, n)
		if err != nil {
			return err
		}
		added = withoutNames(added, asked) // to lock a package is not to add it
	}

	for _, name := range added {
		d.report(n.File, "adds the dependency %s, which is denied", name)
	}
	return nil
}

// askedForBefore returns what the manifests beside a lock file named before the change.
func (d *dependencyScope) askedForBefore(ctx context.Context, lock osv.Naming) ([]string, error) {
	all, err := d.allFiles(ctx)
	if err != nil {
		return nil, err
	}
	folder := path.Dir(lock.File)
	beside := slices.DeleteFunc(slices.Clone(all), func(file string) bool { return path.Dir(file) != folder })

	var names []string
	for _, naming := range osv.Names(d.snapshot.readerBefore(ctx), beside) {
		if !naming.IsLock && naming.Ecosystem == lock.Ecosystem && !d.ignores(naming.File) {
			names = append(names, naming.Names...)
		}
	}
	return names, nil
}

// withoutNames returns each of the names that is not among the old ones, once, however it is spelled.
func withoutNames(names, old []string) []string {
	isSeen := map[string]bool{}
	for _, name := range old {
		isSeen[foldPackage(name)] = true
	}

	var left []string
	for _, name := range names {
		if !isSeen[foldPackage(name)] {
			isSeen[foldPackage(name)] = true
			left = append(left, name)
		}
	}
	return left
}

// deniedPackages returns what matches the folded names of some packages, and of a Go module's later versions too. In a
// name, * stands for any text.
func deniedPackages(names []string) (*regexp.Regexp, error) {
	var alternatives []string
	for _, name := range names {
		quoted := regexp.QuoteMeta(foldPackage(name))
		alternatives = append(alternatives, strings.ReplaceAll(quoted, `\*`, ".*"))
	}
	return regexp.Compile(`^(?:` + strings.Join(alternatives, "|") + `)(?:/v\d+)?$`)
}

// foldPackage ignores what Python's and Rust's registries ignore in a name.
func foldPackage(name string) string {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	return strings.ReplaceAll(name, ".", "-")
}
