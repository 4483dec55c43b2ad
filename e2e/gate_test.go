package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

// guardedBy makes a shell script the project's one trusted guard.
func (p project) guardedBy(script, settings string) {
	p.t.Helper()
	p.configure(fmt.Sprintf("[[check]]\nkind = 'guard'\ncommand = ['sh', '-c', '''%s''']\n%s\n", script, settings))
	p.ok("trust", "--yes")
}

func TestCodexScenarios(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	scenarios, err := filepath.Glob(filepath.Join(sharedData(t, "codex-patches/scenarios"), "0*"))
	check(t, err)
	if len(scenarios) < 23 {
		t.Fatalf("found %d scenarios", len(scenarios))
	}

	// Codex overwrites a file blindly in the first two, and applies half a patch in the third.
	differs := []string{"010", "011", "015"}
	fails := append([]string{"005", "006", "007", "008", "009", "012", "013"}, differs...)
	files := func(dir string) (listing string) { // without folders, which the scenarios cannot keep empty
		for line := range strings.Lines(project{t: t, dir: dir}.snapshot()) {
			if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
				listing += fields[0] + " " + fields[2]
			}
		}
		return listing
	}

	for _, dir := range scenarios {
		p, number := newProject(t), filepath.Base(dir)[:3]
		if _, err := os.Stat(filepath.Join(dir, "input")); err == nil {
			check(t, os.CopyFS(p.dir, os.DirFS(filepath.Join(dir, "input"))))
		}

		want := files(filepath.Join(dir, "expected"))
		if slices.Contains(differs, number) {
			want = files(p.dir)
		}

		r := p.run("change", "apply", "--patch", filepath.Join(dir, "patch.txt"))
		if got := files(p.dir); got != want || r.OK == slices.Contains(fails, number) {
			t.Errorf("%s: %s\ngave\n%swant\n%s", filepath.Base(dir), r.raw, got, want)
		}
	}
}

// Any run of changes, rolled back in turn or undone at once, leaves every byte,
// mode and folder as it was.
func TestApplyThenRollbackRestoresAll(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	names := rapid.SampledFrom([]string{"a", "b.txt", "d/a", "d/e/f/g", "é/x y"})
	paths := rapid.SliceOfNDistinct(names, 1, 5, rapid.ID)
	content := rapid.OneOf(
		rapid.SliceOfN(rapid.Byte(), 0, 40),
		rapid.SampledFrom([][]byte{[]byte("\ufeffa\r\nb"), []byte("same")}),
	)
	mode := rapid.SampledFrom([]os.FileMode{0o644, 0o755, 0o600, 0o444, 0o664})
	round := 0
	rapid.Check(t, func(r *rapid.T) {
		round++
		p := p.as(agent(round))
		for _, path := range paths.Draw(r, "existing") {
			path = fmt.Sprint(round, "/", path)
			p.write(path, string(content.Draw(r, "content")))
			check(t, os.Chmod(filepath.Join(p.dir, path), mode.Draw(r, "mode")))
		}

		var trees, ids []string
		for range rapid.IntRange(1, 3).Draw(r, "changes") {
			var files []args
			for _, path := range paths.Draw(r, "paths") {
				f := args{"path": fmt.Sprint(round, "/", path), "content_base64": content.Draw(r, "content")}
				if rapid.Bool().Draw(r, "chmod") {
					f["mode"] = fmt.Sprintf("%04o", mode.Draw(r, "mode"))
				}
				old, err := os.ReadFile(filepath.Join(p.dir, fmt.Sprint(round), path))
				if err == nil && rapid.Bool().Draw(r, "delete") {
					f = args{"path": f["path"], "delete": true, "base": sum(string(old))}
				} else if err == nil {
					f["base"] = sum(string(old))
				}
				files = append(files, f)
			}

			before := p.snapshot()
			if id := p.want(0, p.call(args{"files": files}, "change", "apply")).Data.ID; id != "" {
				trees = append(trees, before)
				ids = append(ids, id)
			}
		}
		if len(ids) > 0 && rapid.Bool().Draw(r, "undo") {
			p.ok("change", "undo", "--author", agent(round))
			trees, ids = trees[:1], []string{""}
		}

		for i, id := range slices.Backward(ids) {
			if id != "" {
				p.ok("change", "rollback", id)
			}
			if got := p.snapshot(); got != trees[i] {
				r.Fatalf("got\n%swant\n%s", got, trees[i])
			}
		}

		check(t, os.RemoveAll(filepath.Join(p.dir, fmt.Sprint(round))))
	})
}

func TestManifestIsACanonicalStatement(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ok("init", "--ci")
	task := p.ok("task", "add", "Work").Data.ID
	applied := p.want(0, p.as("red").with("BELAY_MODEL=small-1").call(args{
		"intent": "Ünïcode & <tags>", "task": task, "files": []file{{Path: "f", Content: "private words"}},
	}, "change", "apply")).Data
	written := p.read(applied.Manifest)

	// For these values, sorted keys with nothing escaped are RFC 8785's form.
	var (
		generic   any
		canonical bytes.Buffer
	)
	check(t, json.Unmarshal([]byte(written), &generic))
	encoder := json.NewEncoder(&canonical)
	encoder.SetEscapeHTML(false)
	check(t, encoder.Encode(generic))
	if written+"\n" != canonical.String() {
		t.Errorf("not canonical:\n%s\n%s", written, &canonical)
	}

	inOrder(t, written,
		`{"_type":"https://in-toto.io/Statement/v1"`,
		`"agent":{"model":"small-1","name":"red","person":false}`,
		`"id":"no-secrets"`,
		`"digest":"`+applied.Digest,
		`"id":"`+applied.ID,
		`"intent":"Ünïcode & <tags>"`,
		`"risk":"low"`,
		`"task":"`+task,
		`"subject":[{"digest":{"sha256":"`+sum("private words")+`"},"name":"f"}]`,
	)
	p.ok("export", "backup", "../log")
	if strings.Contains(written+p.read("../log"), "private words") {
		t.Error("a file's content is in the manifest or the log")
	}
}

