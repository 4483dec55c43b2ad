package timeline

import (
	"path"
	"slices"
	"strings"
)

// Not every uncommitted byte is somebody's work. These rules keep builds, caches and editors from raising alarms.
// They decide only who is told: every such file is copied, and can be restored, all the same.

// isWork reports whether anyone would miss what an owner has in a file.
func isWork(f File, owner Author) bool {
	isLoose := f.Untracked || f.Ignored
	switch {
	case owner.Cosmetic:
		return false
	case owner.Tool, f.Local:
		return true
	case isLoose && isScratch(f.Path):
		return false
	case f.Ignored:
		return false
	}
	return !isLoose || !owner.builds() || !isOutput(f.Path)
}

// isRebuilt reports whether a step only made anew what a program had made.
func isRebuilt(before File, owner, step Author, after content) bool {
	switch {
	case owner.Tool, before.Local:
		return false
	case owner.Command != "" && owner.Command == step.Command:
		return true
	case !step.builds():
		return false
	case isLockFile(before.Path):
		return after.Exists()
	case !before.Untracked:
		return false
	}
	return owner.builds() || after.Exists() && (after.isBinary || isOutput(before.Path))
}

func hasFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(names, name) })
}

// isScratch recognises caches, logs and editors' own files.
func isScratch(file string) bool {
	name := path.Base(file)
	return hasFolder(file, "__pycache__", "node_modules", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".gradle", ".venv") ||
		slices.Contains([]string{".pyc", ".o", ".class", ".log", ".swp", ".swo", ".pid", ".tsbuildinfo"}, path.Ext(name)) ||
		slices.Contains([]string{".DS_Store", ".coverage", "nohup.out"}, name) ||
		strings.HasSuffix(name, "~") || strings.HasPrefix(name, ".#")
}

func isOutput(file string) bool {
	return hasFolder(file, "dist", "build", "target", "out", "bin", "obj", "coverage", ".next") ||
		strings.HasPrefix(path.Base(file), "coverage.")
}

func isLockFile(file string) bool {
	name := path.Base(file)
	return path.Ext(name) == ".lock" || slices.Contains([]string{"go.sum", "package-lock.json", "pnpm-lock.yaml"}, name)
}

func isConflictMarker(line string) bool {
	return line == "=======" || strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ") || strings.HasPrefix(line, "||||||| ")
}

// isBackup recognises the copy that a tool leaves beside a file. Lines that are only there are gone.
func isBackup(file string) bool {
	return strings.HasSuffix(file, "~") || strings.HasSuffix(file, "-e") ||
		slices.Contains([]string{".bak", ".orig", ".old", ".rej", ".tmp", ".backup"}, path.Ext(file))
}
