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
	"'submodule.recurse=false' 'core.ignoreStat=false' " +
	"'pull.twohead=ort' 'rerere.enabled=false' 'merge.conflictStyle=merge' 'trailer.ifMissing=add' " +
	"'push.gpgSign=false' 'push.pushOption='"

// settingsVariable returns the variable with the caller's own settings, the pinned ones, and some more in that spelling.
func settingsVariable(more string) string {
	settings := os.Getenv("GIT_CONFIG_PARAMETERS") + " " + pinnedSettings + " " + more
	return "GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(settings)
}

// withoutMergeOptions returns the variable that empties branch.NAME.mergeOptions, where any option of a merge may be.
func (r Repo) withoutMergeOptions() string {
	branch := strings.ReplaceAll(r.Branch(), "'", `'\''`)
	return settingsVariable("'branch." + branch + ".mergeOptions'=''")
}

// environment returns the variables under which git behaves the same for every user.
func environment() []string {
	return append(Unbound(os.Environ()),
		settingsVariable(""),
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_GLOB_PATHSPECS=0",
		"GIT_NOGLOB_PATHSPECS=0",
		"GIT_ICASE_PATHSPECS=0",
		"LANGUAGE=C", // git tells of a full disk only in words
	)
}
