package config

import (
	"bytes"
	"context"
	"io"
	"os"
	"regexp"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Path is where the file lives in a worktree.
const Path = ".belay/config.toml"

// Misnamed reports whether a file looks like settings in a format that Belay does not read.
func Misnamed(name string) bool {
	return regexp.MustCompile(`(?i)\.(ya?ml|json|toml\.txt)$`).MatchString(name)
}

// Load reads the worktree's settings. A sparse checkout without the file uses the committed one, and a linked worktree
// without it the main worktree's, since init commits nothing. With no file at all, the defaults hold and Project is
// empty.
func Load(repo git.Repo) (Config, error) {
	file, err := os.Open(repo.Path(Path))
	if fsx.Missing(err) {
		return loadFromElsewhere(repo)
	}
	if err != nil {
		return Config{}, err
	}
	defer file.Close()

	return read(file)
}

func loadFromElsewhere(repo git.Repo) (Config, error) {
	committed, err := LeftOut(repo)
	if err != nil {
		return Config{}, err
	}
	if committed != nil {
		return read(bytes.NewReader(committed))
	}

	main, found := repo.Sibling(git.MainWorktree)
	if found && main != repo {
		return Load(main)
	}
	return Parse(nil)
}

// LeftOut returns the committed file for a worktree that lacks it, if that may be a sparse checkout. Otherwise it
// returns nil. Every hook asks, so the answer is kept until HEAD or the index changes.
func LeftOut(repo git.Repo) ([]byte, error) {
	if !repo.MayBeSparse() {
		return nil, nil
	}

	state := statedir.Of(repo)
	cache := state.ConfigCache(repo.Worktree)
	stamp := []byte(repo.Stamp() + "\n")
	cached, _ := os.ReadFile(cache) // there may be none yet
	data, isCurrent := bytes.CutPrefix(cached, stamp)

	if !isCurrent {
		var err error
		data, err = readCommitted(repo)
		if err != nil {
			return nil, err
		}
		if state.WasSetUp() {
			_ = fsx.Save(cache, append(stamp, data...)) // it only saves work
		}
	}
	if len(data) == 0 {
		return nil, nil
	}
	return data, nil
}

// readCommitted returns nil if HEAD lacks the file.
func readCommitted(repo git.Repo) ([]byte, error) {
	objects := repo.Objects(context.Background())
	defer objects.Close()

	data, err := objects.Read("HEAD:"+Path, schema.MaxText)
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	return data, err
}

// LoadFrom reads the settings of the project in a folder. Project is empty if it has none.
func LoadFrom(dir string) (Config, error) {
	return Load(git.Repo{Root: dir, Worktree: git.MainWorktree})
}

// At reads a commit's settings. Without any, the defaults hold. A file that is not valid counts as found, and
// gives what Parse does.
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
		return settings, true, invalid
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

// Parse reads settings and reports all their faults. Beside that error it returns the part that is valid, for those
// who cannot stop, such as hooks.
func Parse(data []byte) (Config, error) {
	sum := fsx.Sum(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))

	config, issues := decodeConfig(data)
	if len(issues) == 0 {
		config.Sum = sum
		return config, nil
	}

	invalid := issues.As(fault.Invalid).WithHint("Correct %s. `belay schema config` lists its settings.", Path)
	invalid.Message = Path + ": " + invalid.Message

	config = validPart(data)
	config.Sum = sum
	config.Fault = invalid.Message
	return config, invalid
}

func decodeConfig(data []byte) (Config, fault.Issues) {
	var (
		config Config
		issues fault.Issues
	)
	decodeAs(configType(), data, &config, &issues)
	config.validate(&issues)
	return config, issues
}
