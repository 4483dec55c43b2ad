package hookrule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

const (
	committed = "alpha\nbravo\ncharlie\ndelta\necho\n"
	changed   = "alpha\nbravo\nfoxtrot\ndelta\necho\n" // in line 3

	token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6" // in two parts, so that no scanner takes it for one
)

func TestWhatALeaseDenies(t *testing.T) {
	ws := newRepo(t, map[string]string{"db/schema.sql": committed, "free.txt": committed})
	newScene(t, ws).blue.lease("db")

	leased := []string{"db/schema.sql: is leased by blue", "until", "Do not write the file in another way"}
	patch := harness.Tool{Kind: harness.Patch, Text: "*** Begin Patch\n" +
		"*** Add File: new.txt\n+new\n*** Delete File: db/schema.sql\n*** End Patch\n"}
	tests := []struct {
		name string
		tool harness.Tool
		want []string
	}{
		{"a whole file", writeTool("db/schema.sql", changed), leased},
		{"an edit", editTool("db/schema.sql", "alpha", "golf"), leased},
		{"a new file in the folder", writeTool("db/new.sql", changed), []string{"db/new.sql: is leased by blue"}},
		{"the last file of a patch", patch, leased},
		{"a redirection after cd", shellTool("cd db && echo x >> schema.sql"), leased},
		{"removing the folder", shellTool("rm -r db"), leased},
		{"moving the file away", shellTool("mv db/schema.sql old.sql"), leased},
		{"a path of PowerShell's", powerShellTool(`echo x > .\db\schema.sql`), leased},
		{"a read", shellTool("cat db/schema.sql"), nil},
		{"another file", writeTool("free.txt", changed), nil},
		{"a script, whose writes are not certain", shellTool("python migrate.py db/schema.sql"), nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			requireSays(t, "the hook", newScene(t, ws).red.ask(tt.tool), tt.want...)
		})
	}

	s := newScene(t, ws)
	write := writeTool("db/schema.sql", changed)
	requireSays(t, "the holder's hook", s.blue.ask(write))
	requireSays(t, "its subagent's hook", s.blue.subagent().ask(write))

	s.blue.end()
	requireSays(t, "the hook after the holder's session", s.red.ask(write))
}

func TestAFileIsReservedUntilItsEditIsDone(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"a.txt": committed}))
	redsEdit := editTool("a.txt", "alpha", "golf")

	s.blue.use(editTool("a.txt", "charlie", "foxtrot"), func() {
		requireSays(t, "the hook meanwhile", s.red.ask(redsEdit), "a.txt: is being written by blue")
		requireSays(t, "the hook for another file", s.red.ask(writeTool("b.txt", changed)))
		s.save("a.txt", changed)
	})

	requireSays(t, "the hook afterwards", s.red.ask(redsEdit))
}

func TestWhichWritesFailACheck(t *testing.T) {
	ws := newRepo(t, map[string]string{
		".gitignore": "*.log\n",
		"clean.txt":  committed,
		"leaky.txt":  committed + token + "\n",
	})
	tests := []struct {
		name string
		tool harness.Tool
		want []string
	}{
		{"a secret in a new file", writeTool("new.txt", token), []string{"new.txt", "[no-secrets]"}},
		{"a secret in an edit", editTool("clean.txt", "alpha", token), []string{"clean.txt", "[no-secrets]"}},
		{"a secret in a redirection", shellTool("echo " + token + " > new.txt"), []string{"[no-secrets]"}},
		{"an edit that passes", editTool("clean.txt", "alpha", "golf"), nil},
		{"a file that fails already", editTool("leaky.txt", "alpha", "golf"), nil},
		{"a file that git ignores", writeTool("debug.log", token), nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			refusal := newScene(t, ws).red.ask(tt.tool)

			requireSays(t, "the hook", refusal, tt.want...)
			if strings.Contains(refusal, token) {
				t.Errorf("the refusal quotes the secret: %s", refusal)
			}
		})
	}
}

