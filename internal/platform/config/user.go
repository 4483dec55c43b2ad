package config

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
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
	Runners Runners  `json:"runner" is:"default={}" doc:"Sandboxes, containers and VMs"`
	Deps    struct {
		Source string `json:"source" is:"line" doc:"An OSV-compatible endpoint, or a folder of advisories"`
	} `json:"deps" doc:"Where known vulnerabilities are looked up"`
	Digest struct {
		Speak []string `json:"speak" doc:"A text-to-speech command. The text is on stdin, and {file} is where it writes"`
	} `json:"digest" doc:"The digest as audio"`
	Update struct {
		Source string `json:"source" is:"line" doc:"The git repository whose tags are Belay's releases"`
	} `json:"update" doc:"Where belay env --check-update looks"`
}

// Runners holds the settings of the runners that keep a worker apart from the machine.
type Runners struct {
	Network   bool     `json:"network" is:"default=true" doc:"They can reach the network, as a harness must"`
	Ports     []int    `json:"ports" is:"min=1024 max=65535" doc:"The ports of your loopback that a sandbox or a VM reaches, such as a local model's"`
	Env       []string `json:"env" is:"word" doc:"The variables that a container or a VM gets, such as ANTHROPIC_API_KEY"`
	Share     []string `json:"share" is:"pattern" doc:"Files of your home folder that are copied into a sandbox's own, such as a harness's login"`
	Container struct {
		Image  string   `json:"image" is:"line" doc:"One that has your harness and your toolchains"`
		Engine Engine   `json:"engine" doc:"Default: podman if it is on PATH"`
		Args   []string `json:"args" doc:"More arguments for its run command"`
	} `json:"container" doc:"Podman or Docker"`
	VM struct {
		Root   string `json:"root" is:"line" doc:"A root file system as a tar file, as podman export writes it"`
		Kernel string `json:"kernel" is:"line" doc:"Default: the last /boot/vmlinuz-*"`
		Memory int    `json:"memory" is:"min=256 max=1048576 default=2048" doc:"MiB, which also hold the files"`
	} `json:"vm" is:"default={}" doc:"QEMU"`
}

// Engine is input that names what runs containers.
type Engine string

// Choices implements schema.Chooser.
func (Engine) Choices() []string { return []string{"podman", "docker"} }

// UserDir returns the folder of what Belay keeps for the user, outside any repository.
func UserDir() (string, error) {
	configHome := os.Getenv("XDG_CONFIG_HOME")
	if filepath.IsAbs(configHome) {
		return filepath.Join(configHome, "belay"), nil
	}

	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.New(fault.IO, "there is no place for your settings: %v", err).
			WithHint("Set HOME or XDG_CONFIG_HOME.")
	}
	return filepath.Join(home, ".config", "belay"), nil
}

// LoadUser reads the user's settings. Variables win over the file.
func LoadUser() (User, error) {
	name, data, err := readUserFile()
	if err != nil {
		return User{}, err
	}

	var (
		user   User
		issues fault.Issues
	)
	Decode(data, &user, &issues)
	validateWorkers(user.Workers, &issues)
	if len(issues) > 0 {
		return User{}, fault.New(fault.Invalid, "%s: %s", name, issues).WithHint("Correct that file.")
	}

	user.Embeddings.URL = cmp.Or(os.Getenv("BELAY_EMBED_URL"), user.Embeddings.URL)
	user.Embeddings.Model = cmp.Or(os.Getenv("BELAY_EMBED_MODEL"), user.Embeddings.Model)
	user.Embeddings.Key = os.Getenv("BELAY_EMBED_KEY")
	return user, nil
}

// readUserFile returns no data for a user who has no such file, or no home folder to keep one in.
func readUserFile() (name string, data []byte, err error) {
	dir, err := UserDir()
	if err != nil {
		return "", nil, nil
	}

	name = filepath.Join(dir, "config.toml")
	data, err = fsx.ReadFile(name, schema.MaxText)
	if fsx.Missing(err) {
		return name, nil, nil
	}
	return name, data, err
}
