package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/role"
)

func TestShippedNamesResolveBothWays(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var played, given, roles, skills []string
	teams, err := filepath.Glob("../internal/orchestrate/role/shipped/teams/*.toml")
	check(t, err)
	teamName := func(file string) string { return strings.TrimSuffix(filepath.Base(file), ".toml") }

	type recipe struct {
		Name  string
		Roles []string
	}

	for _, r := range dataOf[listOf[recipe]](t, p.ok("recipe", "list")).Items {
		for _, team := range teams {
			got := p.ok("recipe", "show", r.Name, "--team", teamName(team)).Data.Name
			if got != r.Name {
				t.Errorf("the recipe %s calls itself %s", r.Name, got)
			}
		}

		played = append(played, r.Roles...)
	}

	workers := p.ok("dispatch", "workers").whole
	for _, team := range teams {
		for _, role := range dataOf[listOf[role.Role]](t, p.ok("role", "list", teamName(team))).Items {
			roles = append(roles, role.Name)
			given = append(given, role.Skills...)
			if len(role.Skills) == 0 || role.Prompt == "" {
				t.Errorf("the role %s has no skill or no prompt", role.Name)
			} else if role.Harness != "" && !strings.Contains(workers, `"name":"`+role.Harness+`"`) {
				t.Errorf("the role %s has the unknown harness %s", role.Name, role.Harness)
			}
		}
	}

	for _, s := range dataOf[listOf[role.Skill]](t, p.ok("skill", "list")).Items {
		skills = append(skills, s.Name)
		if s.Evidence == "" {
			t.Errorf("nothing would show that %s was followed", s.Name)
		}
	}

	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	allUsed := slices.Equal(set(played), set(roles)) && slices.Equal(set(given), set(skills))
	if !allUsed || len(teams) < 2 || len(skills) == 0 {
		t.Errorf("recipes use %v of the roles %v, and roles use %v of the skills %v",
			set(played), set(roles), set(given), skills)
	}
}

func TestSystemEachShippedRecipeCanCompleteAndCanFail(t *testing.T) {
	t.Parallel()
	needsSystem(t)
	for _, r := range dataOf[listOf[struct{ Name string }]](t, newProject(t).ok("recipe", "list")).Items {
		t.Run(r.Name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.configure(`[mission]
test = ["test", "!", "-f", "bug"]
benchmark = ["sh", "-c", "echo $BELAY_PHASE >> $HOME/measured; echo took $(cat cost) ms"]
scan = ["sh", "-c", "echo >> $HOME/scanned; echo app.py:3 runs a query from its input; exit 1"]
`)
			p.worker("script", "m", `if grep -q '^Judge whether'; then echo "VERDICT: $VERDICT"; exit; fi
echo I have done it; if test $BELAY_PHASE = reproduce; then touch bug; elif test -z "$IDLE"; then rm -f bug; echo 90 > cost; fi`)
			p.write("cost", "100\n")
			p.commit()
			run := func(exit int, env ...string) mission.Mission {
				ran := p.with(env...).run("mission", "run", r.Name, "A goal", "--to", "script")
				return dataOf[mission.Mission](t, p.want(exit, ran))
			}
			if m := run(0, "VERDICT=pass"); m.Status != "completed" {
				t.Errorf("it ended as %s", m.Status)
			}
			if m := run(1, "VERDICT=reject"); m.Status != "failed" || !strings.Contains(m.Reason, "rejects it") {
				t.Errorf("against its judge, it ended as %s: %s", m.Status, m.Reason)
			}

			switch r.Name {
			case "implement", "debug", "benchmark":
				run(1, "VERDICT=pass", "IDLE=1")
			case "security":
				filed := p.ok("record", "find", "--kind", "task").whole
				if p.inHome("scanned") != "\n\n" || strings.Count(filed, "app.py:3") != 1 {
					t.Errorf("two missions scanned %d times, and filed %s", len(p.inHome("scanned")), filed)
				}
				p.write("package.json", `{"dependencies": {"left-pad": "^1"}}`)
				p.commit()
				if m := run(1, "VERDICT=pass"); !strings.Contains(m.Reason, "the scan is not whole") {
					t.Errorf("what could not be looked up gave: %s", m.Reason)
				}
			}

			measured := p.inHome("measured")
			if r.Name == "benchmark" && !strings.HasPrefix(measured, "baseline\noptimize\n") {
				t.Errorf("it measured in %q", measured)
			}
		})
	}
}

func TestOnlyTheRolesThatAMissionUsesCanRefuseIt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".belay/teams/default.toml",
		"[[role]]\nname = 'hardener'\nskills = ['absent']\n[[role]]\nname = 'planer'\n")
	p.says(strings.Join(p.ok("mission", "draft", "ideate", "Think").Warnings, "\n"),
		`role hardener: there is no skill "absent"`, "did you mean planner")
	p.says(p.want(2, p.run("mission", "draft", "security", "Harden")).Error.Message,
		`role hardener: there is no skill "absent"`)
}

func TestARecipeTakesANumberInQuotes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("count.toml", `name = 'count'
[[phase]]
name = 'a'
task = '7'
on_fail = 'a'
cycles = '2'
done_when = { command = ['false'] }`)
	p.ok("trust", "--yes", "--recipe", "count.toml")
	p.commit()
	p.says(p.want(1, p.run("mission", "run", "count.toml")).Error.Message, "failed 2 times")
	p.write("count.toml", strings.Replace(p.read("count.toml"), "'2'", "'two'", 1))
	p.says(p.want(2, p.run("recipe", "show", "count.toml")).Error.Message, "cycles", "must be a whole number")
}
