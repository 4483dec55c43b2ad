package guard

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// approval is all that a person agrees to: one command in one clone, with what
// it is given. It is kept outside the repository, so that cloning trusts nothing.
type approval struct {
	Repository string   `json:"repository"`
	Command    []string `json:"command"`
	Env        []string `json:"env,omitempty"`
	Needs      []string `json:"needs,omitempty"`
}

// approvalOf returns an approval and the file that would hold it. One file for
// each needs no lock, and lets a person withdraw one by deleting it.
func approvalOf(repo git.Repo, c config.Check) (name string, content []byte, err error) {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", nil, fault.New(fault.IO, "there is no place for approvals: %v", err).WithHint("Set HOME or XDG_CONFIG_HOME.")
		}
		dir = filepath.Join(home, ".config")
	}
	content, err = json.Marshal(approval{repo.CommonDir, c.Command, c.Env, c.Needs})
	return filepath.Join(dir, "belay", "trust", fsx.Sum(content)+".json"), append(content, '\n'), err
}

// Trusted reports whether a person has approved exactly this guard in this clone.
func Trusted(repo git.Repo, c config.Check) bool {
	name, _, err := approvalOf(repo, c)
	_, missing := os.Stat(name)
	return cmp.Or(err, missing) == nil
}

// Trust approves a guard, or withdraws that.
func Trust(repo git.Repo, c config.Check, trusted bool) error {
	name, content, err := approvalOf(repo, c)
	switch {
	case err != nil:
		return err
	case trusted:
		return fsx.Save(name, content)
	default:
		return os.RemoveAll(name)
	}
}

// Spell shows a command so that its words can be told apart.
func Spell(command []string) string {
	words := make([]string, len(command))
	for i, word := range command {
		if words[i] = strconv.Quote(word); words[i] == `"`+word+`"` && !strings.ContainsAny(word, " '") {
			words[i] = word
		}
	}
	return strings.Join(words, " ")
}
