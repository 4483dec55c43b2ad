package git

import (
	"context"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// IndexSize returns the number of entries in the index, without starting git. It is 0 if that cannot be read.
func (r Repo) IndexSize() int {
	file, err := os.Open(r.Own("index"))
	if err != nil {
		return 0
	}
	defer file.Close()

	var header [12]byte // a signature, a version, and the number
	if _, err := io.ReadFull(file, header[:]); err != nil {
		return 0
	}
	return int(binary.BigEndian.Uint32(header[8:]))
}

// StatusSources lists the files, other than the worktree's, on which Status depends. Some need not exist.
func (r Repo) StatusSources(ctx context.Context) ([]string, error) {
	fields, err := r.runFields(ctx, "config", "--list", "--show-origin", "-z")
	if err != nil {
		return nil, err
	}

	sources := slices.Concat(r.ownSources(), usersSources())
	for ; len(fields) >= 2; fields = fields[2:] {
		origin, isFile := strings.CutPrefix(fields[0], "file:")
		origin = fsx.Absolute(r.Root, origin)
		if isFile {
			sources = append(sources, origin)
		}

		key, value, _ := strings.Cut(fields[1], "\n")
		switch {
		case key == "core.excludesfile", key == "core.attributesfile":
			sources = append(sources, settingPath(r.Root, value))
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"):
			sources = append(sources, settingPath(filepath.Dir(origin), value))
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources), nil
}

func (r Repo) ownSources() (sources []string) {
	for _, name := range []string{"index", "HEAD", "config.worktree", "info/sparse-checkout", excludesName} {
		sources = append(sources, r.Own(name))
	}

	shared := []string{"config", "info/exclude", "info/attributes", "packed-refs", "reftable/tables.list"}
	if branch := r.Branch(); branch != "" {
		shared = append(shared, "refs/heads/"+branch)
	}
	for _, name := range shared {
		sources = append(sources, filepath.Join(r.CommonDir, name))
	}
	return append(sources, r.Own("reftable/tables.list"))
}

// usersSources lists the files that git reads if they exist, though no setting names them.
func usersSources() []string {
	home, _ := os.UserHomeDir() // then git has no such files either
	dir := os.Getenv("XDG_CONFIG_HOME")
	if dir == "" {
		dir = filepath.Join(home, ".config")
	}
	return []string{
		filepath.Join(home, ".gitconfig"),
		filepath.Join(dir, "git", "config"),
		filepath.Join(dir, "git", "ignore"),
		filepath.Join(dir, "git", "attributes"),
		os.Getenv("GIT_CONFIG_GLOBAL"),
		os.Getenv("GIT_CONFIG_SYSTEM"),
		"/etc/gitconfig",
		"/etc/gitattributes",
	}
}

// settingPath resolves a path in one of git's settings.
func settingPath(dir, value string) string {
	if rest, isInHome := strings.CutPrefix(value, "~/"); isInHome {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return fsx.Absolute(dir, value)
}

// StatusVariables lists the variables on which Status depends, with their values.
func StatusVariables() []string {
	variables := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		isPrefix := func(prefix string) bool { return strings.HasPrefix(entry, prefix) }
		return !slices.ContainsFunc([]string{"HOME=", "XDG_CONFIG_HOME=", "GIT_CONFIG", "GIT_ATTR"}, isPrefix)
	})
	slices.Sort(variables)
	return variables
}
