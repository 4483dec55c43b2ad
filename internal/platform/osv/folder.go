package osv

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// fillFromFolder goes through a folder of advisories, which may be in zip files as OSV publishes them.
func (r *Report) fillFromFolder(ctx context.Context, folder string, packages []Package) error {
	candidates := map[string][]Package{}
	for _, p := range packages {
		name := foldName(p.Ecosystem, p.Name)
		candidates[name] = append(candidates[name], p)
	}

	covered := map[string]bool{} // the ecosystems
	err := eachAdvisory(ctx, os.DirFS(folder), func(a Advisory) {
		for _, entry := range a.Affected {
			covered[entry.Package.Ecosystem] = true
			for _, p := range candidates[foldName(entry.Package.Ecosystem, entry.Package.Name)] {
				r.check(p, a)
			}
		}
	})
	if err != nil {
		return fmt.Errorf("the advisories in %s cannot be read: %w", folder, err)
	}

	for _, p := range packages {
		if !covered[p.Ecosystem] {
			r.Unknown[p] = "the folder has no advisory for " + p.Ecosystem
		}
	}
	return nil
}

func (r *Report) check(p Package, a Advisory) {
	v := a.judge(p)
	switch {
	case v.isAffected:
		r.add(p, a, v.fixed)
	case v.isUnordered:
		r.Unknown[p] = "its version cannot be compared with those of " + a.ID
	}
}

func eachAdvisory(ctx context.Context, folder fs.FS, visit func(Advisory)) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if entry.IsDir() || !mayHoldAdvisories(name) {
			return nil
		}

		f, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()

		if err := eachAdvisoryInFile(ctx, f, name, visit); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

func mayHoldAdvisories(name string) bool {
	return hasExtension(name, ".json") || hasExtension(name, ".zip")
}

func hasExtension(name, extension string) bool { return strings.ToLower(path.Ext(name)) == extension }

func eachAdvisoryInFile(ctx context.Context, f fs.File, name string, visit func(Advisory)) error {
	onDisk, isOnDisk := f.(*os.File) // a zip file inside another is not opened
	if isOnDisk && hasExtension(name, ".zip") {
		return eachAdvisoryInZip(ctx, onDisk.Name(), visit)
	}

	var a Advisory
	if err := decode(f, &a); err != nil {
		return err
	}
	visit(a)
	return nil
}

func eachAdvisoryInZip(ctx context.Context, file string, visit func(Advisory)) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer archive.Close()

	return eachAdvisory(ctx, archive, visit)
}
