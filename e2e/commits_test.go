package e2e

import (
	"strings"
	"testing"
)

// commits has an agent add a line to a.txt and commit it, and returns the start of the commit's id.
func (a hooked) commits(line string) string {
	a.t.Helper()
	a.quiet(a.runs("echo " + line + " >> a.txt && git commit -qm '" + line + "' a.txt"))
	return a.git("rev-parse", "HEAD")[:12]
}

func TestAnAgentIsToldOfASwitchedBranchFirst(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.edits("a.txt", "one", "red")
	p.quiet(blue.runs(unnamed("git checkout -qb topic")))
	denial, last := red.insists("git commit -qam Red")
	p.says(denial, blue.name()+" switched", "from the branch main to the branch topic")
	p.quiet(last)

	p.git("checkout", "--quiet", "main")
	p.says(red.writes("new.txt", "x").refusal, "a person switched")
	p.says(blue.reads("b.txt").context, "a person switched", "to the branch main")
	p.quiet(blue.writes("new.txt", "x"))

	// Neither a switch that was taken back nor a subagent's is news.
	p.sh("git checkout -q topic && git checkout -q main")
	p.quiet(red.reads("b.txt"))
	p.quiet(red.subagent("helper").runs("git checkout -qb other"))
	p.quiet(red.reads("b.txt"))
}

func TestAnAgentGetsTheHashOfACommitThatAnotherTookAway(t *testing.T) {
	t.Parallel()
	const oldCopy = "git show HEAD~:a.txt > a.txt; echo something else >> a.txt; git commit -qam Old"
	for name, c := range map[string]struct {
		command  string
		isDenied bool
		want     string // nothing, if there is no alarm
	}{
		"reset":      {"git reset -q --hard HEAD~", true, "dropped from topic"},
		"amend":      {"git commit -q --amend -m Mine", true, "its changes are now in"},
		"script":     {unnamed("git reset -q --soft HEAD~"), false, "dropped from topic"},
		"lossy":      {unnamed("echo x > a.txt; git commit -qa --amend -m Mine"), false, "lacks some of its changes"},
		"rebase":     {"git rebase -q --onto HEAD~ HEAD", false, "dropped from topic"},
		"deletion":   {unnamed("git checkout -q main; git branch -qD topic"), false, "deleted the branch topic"},
		"revert":     {"git revert --no-edit HEAD", false, "undone in a.txt"},
		"old copy":   {unnamed(oldCopy), false, "undone in a.txt"},
		"reword":     {unnamed("echo x > b.txt; git commit -qa --amend -m Mine"), false, ""},
		"later edit": {"sed -i 's/precious line/precious lines/' a.txt; git commit -qam More", false, ""},
		"rename":     {"git mv a.txt z.txt; git commit -qm Move", false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p, red, blue := twoAgents(t)
			p.git("checkout", "--quiet", "-b", "topic")
			commit := red.commits("my precious line")
			denial, _ := blue.insists(c.command)
			if strings.Contains(denial, commit+": is a commit of "+red.name()) != c.isDenied {
				t.Errorf("the denial is %q", denial)
			}
			if c.want != "" {
				p.says(red.reads("src/c.txt").context, "your commit "+commit, c.want, blue.name())
			}
			p.quiet(red.reads("src/c.txt"))
			p.sh("git reflog expire --expire=now --all && git gc -q --prune=now && git cat-file -e " + commit)
		})
	}
}

func TestACommitStaysItsAuthorsThroughARebase(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.sh("git checkout -qb up && echo up > b.txt && git commit -qam Up && git checkout -q main")
	red.commits("first")
	red.commits("second")
	p.quiet(blue.runs("git rebase -q up"))
	p.quiet(red.reads("b.txt"))
	p.says(blue.runs("git commit --amend -m Mine").refusal, "is a commit of "+red.name())
	p.quiet(red.runs("git commit -q --amend -m Better"))

	picks := strings.Fields(p.git("log", "-2", "--reverse", "--abbrev=12", "--format=%h"))
	p.git("reset", "--quiet", "--hard", "up")
	p.ok("timeline")
	back := "git cherry-pick " + strings.Join(picks, " ")
	p.says(red.reads("b.txt").context, "by a person", back)
	p.quiet(red.runs(back))
	p.holds("a.txt", committedText+"first\nsecond\n")
}

