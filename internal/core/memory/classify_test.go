package memory

import (
	"testing"
)

func TestALineIsClassifiedByItsSurestCue(t *testing.T) {
	for line, want := range map[string]string{
		"TODO: split the parser":          "task",
		"Fix the flaky login test":        "task",
		"In hindsight we chose too early": "reflection",
		"We’ll use Postgres":              "decision",
		"Use tabs":                        "decision",
		"The import silently drops rows":  "trap",
		"Careful, it must run as root":    "trap",
		"Never log request bodies":        "constraint",
		"Amounts must be integers":        "constraint",
		"Run the linter first":            "instruction",
		"Dana owns billing":               "person",
		"The server listens on port 8080": "fact",
		"Fixtures live in testdata":       "fact",
		"Clients use the mustard theme":   "fact",
		"":                                "fact",
	} {
		if got := Classify(line).Name; got != want {
			t.Errorf("%q is a %s, want %s", line, got, want)
		}
	}
}
