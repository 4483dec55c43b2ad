package fsx

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The limits, in bytes.
const (
	maxPath = 4096
	maxName = 255
)

// Relative cleans a slash-separated path or glob that must stay inside the worktree. The root itself is ".".
func Relative(p string) (string, error) {
	switch {
	case len(p) > maxPath:
		return "", fmt.Errorf("is longer than the limit of %d bytes", maxPath)
	case strings.ContainsFunc(p, unicode.IsControl):
		return "", errors.New("holds a control character")
	case strings.HasPrefix(p, "/"), startsWithDrive(p):
		return "", errors.New("is absolute; give it relative to the worktree's root")
	case slices.Contains(strings.Split(p, "/"), ".."):
		return "", errors.New(`holds ".."; give it relative to the worktree's root`)
	}
	return path.Clean(p), nil
}

// startsWithDrive reports whether a path begins like C:\ or C:/.
func startsWithDrive(p string) bool {
	return len(p) > 2 && p[1] == ':' && (p[2] == '/' || p[2] == '\\')
}

// Writable cleans the path of a file that Belay may write. The rules are the union of those of Linux, macOS and
// Windows, so that a change means the same on every clone.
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

// checkName judges one part of a path. The names that end in ~1 are Windows's short names for the same folders.
func checkName(name string) error {
	folded := Fold(name)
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
	case isWindowsDevice(folded):
		return errors.New("has a name that Windows reserves for a device")
	}
	return nil
}

// isWindowsDevice reports whether a folded name means a device there, which it does whatever its extension.
func isWindowsDevice(folded string) bool {
	stem, _, _ := strings.Cut(folded, ".")
	stem = strings.TrimRight(stem, " ")

	for _, port := range []string{"com", "lpt"} {
		number, isPort := strings.CutPrefix(stem, port)
		if isPort && utf8.RuneCountInString(number) == 1 {
			return strings.ContainsAny(number, "123456789¹²³")
		}
	}
	return slices.Contains([]string{"con", "prn", "aux", "nul", "conin$", "conout$"}, stem)
}

// Fold maps names that some file system takes for the same to one spelling: it ignores case, Unicode normal form and
// invisible characters.
func Fold(name string) string {
	return strings.Map(foldRune, norm.NFC.String(name))
}

func foldRune(r rune) rune {
	const dropped = -1

	isInvisible := r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
	if isInvisible {
		return dropped
	}
	return unicode.ToLower(unicode.ToUpper(r))
}
