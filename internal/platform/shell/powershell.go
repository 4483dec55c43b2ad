package shell

import (
	"slices"
	"strings"
)

// AnalysePowerShell reads a line of PowerShell that starts in dir. It finds what the line shares with sh, such as git,
// rm and redirections. Any line may do more than that, so the plan is always opaque.
func AnalysePowerShell(line, dir string) Plan {
	plan := Analyse(strings.ReplaceAll(line, `\`, "/"), dir) // there it separates folders, and escapes nothing
	if !plan.Opaque() {
		plan.Programs = []Program{{Dir: dir, Input: line}}
	}

	// What it shows and what it writes follow PowerShell's rules for options, quotes and encodings.
	plan.Effects = slices.DeleteFunc(plan.Effects, func(e Effect) bool { return e.Op == Read || e.Op == Patch })
	for i := range plan.Effects {
		plan.Effects[i].Text = nil
	}
	return plan
}
