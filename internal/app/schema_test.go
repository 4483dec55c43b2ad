package app_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func run(t *testing.T, a *app.App, name, input string) action.Reply {
	t.Helper()
	object, err := schema.ParseObject([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	who := app.Identity{Name: "red"}
	return a.Run(t.Context(), app.Request{Action: a.Actions.Find(name), Input: object, Dir: t.TempDir(), Who: who})
}

// compile has an independent validator read one of Belay's schemas.
func compile(t *testing.T, a *app.App, name string) *jsonschema.Schema {
	t.Helper()
	data, err := schema.Marshal(run(t, a, "schema", `{"name":"`+name+`"}`).Data)
	if err != nil {
		t.Fatal(err)
	}

	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}

	compiler := jsonschema.NewCompiler()
	err = compiler.AddResource("belay:schema", document)
	if err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("belay:schema")
}

func TestEverySchemaIsValid(t *testing.T) {
	a := app.New()
	listed, ok := run(t, a, "schema", `{"limit":1000}`).Data.(action.List[app.Described])
	if !ok || len(listed.Items) <= len(a.Actions) {
		t.Fatalf("the list of schemas is %+v", listed)
	}

	for _, described := range listed.Items {
		if compiled := compile(t, a, described.Name); compiled.Title != described.Name {
			t.Errorf("the name %s gives the schema of %s", described.Name, compiled.Title)
		}
	}
}

func TestSchemaAndValidationAgree(t *testing.T) {
	a := app.New()
	for name, inputs := range map[string][]string{
		"task.add": {
			`{"title":"x"}`,
			`{}`,
			`{"title":1}`,
			`{"title":"x","priority":4,"dry_run":true}`,
			`{"title":"x","priority":5}`,
			`{"title":"x","priority":1.5}`,
			`{"title":"x","tags":["a"]}`,
			`{"title":"x","tags":[1]}`,
			`{"title":"x","other":1}`,
		},
		"remember": {`{"title":"x","kind":"trap"}`, `{"title":"x","kind":"task"}`},
		"change.apply": {
			`{"checks":[],"files":[{"path":"a","content":""}]}`,
			`{"files":[{"content":""}]}`,
			`{"files":[{"path":"a","edits":[{"old":"x"}]}]}`,
		},
	} {
		compiled := compile(t, a, name)
		for _, input := range inputs {
			value, err := jsonschema.UnmarshalJSON(strings.NewReader(input))
			if err != nil {
				t.Fatal(err)
			}

			// Outside a repository, valid input fails for that reason instead.
			reply := run(t, a, name, input)
			verdict := compiled.Validate(value)
			if (reply.Error.Code == fault.Invalid) != (verdict != nil) {
				t.Errorf("%s %s: Belay says %q, and its schema says %v", name, input, reply.Error.Message, verdict)
			}
		}
	}
}

func TestDefinitionsAreComplete(t *testing.T) {
	for _, a := range app.New().Actions {
		input := a.Input()
		// These only read, but all upkeep takes dry_run.
		isUpkeep := a.Name == "memory.health" || a.Name == "memory.map"
		needsDryRun := a.Effect != action.Reads || isUpkeep
		_, hasDryRun := input.Field("dry_run")
		if hasDryRun != needsDryRun || a.Summary == "" || a.Tier == "" || a.Category == "" {
			t.Errorf("%s is incomplete: %+v", a.Name, a.Spec)
		}
		for _, name := range a.Args {
			if _, ok := input.Field(name); !ok {
				t.Errorf("%s takes the argument %s, which is no field", a.Name, name)
			}
		}
		for _, f := range input.Fields {
			if f.Doc == "" || slices.Contains([]string{"agent", "cwd", "json", "input", "help"}, f.Name) {
				t.Errorf("%s: the field %s has no description, or a name that the surfaces use", a.Name, f.Name)
			}
		}
	}
}

func TestSkillsNameOnlyWhatExists(t *testing.T) {
	a := app.New()
	names, _ := filepath.Glob("../manage/setup/skills/*.md")
	if len(names) != 8 {
		t.Fatalf("there are %d skills", len(names))
	}

	mentions := regexp.MustCompile("(?:tool|action|[Cc]all) `([a-z_.]+)`|`belay ([a-z]+(?: [a-z]+)?)")
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range mentions.FindAllSubmatch(text, -1) {
			named := string(match[1]) + string(match[2])
			if a.Actions.Find(named) == nil && !slices.Contains([]string{"do", "describe", "task"}, named) {
				t.Errorf("%s names %s", name, named)
			}
		}
	}
}
