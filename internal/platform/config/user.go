package config

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/text"
)

// User holds the settings that send text elsewhere or spend money. A repository cannot set them.
type User struct {
	Embeddings struct {
		URL   string `json:"url" is:"line" doc:"An OpenAI-compatible endpoint, like http://localhost:11434/v1"`
		Model string `json:"model" is:"word" doc:"Its model"`
		Key   string `json:"-"`
	} `json:"embeddings" doc:"Search by meaning too"`
	Capture struct {
		AtSessionEnd bool     `json:"at_session_end" doc:"Have your harness propose notes from each session's transcript"`
		Args         []string `json:"args" doc:"More arguments for it, such as a cheaper model"`
	} `json:"capture" doc:"Notes that nobody asked for"`
	Workers []Worker `json:"worker" doc:"Programs to dispatch to, in every repository"`
	Deps    struct {
		Source string `json:"source" is:"line" doc:"An OSV-compatible endpoint, or a folder of advisories"`
	} `json:"deps" doc:"Where known vulnerabilities are looked up"`
	Update struct {
		Source string `json:"source" is:"line" doc:"The git repository whose tags are Belay's releases"`
	} `json:"update" doc:"Where belay env --check-update looks"`
}

// LoadUser reads the user's settings. Variables win over the file.
func LoadUser() (u User, err error) {
	dir, homeless := UserDir()
	name := filepath.Join(dir, "config.toml")
	if data, err := os.ReadFile(name); homeless == nil && !fsx.Missing(err) {
		var issues fault.Issues
		decode(text.Decode(data), &u, &issues)
		if validateWorkers(u.Workers, &issues); err != nil || len(issues) > 0 {
			return User{}, cmp.Or(err, error(fault.New(fault.Invalid, "%s: %s", name, issues).WithHint("Correct that file.")))
		}
	}
	e := &u.Embeddings
	e.URL, e.Model, e.Key = cmp.Or(os.Getenv("BELAY_EMBED_URL"), e.URL), cmp.Or(os.Getenv("BELAY_EMBED_MODEL"), e.Model), os.Getenv("BELAY_EMBED_KEY")
	return u, nil
}
