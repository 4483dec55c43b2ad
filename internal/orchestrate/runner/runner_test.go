package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/proc"
)

func testJob() Job {
	return Job{
		Command: proc.Command{Args: []string{"make", "test"}, Dir: "/w", Env: []string{"OWN=own-value"}},
		Host:    []string{"KEY=key-value", "KEY_2=other-value", "XDG_CONFIG_HOME=/c", "BELAY_DATABASE_URL=url"},
		Git:     "/r/.git",
		Scratch: "/s",
	}
}

func TestCommandLines(t *testing.T) {
	offline := config.Runners{Env: []string{"KEY"}}
	offline.Container.Image = "image"
	offline.Container.Args = []string{"--cpus=1"}
	online := offline
	online.Network = true

	tests := []struct {
		name       string
		args       []string
		has, lacks []string
	}{
		{
			name: "podman without a network",
			args: container{settings: offline}.commandLine("podman", "belay-1", testJob()),
			has: []string{
				"--network=none", "/w:/w:rw", "/w/.git:/w/.git:ro", "/r/.git:/r/.git:ro",
				"--env KEY --env OWN --cpus=1 -- image make test",
			},
			lacks: []string{"-value", "KEY_2", "--user"},
		},
		{
			name:  "docker with a network",
			args:  container{settings: online}.commandLine("docker", "belay-1", testJob()),
			has:   []string{"--user="},
			lacks: []string{"--network"},
		},
		{
			name:  "Belay is mounted once if it is where the container wants it",
			args:  volumes(testJob(), belayInContainer),
			lacks: []string{"/w/.git:ro --volume"},
		},
		{
			name:  "a sandbox",
			args:  bwrapFor(testJob()),
			has:   []string{"--ro-bind / /", "--bind /w /w --ro-bind /w/.git /w/.git"},
			lacks: []string{"--share-net"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			line := strings.Join(tt.args, " ")
			for _, part := range tt.has {
				if !strings.Contains(line, part) {
					t.Errorf("%q is not in %s", part, line)
				}
			}
			for _, part := range tt.lacks {
				if strings.Contains(line, part) {
					t.Errorf("%q is in %s", part, line)
				}
			}
		})
	}
}

func TestASandboxGetsNoVariableThatLeadsOut(t *testing.T) {
	if got := sandboxVariables(testJob().Host); !slices.Equal(got, []string{"KEY=key-value", "KEY_2=other-value"}) {
		t.Errorf("got %q", got)
	}
}

func TestAHomeHasOnlyTheSharedFiles(t *testing.T) {
	own := t.TempDir()
	t.Setenv("HOME", own)
	for _, name := range []string{"shared", "private"} {
		if err := os.WriteFile(filepath.Join(own, name), []byte(name), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	home := filepath.Join(t.TempDir(), "home")

	if err := makeHome(home, []string{"missing", "shared"}); err != nil {
		t.Fatal(err)
	}

	entries, err := os.ReadDir(home)
	if err != nil || len(entries) != 1 || entries[0].Name() != "shared" {
		t.Errorf("the home holds %v: %v", entries, err)
	}
}

func TestAMissingProgramIsFatal(t *testing.T) {
	t.Setenv("PATH", t.TempDir())

	for name, program := range map[Name]string{Sandbox: "bwrap", Container: "docker", VM: "qemu-system-x86_64"} {
		lacks := New(name, config.Runners{}, t.TempDir()).Lacks(t.Context())
		if len(lacks) == 0 || !lacks[0].Fatal || !strings.HasPrefix(lacks[0].What, program+" on PATH") {
			t.Errorf("%s lacks %+v", name, lacks)
		}
	}
}

func TestOpenPorts(t *testing.T) {
	for entry, want := range map[string][]int{
		"ANTHROPIC_BASE_URL=http://127.0.0.1:4000/v1": {4000, 8080},
		"OPENAI_BASE_URL=http://[::1]:11434":          {8080, 11434},
		"https_proxy=user:word@localhost:3128":        {3128, 8080},
		"HTTP_PROXY=http://localhost:8080":            {8080},
		"HTTP_PROXY=http://proxy.example:3128":        {8080},
		"HTTP_PROXY=http://localhost:80":              {8080},
		"HTTP_PROXY=http://localhost:99999":           {8080},
		"HTTP_PROXY=":                                 {8080},
		"DATABASE_URL=postgres://localhost:5432":      {8080},
	} {
		if got := openPorts([]int{8080}, []string{entry}); !slices.Equal(got, want) {
			t.Errorf("%s opens %v, want %v", entry, got, want)
		}
	}
}

func TestStrictest(t *testing.T) {
	for want, names := range map[Name][]Name{
		Local:     {"", Local},
		Sandbox:   {Local, Sandbox, Local},
		Container: {Container, Sandbox},
		VM:        {Sandbox, VM, Container},
	} {
		if got := Strictest(names); got != want {
			t.Errorf("of %q it is %s, want %s", names, got, want)
		}
	}
}
