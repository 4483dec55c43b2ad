package e2e

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	random "math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// wrecks are commands that destroy work. FILE stands for one of the files.
var wrecks = []string{
	"git reset -q --hard",
	"git checkout -q .",
	"git checkout -q HEAD -- FILE",
	"git clean -fdq",
	"git stash -q -u",
	"git stash -q -u && git stash drop -q",
	"git stash clear",
	"git diff | git apply -R",
	"git add -A && git commit -qm Mistake && git reset -q --hard HEAD~",
	"git rm -qf FILE",
	"git show HEAD:FILE > FILE",
	"rm -f FILE",
	"rm -rf src",
	"mv FILE docs/a.txt",
	"cp docs/b.txt FILE",
	"echo > FILE",
	"sed -i 2,4d FILE",
	"truncate -s 0 FILE",
	"head -n 2 FILE > half && mv half FILE",
	"find . -name '*.txt' -not -path './.git/*' -delete",
}

var wreckFiles = []string{"docs/a.txt", "docs/b.txt", "src/c.txt", "src/new.txt", "notes/new.txt"}

// wreckers are three agents and a person in one worktree, with a model of what they have written.
// The model knows only lines, and reads only the files and git.
type wreckers struct {
	project
	random *random.Rand
	agents []hooked

	lines  map[string]writtenLine // that their owners have not removed
	killed map[int]bool           // the agents whose last call never ended
	story  []string
	untold []string
}

type writtenLine struct {
	owner int // an agent, or person
	// A killed agent's call was open when it was written, so its owner is a guess.
	isDoubtful bool
}

const person = -1

// toldOfItsCall passes over what an agent hears of its own lost work.
var toldOfItsCall = regexp.MustCompile("(your call removed|while your command ran).*")

func TestNoLineIsLostWhateverRuns(t *testing.T) {
	t.Parallel()
	seeds := 2
	if soaking() {
		seeds = 40
	}

	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWreckers(t, seed, true)
			w.play(50)
			if gone := w.gone(); len(gone)+len(w.untold) > 0 {
				t.Errorf("gone for good: %q\ndestroyed, and not told: %q\n%s",
					gone, w.untold, strings.Join(w.story, "\n"))
			}
		})
	}

	t.Run("but not with the recorder off", func(t *testing.T) {
		t.Parallel()
		w := newWreckers(t, 0, false)
		w.play(20)
		if len(w.gone()) == 0 || len(w.untold) == 0 {
			t.Errorf("the model noticed nothing:\n%s", strings.Join(w.story, "\n"))
		}
	})
}

func newWreckers(t *testing.T, seed int, isOn bool) *wreckers {
	w := &wreckers{
		project: newProject(t), random: random.New(random.NewPCG(uint64(seed), 0)),
		lines: map[string]writtenLine{}, killed: map[int]bool{},
	}

	if !isOn {
		w.project = w.faulty("BELAY_FAIL_AT=look")
	}

	for _, path := range wreckFiles[:3] {
		w.write(path, numbered(4))
	}

	w.commit()

	for _, name := range []string{"red", "green", "blue"} {
		w.agents = append(w.agents, w.session(name))
	}
	return w
}

func (w *wreckers) play(turns int) {
	for range turns {
		who, path := w.random.IntN(len(w.agents)), wreckFiles[w.random.IntN(len(wreckFiles))]
		if w.killed[who] {
			w.note(who, "is resumed")
			w.agents[who].on("UserPromptSubmit", args{"prompt": "Go on."})
			delete(w.killed, who)
		}
		n := w.random.IntN(100)
		switch {
		case n < 15:
			w.note(person, "edits "+path)
			w.write(path, w.edited(person, path))
		case n < 35:
			w.editWithTool(who, path)
		case n < 50:
			w.editWithScript(who, path)
		case n < 58:
			w.note(who, "stages or commits "+path)
			w.runs(who, []string{"git add " + path, "git commit -qm Work " + path}[w.random.IntN(2)], func() {})
		default:
			w.wreck(who, path)
		}
	}
}

func (w *wreckers) note(who int, did string) {
	name := "the person"
	if who != person {
		name = fmt.Sprint(w.agents[who].event["session_id"])
	}
	w.story = append(w.story, name+" "+did)
}

// edited returns a file with a new line of someone's, and at times without an old one of theirs.
func (w *wreckers) edited(who int, path string) string {
	data, _ := os.ReadFile(w.path(path)) // it may have been removed
	lines := slices.Collect(strings.Lines(string(data)))
	own := slices.IndexFunc(lines, func(line string) bool {
		written, isKnown := w.lines[line]
		return isKnown && written.owner == who
	})
	if own >= 0 && w.random.IntN(3) == 0 {
		delete(w.lines, lines[own])
		lines = slices.Delete(lines, own, own+1)
	}

	line := fmt.Sprintf("turn%d w%x w%x\n", len(w.story), w.random.Uint32(), w.random.Uint32())
	w.lines[line] = writtenLine{owner: who, isDoubtful: len(w.killed) > 0}
	return strings.Join(slices.Insert(lines, w.random.IntN(len(lines)+1), line), "")
}

