package config

import (
	"bytes"
	"io"
	"os"
	"regexp"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Path is where the file lives in a worktree.
const Path = ".belay/config.toml"

// Misnamed reports whether a file looks like settings in a format that Belay does not read.
func Misnamed(name string) bool {
	return regexp.MustCompile(`(?i)\.(ya?ml|json|toml\.txt)$`).MatchString(name)
}

// Load reads the worktree's settings. A linked worktree without the file uses the main worktree's, since init commits
// nothing. With no file at all, the defaults hold and Project is empty.
func Load(repo git.Repo) (Config, error) {
	file, err := os.Open(repo.Path(Path))
	if fsx.Missing(err) {
		main, found := repo.Sibling(git.MainWorktree)
		if found && main != repo {
			return Load(main)
		}
		return Parse(nil)
	}
	if err != nil {
		return Config{}, err
	}
	defer file.Close()

	return read(file)
}

// LoadFrom reads the settings of the project in a folder. Project is empty if it has none.
func LoadFrom(dir string) (Config, error) {
	return Load(git.Repo{Root: dir, Worktree: git.MainWorktree})
}

// At reads a commit's settings. Without any, the defaults hold. A file that is not valid counts as found.
func At(objects *git.Objects, commit string) (settings Config, found bool, err error) {
	data, err := objects.Read(commit+":"+Path, schema.MaxText)
	if fault.Is(err, fault.NotFound) {
		defaults, err := Parse(nil)
		return defaults, false, err
	}
	if err != nil {
		return Config{}, false, err
	}

	settings, err = read(bytes.NewReader(data))
	if err != nil {
		invalid := fault.From(err)
		invalid.Message = "in commit " + text.Clip(commit, 12) + ", " + invalid.Message
		return Config{}, true, invalid
	}
	return settings, true, nil
}

// read reads settings from a file as people save it.
func read(r io.Reader) (Config, error) {
	data, err := io.ReadAll(io.LimitReader(text.NewReader(r), schema.MaxText+1))
	if err != nil {
		return Config{}, err
	}
	return Parse(data)
}

// Parse reads settings and reports all their faults.
func Parse(data []byte) (Config, error) {
	var (
		config Config
		issues fault.Issues
	)
	Decode(data, &config, &issues)
	config.validate(&issues)
	if len(issues) > 0 {
		invalid := issues.As(fault.Invalid).WithHint("Correct %s. `belay schema config` lists its settings.", Path)
		invalid.Message = Path + ": " + invalid.Message
		return Config{}, invalid
	}

	config.Sum = fsx.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	return config, nil
}
