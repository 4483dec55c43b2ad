package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestWorkflowVerifiesAQueuedPullRequest(t *testing.T) {
	var parsed struct {
		On   map[string]any
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	if err := yaml.Unmarshal(workflow, &parsed); err != nil {
		t.Fatal(err)
	}
	if _, ok := parsed.On["merge_group"]; !ok {
		t.Fatalf("it runs on %v", parsed.On)
	}
	steps := parsed.Jobs["verify"].Steps
	if base := steps[len(steps)-1].Env["BASE"]; !strings.Contains(base, "merge_group.base_sha") {
		t.Errorf("the base is %s", base)
	}

	output := filepath.Join(t.TempDir(), "output")
	find := exec.CommandContext(t.Context(), "sh", "-c", steps[0].Run)
	find.Env = []string{"GITHUB_OUTPUT=" + output, "QUEUE_REF=refs/heads/gh-readonly-queue/team/pr-fixes/pr-104-f00d"}
	if err := find.Run(); err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(output)
	if err != nil || string(got) != "ref=refs/pull/104/head\n" {
		t.Errorf("it checks out %q, %v", got, err)
	}
}
