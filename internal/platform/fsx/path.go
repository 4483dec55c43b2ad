package fsx

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	maxPath = 4096
	maxName = 255
)

// Missing reports whether err means that nothing is at a path.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Inside reports whether path is dir or lies under it. It compares names
// only, so resolve symlinks first.
func Inside(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Resolve follows the symlinks in an absolute name, also where it or their targets do not exist yet.
func Resolve(name string) string {
	const maxLinks = 40
	rest := ""
	for links := 0; links < maxLinks && name != filepath.Dir(name); {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return filepath.Join(resolved, rest)
		}
		if target, err := os.Readlink(name); err != nil {
			name, rest = filepath.Dir(name), filepath.Join(filepath.Base(name), rest)
		} else if links++; filepath.IsAbs(target) {
			name = target
		} else {
			name = filepath.Join(Resolve(filepath.Dir(name)), target)
		}
	}
	return filepath.Join(name, rest)
}

// Absolute names a path from a folder, which may itself be relative.
func Absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// ClockLag is the most by which a file's stamp lags behind the moment of its writing.
const ClockLag = 10 * time.Millisecond

// LastChange returns when a file was last changed or, by its folder, deleted.
func LastChange(name string) time.Time {
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if info, err := os.Lstat(name); err == nil {
			return Changed(info)
		}
	}
	return time.Time{}
}

// Relative cleans a slash-separated path or glob that must stay inside the
// worktree. The root itself is ".".
func Relative(p string) (string, error) {
	switch {
	case len(p) > maxPath:
		return "", fmt.Errorf("is longer than the limit of %d bytes", maxPath)
	case strings.ContainsFunc(p, unicode.IsControl):
		return "", errors.New("holds a control character")
	case strings.HasPrefix(p, "/"), len(p) > 2 && p[1] == ':' && (p[2] == '/' || p[2] == '\\'):
		return "", errors.New("is absolute; give it relative to the worktree's root")
	case slices.Contains(strings.Split(p, "/"), ".."):
		return "", errors.New(`holds ".."; give it relative to the worktree's root`)
	}
	return path.Clean(p), nil
}

// Writable cleans the path of a file that Belay may write. The rules are the
// union of those of Linux, macOS and Windows, so that a change means the same
// on every clone.
func Writable(p string) (string, error) {
	clean, err := Relative(p)
	if err != nil {
		return "", err
	}
	if clean == "." || strings.HasSuffix(p, "/") {
		return "", errors.New("names a folder, not a file")
	}
	for name := range strings.SplitSeq(clean, "/") {
		if err := checkName(name); err != nil {
			return "", err
		}
	}
	return clean, nil
}

func checkName(name string) error {
	folded := Fold(name)
	stem, _, _ := strings.Cut(folded, ".")
	switch {
	case len(name) > maxName:
		return fmt.Errorf("has a name longer than %d bytes", maxName)
	case !utf8.ValidString(name):
		return errors.New("has a name that is not UTF-8, which macOS does not allow")
	case strings.Contains(name, `\`):
		return errors.New("holds a backslash; use forward slashes")
	case strings.ContainsAny(name, `<>:"|?*`):
		return errors.New(`holds one of < > : " | ? *, which Windows does not allow`)
	case strings.HasSuffix(name, "."), strings.HasSuffix(name, " "):
		return errors.New("has a name that ends in a dot or a space, which Windows drops")
	case folded == ".git", folded == "git~1":
		return errors.New("is inside .git")
	case folded == ".belay", folded == "belay~1":
		return errors.New("is inside .belay, which holds the policy")
	case isDevice(strings.TrimRight(stem, " ")):
		return errors.New("has a name that Windows reserves for a device")
	}
	return nil
}

func isDevice(stem string) bool {
	for _, port := range []string{"com", "lpt"} {
		if n, ok := strings.CutPrefix(stem, port); ok && len([]rune(n)) == 1 {
			return strings.ContainsAny(n, "123456789¹²³")
		}
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul", "conin$", "conout$"}, stem)
}

// Fold maps names that some file system takes for the same to one spelling:
// it ignores case, Unicode normal form and invisible characters.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFC.String(name))
}
