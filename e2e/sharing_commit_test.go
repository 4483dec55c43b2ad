package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

// sharedFiles is what some agents have done to three files, apart from Belay's idea of it.
type sharedFiles struct {
	project
	random  *rand.Rand
	agents  []hooked
	paths   []string
	pending [][]string // by agent: its uncommitted lines, each after a + or a -
	written int
}

// edit has an agent add a line anywhere, or replace or remove a committed one.
func (s *sharedFiles) edit(n int) {
	path := s.paths[s.random.IntN(len(s.paths))]
	lines := strings.SplitAfter(s.read(path), "\n")
	old := lines[s.random.IntN(len(lines)-1)]
	s.written++
	line := fmt.Sprintf("w%x\n", s.random.Uint64())

	isPending := slices.Contains(slices.Concat(s.pending...), "+"+old)
	text, changes := old+line, []string{"+" + line}
	kind := s.random.IntN(4)
	switch {
	case kind == 0 && !isPending:
		text, changes = line, []string{"+" + line, "-" + old}
	case kind == 1 && !isPending:
		text, changes = "", []string{"-" + old}
	}
	s.allowed(s.agents[n].edits(path, old, text))
	s.pending[n] = append(s.pending[n], changes...)
}

// commit has some agents commit at once, and checks each commit.
func (s *sharedFiles) commit(agents []int) {
	agents = slices.DeleteFunc(agents, func(n int) bool { return len(s.pending[n]) == 0 })
	before := s.texts()
	var all sync.WaitGroup
	for _, n := range agents {
		all.Go(func() { s.allowed(s.agents[n].runs(fmt.Sprintf("belay commit -m 'Agent %d'", n))) })
	}
	all.Wait()

	for _, n := range agents {
		var changes []string
		for line := range strings.Lines(s.git("log", "-1", "-p", "-U0", "--format=", fmt.Sprint("--grep=^Agent ", n))) {
			if strings.HasPrefix(line, "+w") || strings.HasPrefix(line, "-w") {
				changes = append(changes, line)
			}
		}
		slices.Sort(changes)
		slices.Sort(s.pending[n])
		if !slices.Equal(changes, s.pending[n]) {
			s.t.Fatalf("after %d edits, agent %d committed %q, want %q", s.written, n, changes, s.pending[n])
		}
		s.pending[n] = nil
	}
	if staged := s.git("diff", "--cached"); staged != "" || !slices.Equal(s.texts(), before) {
		s.t.Fatalf("the tree has changed, or this is staged:\n%s", staged)
	}
}

func (s *sharedFiles) texts() (texts []string) {
	for _, path := range s.paths {
		texts = append(texts, s.read(path))
	}
	return texts
}

func eightAgentsCommit(t *testing.T, seed uint64, rounds int) {
	t.Parallel()
	s := sharedFiles{
		project: newProject(t),
		random:  rand.New(rand.NewPCG(seed, 0)),
		paths:   []string{"a.txt", "b c.txt", "src/d.txt"},
		pending: make([][]string, 8),
	}
	for _, path := range s.paths {
		var text strings.Builder
		for range 8 {
			fmt.Fprintf(&text, "w%x\n", s.random.Uint64())
		}
		s.write(path, text.String())
	}
	s.project.commit()
	for n := range s.pending {
		s.agents = append(s.agents, s.session(fmt.Sprint("agent-", n)))
	}

	for range rounds {
		for _, n := range s.random.Perm(len(s.agents)) {
			s.edit(n)
		}
		s.commit(s.random.Perm(len(s.agents))[:1+s.random.IntN(3)])
	}
	s.commit(s.random.Perm(len(s.agents)))
	if status := s.git("status", "--short"); status != "" {
		t.Errorf("the tree is not clean:\n%s", status)
	}
}

func TestEightAgentsCommitTheirOwnLines(t *testing.T) { eightAgentsCommit(t, 1, 3) }

func TestAnAgentIsLedToCommitOnlyItsOwn(t *testing.T) {
	p, _, _ := twoAgents(t)
	p.configure("[gate]\ncommit_manifests = true\n")
	p.commit()
	p = p.worktree("side")
	red, blue := p.session("red"), p.session("blue")
	red.edits("a.txt", "one", "red")
	if brief := red.ok("context").Data.Brief; strings.Contains(brief, "belay commit") {
		t.Errorf("an agent that is alone is told:\n%s", brief)
	}
	blue.edits("a.txt", "three", "blue")
	p.says(red.ok("context").Data.Brief, blue.name(), "`belay commit")
	p.says(red.runs("git add -A && git commit -m Red").refusal, "a.txt", blue.name(), "`belay commit")

	task := p.ok("task", "add", "Paint").Data.ID
	red.ok("task", "claim", task)
	apply := func(a hooked, path string) string {
		return a.ok("change", "apply", "--files", `{"path": "`+path+`", "content": "x"}`).Data.Manifest
	}
	manifest := apply(red, "red.txt")
	apply(blue, "blue.txt")
	p.says(red.sh("cd src && belay commit -m Red -m Why"), "on side", "left a.txt ("+blue.name())

	want := fmt.Sprintf("Red\n\nWhy\n\nBelay-Author: %s\nBelay-Task: %s\n\n\n%s\na.txt\nred.txt\n",
		red.name(), task, manifest)
	if got := p.git("show", "--name-only", "--format=%B"); got != want {
		t.Errorf("the commit is %q, want %q", got, want)
	}

	// Without hooks, an agent names its files. A person's are all that no agent wrote.
	p.write("b.txt", "unhooked\n")
	p.write("src/c.txt", "by hand\n")
	p.says(p.want(3, p.as("green").run("commit", "-m", "Green")).Error.Hint, "b.txt")
	p.says(p.as("green").ok("commit", "-m", "Green", "b.txt").raw, `"files":["b.txt"]`)
	p.says(p.ok("commit", "-m", "Mine").raw, `"files":["src/c.txt"]`)
}

func TestACommitStopsIfTheBranchIsSwitchedMeanwhile(t *testing.T) {
	p, red, _ := twoAgents(t)
	red.edits("a.txt", "one", "red")
	p.write(".git/hooks/pre-commit", "unset GIT_INDEX_FILE; git -C '"+p.dir+"' checkout -qb topic\n")
	p.sh("chmod +x .git/hooks/pre-commit")

	before := p.git("rev-parse", "HEAD")
	p.says(p.want(4, red.run("commit", "-m", "Red")).Error.Message, "switched")
	p.says(p.git("rev-parse", "main", "topic"), before+before)
}

func TestAKilledCommitIsNeverReverted(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "one", "red")
	blue.edits("a.txt", "three", "blue")

	p.want(1, red.faulty("BELAY_FAIL_AT=commit-staged").run("commit", "-m", "Red"))
	p.git("diff", "--cached", "--exit-code")

	p.want(-1, red.faulty("BELAY_KILL_AT=commit-staged").run("commit", "-m", "Red"))
	p.says(p.git("diff", "--cached"), "+red")
	p.want(-1, red.faulty("BELAY_KILL_AT=commit-moved").run("commit", "-m", "Red"))
	p.git("diff", "--cached", "--exit-code")

	p.ok("whoami")
	p.git("add", "b.txt") // which needs the index's lock
	blue.ok("commit", "-m", "Blue")
	p.says(p.git("show", "HEAD~:a.txt"), "red\ntwo\nthree\n")
	p.git("diff", "--exit-code", "HEAD")
}

func TestEightAgentsCommitTheirOwnLinesOverManySeeds(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { eightAgentsCommit(t, 2+seed, 8) })
	}
}