func TestALanesOwnRewritesAreNoAlarmElsewhere(t *testing.T) {
	p, red, blue := twoAgents(t)
	red.dir = p.worktree("side").dir
	red.commits("first")
	p.quiet(blue.runs("git add -A"))
	p.quiet(red.runs("git reset -q --hard HEAD~"))
	commit := red.commits("second")
	p.quiet(red.runs("git branch keep && git reset -q --hard HEAD~ && git checkout -qb other"))
	p.quiet(blue.runs("git add -A"))
	p.quiet(red.reads("a.txt"))
	p.quiet(blue.runs("git branch -qD keep"))
	p.says(red.reads("a.txt").context, "your commit "+commit, "deleted the branch keep")
	p.quiet(red.runs("git add -A"))
}

const makeNested = "git init -q lib && cd lib && echo kept > k.txt && git add . && git commit -qm K && git branch two"

func TestANestedRepositorysCommitsComeBack(t *testing.T) {
	t.Parallel()
	for command, isDenied := range map[string]bool{
		"rm -rf lib": true, "rm -rf lib/.git": true, "git clean -ffd": true, unnamed("rm -rf lib"): false,
	} {
		t.Run(command, func(t *testing.T) {
			p, red, blue := twoAgents(t)
			p.quiet(red.runs(makeNested))
			p.quiet(red.runs("cd lib && echo more > m.txt && git add . && git commit -qm More"))
			const describe = "cd lib && git log --format='%H %D' && git status --short && cat k.txt m.txt"
			if !isDenied {
				red.writes("lib/k.txt", "not committed\n")
			}
			before := p.sh(describe)

			denial, last := blue.insists(command)
			if strings.Contains(denial, "lib: is a repository with commits of "+red.name()) != isDenied {
				t.Errorf("the denial is %q", denial)
			}
			id := p.lossIn(last.context, "lib/.git", red.name())
			p.lossIn(red.reads("a.txt").context, "your unpushed work in lib/.git")
			p.ok("timeline", "show", id)
			p.ok("restore", id)
			if after := p.sh(describe); after != before {
				t.Errorf("the repository was\n%s\nand is\n%s", before, after)
			}
			p.noLoss()
		})
	}
}

func TestARepositoryThatIsOwnMovedOrPushedIsNoLoss(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.quiet(red.runs(makeNested))
	p.quiet(blue.runs(unnamed("mv lib moved")))
	p.quiet(red.runs("rm -rf moved"))
	p.quiet(red.runs(makeNested))
	p.quiet(blue.runs("mv lib ../away"))
	p.quiet(red.runs("git clone -q ../away lib"))
	p.quiet(blue.runs("rm -rf lib"))
	p.noLoss()
}

func TestCommitsThatBuildOnARemotesComeBackIntoANewClone(t *testing.T) {
	p, _, blue := twoAgents(t)
	const clone = `git clone -q --depth=1 "file://$PWD" lib`
	p.write(".git/info/exclude", "lib\n")
	p.sh(clone + " && cd lib && echo mine >> a.txt && git commit -qam Mine")
	denial, last := blue.insists("rm -rf lib")
	p.says(denial, "commits of a person")
	id := p.lossIn(last.context, "lib/.git")
	p.says(p.want(4, p.run("restore", id)).raw, "clone that there again")
	p.sh(clone)
	p.ok("restore", id)
	p.says(p.git("-C", "lib", "show", "restored-"+id+"/main:a.txt"), "mine")
	p.noLoss()
}
