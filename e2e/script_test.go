package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// TestScripts runs the workflows in testdata/script. Each starts in $WORK/repo,
// a git repository in which init has not run, and has these commands:
//
//	belay ARGS          run Belay, which must exit 0
//	exits N ARGS        run Belay, which must exit N
//	json PATH REGEXP    match all of a value in the last reply: data.items.0.id, data.items.len
//	keep NAME PATH      set a variable to such a value
//	sha NAME FILE       set a variable to a file's SHA-256
//	write FILE TEXT     write a file; TEXT may hold Go's escapes
//	holds FILE TEXT     check all of a file's bytes
//	mode FILE OCTAL     check a file's permissions
//	append FILE FROM    add one file to the end of another
//	commit              commit all files
//	nap DURATION        let time pass
//
// $BIN holds only belay and git. The condition [postgres] holds when the stores are on a server.
func TestScripts(t *testing.T) {
	t.Parallel()
	stores := database(t)
	testscript.Run(t, testscript.Params{
		Condition: func(name string) (bool, error) { return name == "postgres" && stores != nil, nil },
		Dir:       "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, append(environment(env.WorkDir), stores...)...)
			env.Setenv("BIN", bin)
			env.Cd = filepath.Join(env.WorkDir, "repo")
			err := os.WriteFile(filepath.Join(env.WorkDir, ".gitconfig"), []byte(gitConfig), 0o600)
			if err != nil {
				return err
			}

			git := exec.Command("git", "init", "--quiet", env.Cd)
			git.Env = env.Vars
			return git.Run()
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"belay": withoutNegation(func(ts *testscript.TestScript, args []string) {
				exits(ts, append([]string{"0"}, args...))
			}),
			"exits": withoutNegation(exits),
			"json":  matchJSON,
			"keep": withoutNegation(func(ts *testscript.TestScript, args []string) {
				ts.Setenv(args[0], lookUp(ts, args[1]))
			}),
			"sha": withoutNegation(func(ts *testscript.TestScript, args []string) {
				ts.Setenv(args[0], fsx.Sum([]byte(ts.ReadFile(args[1]))))
			}),
			"write": withoutNegation(func(ts *testscript.TestScript, args []string) {
				ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(unescape(ts, args[1])), 0o644))
			}),
			"holds": withoutNegation(func(ts *testscript.TestScript, args []string) {
				if got := ts.ReadFile(args[0]); got != unescape(ts, args[1]) {
					ts.Fatalf("%s holds %q", args[0], got)
				}
			}),
			"mode": withoutNegation(func(ts *testscript.TestScript, args []string) {
				info, err := os.Stat(ts.MkAbs(args[0]))
				ts.Check(err)
				if fmt.Sprintf("%04o", info.Mode().Perm()) != args[1] {
					ts.Fatalf("%s has mode %04o", args[0], info.Mode().Perm())
				}
			}),
			"append": withoutNegation(func(ts *testscript.TestScript, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+ts.ReadFile(args[1])), 0o644))
			}),
			"commit": withoutNegation(func(ts *testscript.TestScript, _ []string) {
				ts.Check(ts.Exec("git", "add", "--all"))
				ts.Check(ts.Exec("git", "commit", "--quiet", "--message", "Work"))
			}),
			"nap": withoutNegation(func(ts *testscript.TestScript, args []string) {
				d, err := time.ParseDuration(args[0])
				ts.Check(err)
				time.Sleep(d)
			}),
		},
	})
}

// withoutNegation makes a command that cannot be negated.
func withoutNegation(run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command takes no !")
		}
		run(ts, args)
	}
}

func exits(ts *testscript.TestScript, args []string) {
	status := 0
	err := ts.Exec(filepath.Join(bin, "belay"), args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit %d, want %s", status, args[0])
	}
}

func matchJSON(ts *testscript.TestScript, negated bool, args []string) {
	got := lookUp(ts, args[0])
	if regexp.MustCompile(`(?s)^(?:`+args[1]+`)$`).MatchString(got) == negated {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

func lookUp(ts *testscript.TestScript, path string) string {
	raw := json.RawMessage(ts.ReadFile("stdout"))
	for step := range strings.SplitSeq(path, ".") {
		var (
			list   []json.RawMessage
			object map[string]json.RawMessage
		)
		i, err := strconv.Atoi(step)
		switch {
		case json.Unmarshal(raw, &object) == nil && object[step] != nil:
			raw = object[step]
		case json.Unmarshal(raw, &list) == nil && list != nil && step == "len":
			return strconv.Itoa(len(list))
		case err == nil && i < len(list):
			raw = list[i]
		default:
			ts.Fatalf("the reply has no %s in %s", step, path)
		}
	}

	if s := ""; raw[0] == '"' && json.Unmarshal(raw, &s) == nil {
		return s
	}
	return string(raw)
}

func unescape(ts *testscript.TestScript, s string) string {
	s, err := strconv.Unquote(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
	ts.Check(err)
	return s
}
