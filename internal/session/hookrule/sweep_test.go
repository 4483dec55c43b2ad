package hookrule

import "testing"

func TestTakingOthersWorkAlongIsDeniedOnce(t *testing.T) {
	const text = "one\ntwo\nthree\n"
	files := map[string]string{"mine.txt": text, "shared.txt": text, "src/theirs.txt": text, "persons.txt": text}
	s := newScene(t, newRepo(t, files))
	s.red.edit("mine.txt", "one", "red")
	s.red.edit("shared.txt", "one", "red")
	s.save(".belay/.gitignore", "worktrees/\n")
	requireSays(t, "the hook of an agent that is alone", s.red.ask(shellTool("git add -A && git commit -m x")))

	s.blue.edit("shared.txt", "three", "blue")
	s.blue.edit("src/theirs.txt", "one", "blue")
	s.blue.write("new/file.txt", text)
	s.save("persons.txt", "by hand\n")
	check := func(command, path string) {
		t.Helper()
		if path != "" {
			requireSays(t, command, s.red.ask(shellTool(command)), path+": holds", "`belay commit -m")
		}
		requireSays(t, command, s.red.ask(shellTool(command)))
	}
	for command, path := range map[string]string{
		"git add -A && git commit -m y":           "new/file.txt",
		"git add src":                             "src/theirs.txt",
		"cd src && git add .":                     "src/theirs.txt",
		"git -C src add -u":                       "shared.txt",
		"git add '*.txt'":                         "src/theirs.txt",
		"git add shared.txt":                      "shared.txt",
		"git commit -s -a -m x":                   "persons.txt",
		"git commit -am x":                        "shared.txt",
		"git commit -m x shared.txt":              "shared.txt",
		"git add mine.txt && git commit -m src":   "",
		"git add persons.txt":                     "",
		"git add -u new":                          "",
		"git add -n .":                            "",
		"git commit -uall -m x":                   "",
		"git add mine.txt src ':!src/theirs.txt'": "",
	} {
		check(command, path)
	}

	s.git("add", "src")
	check("git commit -m staged", "src/theirs.txt")
	check("git commit -m x mine.txt", "")
	check("git reset && git add mine.txt && git commit -m x", "")
}
