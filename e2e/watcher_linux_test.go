package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestAWatcherOnlySparesLooksWork(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "trace")
	p := newProject(t, "GIT_TRACE="+trace)
	p.sh(`mkdir many; cd many; i=0; while [ $i -lt 5000 ]; do : >$i; i=$((i+1)); done; git add ..; git commit -qm Many`)
	red := p.session("red")

	server := p.command("mcp")
	in, err := server.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = server.Process.Kill() // the test may have done so
		_ = server.Wait()         // it says "killed"
	}()

	// writes has a command change a file, which must be a step. It reports whether git was asked about all files.
	writes := func(file string) (askedAboutAll bool) {
		before := len(p.steps())
		_ = os.Remove(trace) // git makes it again
		red.runs("echo more >>" + file)
		traced, _ := os.ReadFile(trace)
		if got := len(p.steps()); got != before+1 {
			t.Fatalf("writing %s made %d steps", file, got-before)
		}
		return strings.Contains(string(traced), "--ignored=matching\n")
	}

	awaitTrust := func() {
		for keepWaiting := fsx.For(time.Minute); writes("many/0"); {
			if !keepWaiting() {
				t.Fatal("looks go on asking git about all files")
			}
		}
	}
	awaitTrust()
	writes("many/1")

	// The kernel tells the watcher nothing of a write through a new hard link.
	p.sh(`ln many/2 .git/link; echo more >>.git/link`)
	sealed, err := p.command("change", "seal", "--intent", "Link", "--paths", "many/2", "--dry-run").CombinedOutput()
	if err != nil || !strings.Contains(string(sealed), "update many/2") {
		t.Errorf("a seal missed what the watcher did: %v\n%s", err, sealed)
	}

	// So no command that is known to destroy work relies on the watcher.
	for file, command := range map[string]string{"3": "git checkout -q many/3", "4": "echo new >many/4", "5": "rm many/5"} {
		awaitTrust()
		p.sh("ln many/" + file + " .git/link" + file + "; echo by hand >>.git/link" + file)
		_, last := red.insists(command)
		p.ok("restore", p.lossIn(last.context, "many/"+file))
		if !strings.Contains(p.read("many/"+file), "by hand") {
			t.Errorf("after %s, the work is gone", command)
		}
		p.sh("rm -f .git/link" + file)
	}

	// What such a look has found stays known, though the watcher has not heard of it.
	awaitTrust()
	p.sh("ln many/6 .git/link6; echo by hand >>.git/link6")
	p.says(red.runs("rm many/6").refusal, "uncommitted work")
	writes("many/0")
	known := len(p.steps())
	p.says(p.session("blue").runs("rm many/6").refusal, "uncommitted work")
	if len(p.steps()) != known {
		t.Error("a look took work for committed, and a later one found it anew")
	}

	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT, syscall.SIGKILL} {
		if err := server.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if !writes("new-"+strings.Fields(signal.String())[0]) && signal != syscall.SIGCONT {
			t.Errorf("a look trusted a watcher that was %s", signal)
		}
	}
}