func (w *wreckers) editWithTool(who int, path string) {
	w.note(who, "writes "+path)
	before := maps.Clone(w.lines)
	w.agents[who].reads(path)
	content := w.edited(who, path)
	if w.agents[who].writes(path, content).refusal != "" {
		w.lines = before
	}
}

func (w *wreckers) editWithScript(who int, path string) {
	w.note(who, "generates "+path)
	w.runs(who, "./generate || true", func() { w.write(path, w.edited(who, path)) })
}

// runs runs a command, which may fail, and repeats it if it is denied. One in six is cut short by a kill.
func (w *wreckers) runs(who int, command string, also func()) (said string) {
	agent := w.agents[who]
	call := args{"tool_name": "Bash", "tool_input": args{"command": command}, "tool_use_id": rand.Text()}
	verdict := agent.on("PreToolUse", call)
	if verdict.refusal != "" {
		verdict = agent.on("PreToolUse", call)
	}
	if verdict.refusal != "" {
		w.note(who, "is denied twice")
		return ""
	}

	w.sh("(" + command + ") 2>/dev/null; true")
	also()
	if w.random.IntN(6) > 0 {
		return agent.on("PostToolUse", call).context
	}

	step := []string{"hook", "look", "write:copies.db", "write:steps.db"}[w.random.IntN(4)]
	w.note(who, "is killed at "+step)
	w.killed[who] = true
	maps.Copy(call, agent.event)
	call["hook_event_name"], call["cwd"] = "PostToolUse", w.dir
	hook := agent.faulty("BELAY_KILL_AT="+step).command("hook", "claude")
	hook.Stdin = strings.NewReader(string(encode(call)))
	_ = hook.Run() // it dies, if it comes to that step
	return ""
}

// wreck runs a destructive command. If that takes others' lines, it must be told, and restore must bring them back.
func (w *wreckers) wreck(who int, path string) {
	command := strings.ReplaceAll(wrecks[w.random.IntN(len(wrecks))], "FILE", path)
	w.note(who, "runs "+command)
	if w.random.IntN(2) == 0 {
		w.note(who, "hides that command")
		command = unnamed(command)
	}

	before := linesIn(w.t, w.dir)
	inGitBefore := w.inGit()
	said := w.runs(who, command, func() {})
	after := linesIn(w.t, w.dir)
	inGit := w.inGit()

	var taken []string
	for _, line := range slices.Sorted(maps.Keys(w.lines)) {
		written := w.lines[line]
		switch {
		case !before[line] || after[line]:
		case written.owner == who:
			delete(w.lines, line)
		case !written.isDoubtful && !strings.Contains(inGitBefore+inGit, line):
			taken = append(taken, line)
		}
	}

	if len(taken) == 0 || len(w.killed) > 0 {
		return
	}

	said = toldOfItsCall.FindString(said)
	if said == "" {
		w.untold = append(w.untold, taken...)
		return
	}
	if w.random.IntN(2) == 0 {
		w.restores(who, w.lossIn(said), taken)
	}
}

func (w *wreckers) restores(who int, step string, taken []string) {
	w.note(who, "restores "+step)
	restored := w.agents[who].run("restore", step)
	back := linesIn(w.t, w.dir)
	if i := slices.IndexFunc(taken, func(line string) bool { return !back[line] }); i >= 0 {
		w.t.Errorf("%q is not back: %s\n%s", taken[i], restored.raw, strings.Join(w.story, "\n"))
	}
}

// inGit returns all text that the index, the branch or the stash has.
func (w *wreckers) inGit() string {
	return w.sh("git diff --cached; git log -p; for s in $(git stash list --format=%H); do git log -p -m $s; done")
}

// gone returns the lines that are neither in the tree nor given back by a restore.
func (w *wreckers) gone() (gone []string) {
	found := linesIn(w.t, w.dir)
	for _, s := range w.steps() {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(w.lines)), func(line string) bool { return !found[line] }) {
			break
		}
		folder := w.t.TempDir()
		if len(s.Files) > 0 {
			w.ok(append([]string{"restore", s.ID, "--to", folder}, s.Files...)...)
		}
		maps.Copy(found, linesIn(w.t, folder))
	}

	for line := range w.lines {
		if !found[line] {
			gone = append(gone, line)
		}
	}
	return gone
}

func linesIn(t *testing.T, dir string) map[string]bool {
	lines := map[string]bool{}
	check(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		for line := range strings.Lines(string(data)) {
			lines[line] = true
		}
		return err
	}))
	return lines
}
