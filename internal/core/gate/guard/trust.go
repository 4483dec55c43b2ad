package guard

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// approval is all that a person agrees to: one command in one clone, with what
// it is given. It is kept outside the repository, so that cloning trusts nothing.
type approval struct {
	Repository string `json:"repository"`
	config.Program
}

// approvals returns the folder of one clone's approvals.
func approvals(repo git.Repo) (string, error) {
	dir, err := config.UserDir()
	return filepath.Join(dir, "trust", fsx.Sum([]byte(repo.CommonDir))[:20]), err
}

// approvalOf returns an approval and the file that would hold it. One file for
// each needs no lock, and lets a person withdraw one by deleting it.
func approvalOf(repo git.Repo, p config.Program) (name string, content []byte, err error) {
	dir, err := approvals(repo)
	if err != nil {
		return "", nil, err
	}
	content, err = json.Marshal(approval{repo.CommonDir, p})
	return filepath.Join(dir, fsx.Sum(content)+".json"), append(content, '\n'), err
}

// Trusted reports whether a person has approved exactly this program in this clone.
func Trusted(repo git.Repo, p config.Program) bool {
	name, _, err := approvalOf(repo, p)
	_, missing := os.Stat(name)
	return cmp.Or(err, missing) == nil
}

// Trust approves a program.
func Trust(repo git.Repo, p config.Program) error {
	name, content, err := approvalOf(repo, p)
	if err != nil {
		return err
	}
	return fsx.Save(name, content)
}

// Revoke withdraws all of a clone's approvals, also of commands that its config no longer names.
func Revoke(repo git.Repo) error {
	dir, err := approvals(repo)
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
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
