package guard

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// approval is all that a person agrees to: one command in one clone, with what it is given. It is kept outside the
// repository, so that cloning trusts nothing.
type approval struct {
	Repository string `json:"repository"`
	config.Program
}

// approvalsDir returns the folder of one clone's approvals.
func approvalsDir(repo git.Repo) (string, error) {
	dir, err := config.UserDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "trust", fsx.Sum([]byte(repo.CommonDir))[:20]), nil
}

// approvalFile returns the file that would hold an approval, and its content. One file for each needs no lock, and lets
// a person withdraw one by deleting it.
func approvalFile(repo git.Repo, p config.Program) (name string, content []byte, err error) {
	dir, err := approvalsDir(repo)
	if err != nil {
		return "", nil, err
	}

	data, err := json.Marshal(approval{Repository: repo.CommonDir, Program: p})
	if err != nil {
		return "", nil, err
	}
	name = filepath.Join(dir, fsx.Sum(data)+".json")
	return name, append(data, '\n'), nil
}

// Trusted reports whether a person has approved exactly this program in this clone.
func Trusted(repo git.Repo, p config.Program) bool {
	name, _, err := approvalFile(repo, p)
	if err != nil {
		return false
	}

	_, err = os.Stat(name)
	return err == nil
}

// Untrusted returns a finding for each guard that no person has approved.
func Untrusted(repo git.Repo, guards []config.Check) []fault.Finding {
	const advice = "a person approves the commands in " + config.Path + " with `belay trust`"

	var findings []fault.Finding
	for _, g := range guards {
		if !Trusted(repo, g.Program()) {
			message := Spell(g.Command) + " is not trusted; " + advice
			findings = append(findings, fault.Finding{Check: g.Name(), Message: message})
		}
	}
	return findings
}

// Describe shows a person all that trust in a program covers.
func Describe(p config.Program) string {
	given := slices.Concat(p.Env, p.Needs)
	if len(given) == 0 {
		return Spell(p.Command)
	}
	return Spell(p.Command) + " (given " + Spell(given) + ")"
}

// Trust approves a program.
func Trust(repo git.Repo, p config.Program) error {
	name, content, err := approvalFile(repo, p)
	if err != nil {
		return err
	}
	return fsx.Save(name, content)
}

// Revoke withdraws all of a clone's approvals, also of commands that its config no longer names.
func Revoke(repo git.Repo) error {
	dir, err := approvalsDir(repo)
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
