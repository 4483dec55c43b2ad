package action_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

type greeting struct {
	Name  string `json:"name" is:"required word" doc:"Whom to greet"`
	Times int    `json:"times" is:"min=1 default=1" doc:"How often"`
}

func (greeting) Print(*term.Page) {}

func TestBind(t *testing.T) {
	tests := []struct {
		name   string
		spec   action.Spec
		input  string
		want   string   // the handler's input, the project and dry_run
		faulty []string // fields
	}{
		{name: "defaults", input: `{"name":"red"}`, want: "{red 1}  false"},
		{
			name:  "common fields",
			spec:  action.Spec{Effect: action.Adds},
			input: `{"name":"red","project":"web","dry_run":true}`,
			want:  "{red 1} web true",
		},
		{name: "every fault at once", input: `{"times":0}`, faulty: []string{"name", "times"}},
		{name: "a read takes no dry_run", input: `{"name":"red","dry_run":true}`, faulty: []string{"dry_run"}},
		{
			name:   "no project where none is needed",
			spec:   action.Spec{Anywhere: true},
			input:  `{"name":"red","project":"web"}`,
			faulty: []string{"project"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			input, err := schema.ParseObject([]byte(tt.input))
			if err != nil {
				t.Fatal(err)
			}
			greet := action.Define(tt.spec, func(_ *action.Call, in greeting) (greeting, error) { return in, nil })
			c := &action.Call{Workspace: &workspace.Workspace{}}

			handler, err := greet.Bind(c, input, nil)

			if got := faultyFields(err); !slices.Equal(got, tt.faulty) {
				t.Fatalf("got faults in %q (%v), want them in %q", got, err, tt.faulty)
			}
			if err != nil {
				return
			}
			out, _ := handler()
			if got := fmt.Sprintf("%v %s %v", out, c.Project, c.DryRun); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func faultyFields(err error) []string {
	if err == nil {
		return nil
	}
	var fields []string
	for _, issue := range fault.From(err).Issues {
		fields = append(fields, issue.Path)
	}
	slices.Sort(fields)
	return fields
}

func TestFindTakesANameACommandOrATool(t *testing.T) {
	add := &action.Action{Spec: action.Spec{Name: "task.add"}}
	const typed = " Task Add"
	for name, want := range map[string]*action.Action{"task.add": add, typed: add, "task_add": add, "task": nil} {
		if got := (action.Catalogue{add}).Find(name); got != want {
			t.Errorf("Find(%q) = %v, want %v", name, got, want)
		}
	}
}

func TestPageOf(t *testing.T) {
	all := []greeting{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	tests := []struct {
		paging action.Paging
		want   []greeting
	}{
		{action.Paging{Limit: 2}, all[:2]},
		{action.Paging{Limit: 2, Offset: 2}, all[2:]},
		{action.Paging{Limit: 2, Offset: 1 << 62}, nil},
	}
	for _, tt := range tests {
		got := action.PageOf(all, tt.paging)
		if !slices.Equal(got.Items, tt.want) || got.Items == nil || got.Total != len(all) {
			t.Errorf("%+v: got %+v, want the items %v", tt.paging, got, tt.want)
		}
	}
}

func TestAFailureHidesCredentialsAndKeepsWhatWasDone(t *testing.T) {
	token := "ghp_" + "R4nd0mT0k3nV4lu3R4nd0mT0k3nV4lu3abcd"
	err := action.Partial{Done: greeting{Name: "red"}, Cause: errors.New("cannot use " + token)}

	reply := string(action.Failure(err, []string{"saw " + token}).JSON())

	if strings.Contains(reply, token) || !strings.Contains(reply, `"name":"red"`) {
		t.Errorf("got %s", reply)
	}
}
