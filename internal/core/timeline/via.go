package timeline

import (
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
)

// ViaFor returns the step's tool or command, as far as a caller may see it. Masking finds only the credentials that
// look like any, and a command may spell out an ignored file, so its arguments do not leave the machine.
func (s Step) ViaFor(origin workspace.Origin) string {
	isBelays := s.Kind == Reverting || s.Change != ""
	if origin.Surface != workspace.HTTP || isBelays {
		return s.Via
	}

	// These programs' first argument is a subcommand or a target.
	named := regexp.MustCompile(`^((?:git|go|make|npm|pnpm|yarn|cargo) [a-z][a-z-]*)(\s|$)`).FindStringSubmatch(s.Via)
	switch {
	case named == nil:
		return programOf(s.Via)
	case named[1] == s.Via:
		return s.Via
	}
	return named[1] + " …"
}

// programOf is Unquoted, also for a command whose first word is more than a name.
func programOf(command string) string {
	cut := Unquoted(command)
	if strings.ContainsAny(cut, "<>|&;$`'\"(:") {
		return "…"
	}
	return cut
}
