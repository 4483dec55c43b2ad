package memory

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/config"
)

func TestOneSentenceInAnyScriptIsNotThin(t *testing.T) {
	for title, want := range map[string]bool{
		"x":                  true,
		"TODO":               true,
		"fixed it":           true,
		"???":                true,
		"👍👍":                 true,
		"Use Postgres":       false,
		"認証は失効する":            false,
		"ใช้ฐานข้อมูล":       false,
		"Не используйте кэш": false,
		"Fix the test first": false,
	} {
		if got := isThin(title, ""); got != want {
			t.Errorf("%q is thin: %v, want %v", title, got, want)
		}
	}
}

func TestThePolicySaysWhichPathsNotesMayName(t *testing.T) {
	policy := config.Memory{CaptureOnly: []string{"src"}, CaptureNever: []string{"src/keys/**"}}
	for path, wantAllowed := range map[string]bool{
		"src/main.go":           true,
		"src/main.go#Run":       true,
		"docs/guide.md":         false,
		"src/keys":              false,
		"src/keys/load.go":      false,
		"src/keys/load.go#Load": false,
	} {
		err := checkPathsAllowed(policy, []string{path})
		if (err == nil) != wantAllowed {
			t.Errorf("%s: got %v, want allowed: %v", path, err, wantAllowed)
		}
	}
}
