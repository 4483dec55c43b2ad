package git

import (
	"os"
	"strings"
)

// pinnedSettings override those of the user's settings that would change the output that Belay parses, or make a
// command sign, fail or reach further than it was meant to. They are spelt as git hands -c on to its children.
const pinnedSettings = "'color.ui=never' 'color.diff=never' 'color.grep=never' " +
	"'log.showRoot=true' 'log.follow=false' 'log.showSignature=false' " +
	"'i18n.logOutputEncoding=UTF-8' 'i18n.commitEncoding=UTF-8' " +
	"'diff.ignoreSubmodules=none' 'diff.orderFile=" + os.DevNull + "' " +
	"'submodule.recurse=false' " +
	"'push.gpgSign=false' 'push.pushOption='"

// environment returns the variables under which git behaves the same for every user.
func environment() []string {
	settings := strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS") + " " + pinnedSettings)

	return append(Unbound(os.Environ()),
		"GIT_CONFIG_PARAMETERS="+settings,
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_GLOB_PATHSPECS=0",
		"GIT_NOGLOB_PATHSPECS=0",
		"GIT_ICASE_PATHSPECS=0",
		"LANGUAGE=C", // git tells of a full disk only in words
	)
}
