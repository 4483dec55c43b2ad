// Package e2e tests Belay as people and agents meet it: the built binary, real
// git, and real processes that race and die.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"

	"github.com/belay-dev/belay/internal/platform/pgtest"
	"github.com/belay-dev/belay/internal/platform/seeded"
	_ "github.com/belay-dev/belay/internal/surface/cli" // so that go test runs again when the binary's source changes
)

// bin holds belay as users get it, belay-failpoints, and a link to git.
var bin string

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == nameServerArgument {
		panic(serveNames())
	}

	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if signal.Ignored(syscall.SIGHUP) { // as under nohup, which every process of the tests would inherit
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	defer os.RemoveAll(bin)
	defer server.Remove()
	defer stopChromium()
	seeded.Main(m, 40)
}

func build() (err error) {
	bin, err = os.MkdirTemp("", "belay-bin-")
	if err != nil {
		return err
	}

	for name, tags := range map[string]string{"belay": "", "belay-failpoints": "failpoints"} {
		flags := "-ldflags=-w"
		if runtime.GOOS == "linux" { // as make builds it
			tags += ",netgo,osusergo"
		}
		if runtime.GOOS == "linux" && !hasRaceDetector() {
			flags += " -extldflags -static"
		}
		race := fmt.Sprint("-race=", hasRaceDetector())
		program := filepath.Join(bin, name)
		cmd := exec.Command("go", "build", race, flags, "-tags="+tags, "-o", program, "../cmd/belay")
		out, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("go build: %w\n%s", err, out)
		}
	}

	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	return os.Symlink(git, filepath.Join(bin, "git"))
}

func hasRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

var server pgtest.Shared

// database says where the stores are: `make test-postgres` runs every test on a server.
func database(t testing.TB) []string {
	if os.Getenv("BELAY_TEST_POSTGRES") == "" {
		return nil
	}
	return []string{"BELAY_DATABASE_URL=" + server.Get(t).URL}
}
