// Package token keeps the tokens by which callers over HTTP are known. They belong to one clone, and never sync.
package token

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Role is input that says what a token's holder may do.
type Role string

// The roles.
const (
	Agent  Role = "agent"
	Person Role = "person"
	Viewer Role = "viewer" // only reads
)

// Choices implements schema.Chooser.
func (Role) Choices() []string { return []string{string(Agent), string(Person), string(Viewer)} }

// Holder is whom a token stands for.
type Holder struct {
	Name  string    `json:"name"`
	Role  Role      `json:"role"`
	Model string    `json:"model,omitempty"`
	At    time.Time `json:"at"`
	Token string    `json:"token,omitempty"` // only when it is made

	file string
}

// Print implements term.Printer.
func (h Holder) Print(p *term.Page) {
	p.Row(h.Name, string(h.Role), "since "+h.At.Local().Format(time.DateOnly))
	if h.Token == "" {
		return
	}

	p.Line("%s", h.Token)
	p.Aside("This is the only time that it is shown. From now on, `belay serve` asks every caller for a token.")
	p.Aside("Its holder can read all of the project's records, apart from private ones.")
}

// Find returns the holder of a token that has not been revoked.
func Find(repo git.Repo, token string) (Holder, bool) {
	return readHolder(fileOf(repo, token))
}

// InUse reports whether a token was ever made, so that revoking the last one does not open the server to everyone.
func InUse(repo git.Repo) bool {
	_, err := os.Stat(statedir.Of(repo).Tokens())
	return !fsx.Missing(err)
}

// fileOf names a token's file after its hash. A token is random, so a plain hash is enough to hide it.
func fileOf(repo git.Repo, token string) string {
	return statedir.Of(repo).Token(fsx.Sum([]byte(token)))
}

// readHolder reads a token's file. One that is missing or damaged stands for nobody.
func readHolder(file string) (Holder, bool) {
	data, err := os.ReadFile(file)
	if err != nil {
		return Holder{}, false
	}

	holder := Holder{file: file}
	if err := json.Unmarshal(data, &holder); err != nil {
		return Holder{}, false
	}
	return holder, holder.Name != ""
}

// allHolders returns everyone who has a token, by name.
func allHolders(repo git.Repo) []Holder {
	dir := statedir.Of(repo).Tokens()
	entries, _ := os.ReadDir(dir) // there may be none

	var holders []Holder
	for _, entry := range entries {
		if holder, ok := readHolder(filepath.Join(dir, entry.Name())); ok {
			holders = append(holders, holder)
		}
	}
	slices.SortFunc(holders, func(a, b Holder) int { return strings.Compare(a.Name, b.Name) })
	return holders
}

// holdersNamed returns the holders with a name. There can be several if two tokens were added at the same moment.
func holdersNamed(repo git.Repo, name string) []Holder {
	return slices.DeleteFunc(allHolders(repo), func(h Holder) bool { return !isSameName(h.Name, name) })
}

func isSameName(a, b string) bool { return fsx.Fold(a) == fsx.Fold(b) }

// issue makes a token for a holder. Only its hash is kept.
func issue(repo git.Repo, holder Holder) (string, error) {
	data, err := json.Marshal(holder)
	if err != nil {
		return "", err
	}

	token := "belay_" + strings.ToLower(rand.Text())
	if err := fsx.Replace(fileOf(repo, token), 0o600, fsx.Bytes(data)); err != nil {
		return "", err
	}
	return token, nil
}

// withdraw deletes a holder's token, so that no crash can bring it back.
func withdraw(holder Holder) error {
	if err := os.Remove(holder.file); err != nil {
		return err
	}
	return fsx.SyncDir(filepath.Dir(holder.file))
}
