package gate

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// risk is a change's class, for whoever reviews it.
type risk string

const (
	lowRisk    risk = "low"
	mediumRisk risk = "medium"
	highRisk   risk = "high"
)

// Choices implements schema.Chooser. The lowest comes first.
func (risk) Choices() []string {
	return []string{string(lowRisk), string(mediumRisk), string(highRisk)}
}

// higherRisk returns the higher of two classes. "" is below all.
func higherRisk(a, b risk) risk {
	order := a.Choices()
	if slices.Index(order, string(b)) > slices.Index(order, string(a)) {
		return b
	}
	return a
}

// riskOf returns the least class that some files can have. An author may only raise it.
func riskOf(files []record.File) risk {
	least := lowRisk
	for _, f := range files {
		if isHighRisk(f) {
			return highRisk
		}
		if f.Before.Exists() {
			least = mediumRisk
		}
	}
	return least
}

func isHighRisk(f record.File) bool {
	isDeleted := !f.After.Exists()
	isSetting := f.Path == config.Path || strings.HasPrefix(f.Path, ".github/workflows/")

	mode := tree.GitMode(f.After)
	becomesSpecial := mode != git.Regular && mode != tree.GitMode(f.Before) // executable, a symlink or a submodule

	return isDeleted || isSetting || becomesSpecial || osv.IsKnown(f.Path)
}