func TestManifestLandsWithItsChange(t *testing.T) {
	t.Parallel()
	for step, lands := range map[string]bool{
		"commit:change.apply": false,
		"committed":           true,
		"manifest":            true,
		"close":               true,
	} {
		p := newProject(t)
		p.ok("init", "--ci")
		p.want(-1, p.faulty("BELAY_KILL_AT="+step).apply(file{Path: "f", Content: "x"}))
		p.ok("whoami")
		manifests, _ := filepath.Glob(filepath.Join(p.dir, ".belay/changes/*"))
		if strings.Contains(p.snapshot(), "/f ") != lands || (len(manifests) == 1) != lands {
			t.Errorf("killed at %s: the manifests are %v, and the tree is\n%s", step, manifests, p.snapshot())
		}
	}
}

func TestSealNeverTouchesTheTree(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.want(0, p.apply(file{Path: "f", Content: "old"}))
	p.write("f", "new")
	p.want(-1, p.faulty("BELAY_KILL_AT=committed").run("change", "seal"))
	p.write("f", "old")
	p.healthy()
	if p.read("f") != "old" {
		t.Error("recovery wrote the sealed version over a later edit")
	}
}

// The guard waits until another change has landed, which it could not if the
// guard held the lock. That change alters the result, so the guard runs again.
func TestGuardsHoldNoLockAndPassOnlyWhatLands(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	log := filepath.Join(p.home, "log")
	resume := filepath.Join(p.home, "resume")
	p.write("f", "a b\n")
	p.guardedBy(fmt.Sprintf("cat f >>%s; until test -e %s; do sleep 0.01; done", log, resume), "when = 'guarded'")
	done := make(chan reply)
	go func() {
		done <- p.as("red").apply(file{Path: "guarded", Content: "x"}, file{Path: "f", Edits: []edit{{"a", "A"}}})
	}()
	eventually(t, "the guard", func() bool { return exists(log) })
	p.want(0, p.as("blue").apply(file{Path: "f", Edits: []edit{{"b", "B"}}}))
	p.write("../resume", "")
	p.want(0, <-done)
	if p.read("../log") != "A b\nA B\n" || p.read("f") != "A B\n" {
		t.Errorf("the guard saw %q, and the file holds %q", p.read("../log"), p.read("f"))
	}
}

func TestNoGuardProcessSurvives(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}

	t.Parallel()
	for name, c := range map[string]struct {
		rest, settings string
		exit           int
	}{
		"at its time limit": {"wait", "timeout = '1s'", 5},
		"once it has ended": {"exit 0", "", 0},
		"on an interrupt":   {"kill -INT $PPID; wait", "", 1},
	} {
		p := newProject(t)
		p.guardedBy(fmt.Sprintf("sleep 100 & echo $! >%s/child; %s", p.home, c.rest), c.settings)
		if r := p.apply(file{Path: "f", Content: "x"}); r.exit != c.exit || exists(filepath.Join(p.dir, "f")) != r.OK {
			t.Errorf("%s: %s", name, r.raw)
		}
		eventually(t, "the end of the guard's child "+name, func() bool {
			stat, err := os.ReadFile("/proc/" + strings.TrimSpace(p.read("../child")) + "/stat")
			return err != nil || bytes.Contains(stat, []byte(") Z "))
		})
	}
}

// GitHub cannot be run here, but the step that decides can.
func TestWorkflowVerifiesAPullRequest(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ok("init", "--ci")
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}

	check(t, yaml.Unmarshal([]byte(p.read(".github/workflows/belay.yml")), &workflow))
	steps := workflow.Jobs["verify"].Steps
	commit := func() string {
		p.commit()
		return strings.TrimSpace(p.git("rev-parse", "HEAD"))
	}

	base := commit()
	verdict := func() int {
		commit()
		cmd := exec.Command("sh", "-c", steps[len(steps)-1].Run)
		cmd.Dir, cmd.Env = p.dir, p.with("BASE="+base).env
		_ = cmd.Run() // the exit status says more
		return cmd.ProcessState.ExitCode()
	}

	p.want(0, p.apply(file{Path: "f", Content: "x"}))
	gated := verdict()
	p.write("f", "y")
	if byHand := verdict(); gated != 0 || byHand != 5 {
		t.Errorf("exit %d through the gate, and %d by hand", gated, byHand)
	}
}

func TestOldCopiesArePrunedWithoutBeingAsked(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.configure("[gate]\nkeep = \"3s\"\n")
	p.write("f", "first")
	old := p.want(0, p.apply(file{Path: "f", Edits: []edit{{"first", "second"}}})).Data.Digest
	p.commit()
	p.ok("timeline")
	time.Sleep(3 * time.Second)
	check(t, os.Chtimes(p.path(".git/belay/pruned"), time.Time{}, time.Now().AddDate(0, 0, -2)))
	recent := p.want(0, p.apply(file{Path: "g", Content: "x"})).Data.Digest
	p.says(p.want(4, p.run("change", "rollback", old)).Error.Message, "pruned or is damaged")
	p.ok("change", "rollback", recent)
}