func TestWhichCommandsMayTakeUncommittedWork(t *testing.T) {
	ws := newRepo(t, map[string]string{"red.txt": committed, "blue.txt": committed, "person.txt": committed})
	s := newScene(t, ws)
	s.save("person.txt", changed)
	s.red.edit("red.txt", "alpha", "golf")
	s.blue.edit("blue.txt", "alpha", "hotel")
	s.blue.write("new.txt", "india\n")

	blues := []string{"blue.txt: holds uncommitted work of blue"}
	persons := []string{"person.txt: holds uncommitted work of a person"}
	tests := []struct {
		command       string
		first, repeat []string
	}{
		{"git reset --hard", blues, blues},
		{"git checkout -- .", blues, blues},
		{"git restore blue.txt", blues, blues},
		{"git stash", blues, blues},
		{"git clean -fd", []string{"new.txt: holds uncommitted work of blue"}, []string{"new.txt"}},
		{"git restore person.txt", persons, nil},
		{"rm blue.txt", blues, nil},
		{"rm person.txt", persons, nil},
		{"git restore red.txt", nil, nil},
		{"rm red.txt", nil, nil},
		{"git clean -n", nil, nil},
	}
	for _, tt := range tests {
		t.Run(tt.command, func(t *testing.T) {
			red := newScene(t, ws).red
			requireSays(t, "the first hook", red.ask(shellTool(tt.command)), tt.first...)
			requireSays(t, "the second hook", red.ask(shellTool(tt.command)), tt.repeat...)
		})
	}
}

func TestTheWorkOfAnAgentThatIsGoneYieldsToARepeat(t *testing.T) {
	tests := map[string]func(scene){
		"it has left":                     func(s scene) { s.blue.end() },
		"it is silent for a lease's time": func(s scene) { s.red.ws.Config.Lease.TTL = time.Nanosecond },
	}
	for name, goes := range tests {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, newRepo(t, map[string]string{"a.txt": committed}))
			s.blue.edit("a.txt", "alpha", "golf")
			goes(s)

			reset := shellTool("git reset --hard")
			requireSays(t, "the first hook", s.red.ask(reset), "a.txt: holds uncommitted work of blue", "repeat it")
			requireSays(t, "the second hook", s.red.ask(reset))
		})
	}
}

func TestAnothersStashIsTakenOnlyByARepeat(t *testing.T) {
	ws := newRepo(t, map[string]string{"a.txt": committed})
	s := newScene(t, ws)
	for _, agent := range []session{s.red, s.blue} {
		agent.edit("a.txt", "alpha", agent.ws.Caller.Name)
		agent.use(shellTool("git stash"), func() { s.git("stash") })
	}

	blues := []string{"stash@{0}: was stashed by blue", "Your own entry is stash@{1}"}
	tests := map[string][]string{
		"git stash pop":             blues,
		"git stash drop":            blues,
		"git stash clear":           blues,
		"git stash pop 'stash@{1}'": nil,
	}
	for command, want := range tests {
		t.Run(command, func(t *testing.T) {
			red := newScene(t, ws).red
			requireSays(t, "the first hook", red.ask(shellTool(command)), want...)
			requireSays(t, "the second hook", red.ask(shellTool(command)))
		})
	}
}

func TestWithoutACopyOnlyWhatIsCertainToDestroyIsDenied(t *testing.T) {
	s := newScene(t, newRepo(t, map[string]string{"a.txt": committed}))
	s.save("a.txt", changed)

	// Nothing can be recorded while a folder stands in the place of the look's lock.
	lock := statedir.Of(s.ws.Repo).Timeline().LookLock(s.ws.Repo.Worktree)
	if err := os.MkdirAll(filepath.Join(lock, "obstacle"), 0o777); err != nil {
		t.Fatal(err)
	}

	for _, command := range []string{"git reset --hard", "git reset --hard", "rm a.txt", "echo x > a.txt"} {
		requireSays(t, command, s.red.ask(shellTool(command)), "a.txt", "could not copy it", "The cause:")
	}

	answer, err := s.red.answer(harness.BeforeTool, shellTool("make"))
	requireSays(t, "the refusal of make", answer.Refusal)
	requireSays(t, "the context of make", answer.Context, "could not keep a copy")
	if err == nil || IsUntold(err) {
		t.Errorf("the error is %v, want one of which the agent has been told", err)
	}
}
