package timeline

import (
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Not every uncommitted byte is somebody's work. These rules keep builds, caches and editors from raising alarms.
// They decide only who is told: every such file is copied, and can be restored, all the same.

// IsWork reports whether anyone would miss what an owner has in a file.
func (f File) IsWork(owner Author) bool {
	isLoose := f.Untracked || f.Ignored
	switch {
	case owner.Cosmetic:
		return false
	case owner.Tool, f.Local, owner.Doubtful:
		return true
	case isLoose && isScratch(f.Path):
		return false
	case f.Ignored:
		return false
	}
	return !isLoose || !owner.builds() || !isOutput(f.Path)
}

// IsBuilt reports whether the file is a program that a build has made, as one that is named after its folder.
func (f File) IsBuilt(owner Author) bool {
	return owner.builds() && !owner.Tool && f.Untracked && f.Version.gitMode() == git.Executable
}

// isRebuilt reports whether a step only made anew what a program had made.
// after is missing if the file is back at HEAD.
func isRebuilt(before File, owner, step Author, after content) bool {
	isRerun := owner.Command != "" && owner.Command == step.Command
	switch {
	case owner.Tool, before.Local, owner.Doubtful:
		return false
	case isRerun && (after.Exists() || before.Untracked && step.builds()):
		return true
	case isGenerated(after) && !owner.IsOutside():
		return true
	case !step.builds():
		return false
	case isLockFile(before.Path), isManifest(before.Path) && owner.builds():
		return after.Exists()
	case !before.Untracked:
		return false
	}
	return owner.builds() || after.Exists() && (after.isBinary || isOutput(before.Path))
}

// isGenerated recognises the line with which generators mark their output.
func isGenerated(c content) bool {
	return slices.ContainsFunc(c.lines[:min(len(c.lines), 10)], func(line string) bool {
		return strings.Contains(line, "DO NOT EDIT") || strings.Contains(line, "@generated")
	})
}

// IsGenerated recognises a file that a program makes, by its name or by its first lines.
func IsGenerated(file string, data []byte) bool {
	const enough = 4096
	start := content{lines: strings.Split(string(data[:min(len(data), enough)]), "\n")}
	return isLockFile(file) || isScratch(file) || path.Ext(file) == ".snap" || isGenerated(start)
}

// isHandwritten recognises a source or a document that no test has a reason to write.
func isHandwritten(f File) bool {
	const endings = " .c .cc .cpp .cs .go .h .java .js .jsx .kt .md .php .py .rb .rs .sh .swift .ts .tsx .vue "
	switch {
	case hasFolder(f.Path, "testdata", "fixtures", "golden", "snapshots", "__snapshots__", "tmp"), isScratch(f.Path):
		return false
	case f.Base.Exists():
		return !isLockFile(f.Path) && !isManifest(f.Path) && path.Ext(f.Path) != ".snap"
	case isOutput(f.Path):
		return path.Ext(f.Path) == ".sh"
	}
	return !f.Ignored && strings.Contains(endings, " "+path.Ext(f.Path)+" ")
}

func hasFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool {
		return slices.Contains(names, name)
	})
}

// isScratch recognises caches, logs and editors' own files.
func isScratch(file string) bool {
	caches := []string{
		"__pycache__", "node_modules", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".gradle", ".venv",
	}
	endings := []string{".pyc", ".o", ".class", ".log", ".swp", ".swo", ".pid", ".tsbuildinfo"}
	names := []string{".DS_Store", ".coverage", "nohup.out"}

	name := path.Base(file)
	isEditors := strings.HasSuffix(name, "~") || strings.HasPrefix(name, ".#")
	return isEditors || hasFolder(file, caches...) || slices.Contains(endings, path.Ext(name)) ||
		slices.Contains(names, name)
}

func isOutput(file string) bool {
	return hasFolder(file, "dist", "build", "target", "out", "bin", "obj", "coverage", ".next") ||
		strings.HasPrefix(path.Base(file), "coverage.")
}

func isLockFile(file string) bool {
	name := path.Base(file)
	return path.Ext(name) == ".lock" || slices.Contains([]string{"go.sum", "package-lock.json", "pnpm-lock.yaml"}, name)
}

// isManifest recognises the list of dependencies that package tools keep in order.
func isManifest(file string) bool {
	return slices.Contains([]string{"go.mod", "package.json", "Cargo.toml", "pyproject.toml"}, path.Base(file))
}

func isConflictMarker(line string) bool {
	return line == "=======" || strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ") ||
		strings.HasPrefix(line, "||||||| ")
}

// isBackup recognises the copy that a tool leaves beside a file. Lines that are only there are gone.
func isBackup(file string) bool {
	return strings.HasSuffix(file, "~") || strings.HasSuffix(file, "-e") ||
		slices.Contains([]string{".bak", ".orig", ".old", ".rej", ".tmp", ".backup"}, path.Ext(file))
}
