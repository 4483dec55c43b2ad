package schema

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Format says what a string holds, which sets its limit and its usual spelling.
type Format string

// The formats.
const (
	Text     Format = ""         // kept as given
	Content  Format = "content"  // a file's bytes, kept as given
	Line     Format = "line"     // a title
	Word     Format = "word"     // a name, a tag or an id
	Pattern  Format = "pattern"  // a file, folder or glob in the worktree
	File     Format = "file"     // a file that Belay may write
	Hex      Format = "hex"      // a digest, or the start of one
	SHA256   Format = "sha256"   // a whole digest
	Mode     Format = "mode"     // permission bits in octal
	Duration Format = "duration" // like 90s
	Time     Format = "time"     // a date, with or without a time of day
)

// Limits of strings, in bytes.
const (
	MaxContent  = 256 << 20
	MaxSettings = 64 << 20 // a file of another program's, which may keep its history there
	MaxText     = 1 << 20
	MaxLine     = 4096
	MaxWord     = 256
)

// Limit returns the most bytes that a string of the format may have, or 0 if there is no such format.
func (f Format) Limit() int {
	switch f {
	case Content:
		return MaxContent/3*4 + 4 // room for base64; the gate counts the real bytes
	case Text:
		return MaxText
	case Line, Pattern, File:
		return MaxLine
	case Word, Hex, SHA256, Mode, Duration, Time:
		return MaxWord
	default:
		return 0
	}
}

// Clean checks s and returns its usual spelling.
func (f Format) Clean(s string) (string, error) {
	if err := f.checkBytes(s); err != nil {
		return "", err
	}

	cleaned, err := f.respell(s)
	if err != nil {
		return "", fmt.Errorf("%s %w", Quote(f.trim(s)), err)
	}
	return cleaned, nil
}

func (f Format) checkBytes(s string) error {
	switch {
	case len(s) > f.Limit():
		return fmt.Errorf("is %d bytes long; the limit is %s", len(s), text.Size(min(f.Limit(), MaxContent)))
	case !utf8.ValidString(s):
		return errors.New("is not valid UTF-8")
	case f != Content && strings.ContainsRune(s, 0):
		return errors.New("holds a NUL character")
	default:
		return nil
	}
}

// trim drops the spaces around s, unless they are part of it.
func (f Format) trim(s string) string {
	if f == Text || f == Content || f == File {
		return s
	}
	return strings.TrimSpace(s)
}

// respell gives s the format's usual spelling. Its errors read as the end of a sentence about s.
func (f Format) respell(s string) (string, error) {
	if f == File {
		return fsx.Writable(s)
	}

	s = f.trim(s)
	if s == "" {
		return "", nil
	}

	switch f {
	case Pattern:
		return glob.Clean(s)
	case Hex:
		return cleanHex(s)
	case SHA256:
		return cleanSHA256(s)
	case Mode:
		return cleanMode(s)
	case Duration:
		return cleanDuration(s)
	case Time:
		return cleanTime(s)
	default:
		return s, nil
	}
}

func cleanHex(s string) (string, error) {
	digits := strings.TrimPrefix(strings.ToLower(s), "sha256:")
	if digits == "" || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", errors.New("is not a digest in hex")
	}
	return digits, nil
}

func cleanSHA256(s string) (string, error) {
	digits, err := cleanHex(s)
	if err != nil {
		return "", err
	}
	if len(digits) != 64 {
		return "", errors.New("is not a SHA-256 of 64 hex digits")
	}
	return digits, nil
}

func cleanMode(s string) (string, error) {
	const ownerReads = 0o400

	digits := strings.TrimPrefix(s, "0o")
	if len(digits) == len("100644") { // as git writes it
		digits = strings.TrimPrefix(digits, "100")
	}

	bits, err := strconv.ParseUint(digits, 8, 32)
	if err != nil || bits > 0o777 || bits&ownerReads == 0 {
		return "", errors.New(`is not a mode like "0644" or "0755" that its owner can read`)
	}
	return fmt.Sprintf("%04o", bits), nil
}
