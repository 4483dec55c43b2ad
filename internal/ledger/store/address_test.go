package store

import (
	"strings"
	"testing"
)

func TestAnAddressIsShownAndKeptWithoutItsPassword(t *testing.T) {
	tests := []struct{ given, shown, kept string }{
		{"postgres://ann:hunter2@db:6543/work", "db:6543/work", "postgres://ann@db:6543/work"},
		{"postgres://ann@db:5432/work?password=hunter2", "db:5432/work", "postgres://ann@db:5432/work"},
		{"host=db port=5432 password='hunter 2' dbname=work", "db:5432/work", "host=db port=5432  dbname=work"},
	}
	for _, test := range tests {
		at, err := parseAddress(test.given)
		if err != nil {
			t.Fatalf("%s: %v", test.given, err)
		}
		if kept := withoutPassword(test.given); at.String() != test.shown || kept != test.kept {
			t.Errorf("%s is shown as %q and kept as %q", test.given, at, kept)
		}
	}
}

func TestAMalformedAddressIsNotQuoted(t *testing.T) {
	for _, given := range []string{"", "hunter2", "postgres://ann:12/hunter2@db/work"} {
		_, err := parseAddress(given)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", given, err)
		}
	}
}

// Every release must arrive at the same names, or it would neither find a project nor wait for its writers.
func TestAProjectsSchema(t *testing.T) {
	tests := map[string]string{
		"0123456789abcdef0123": "belay_0123456789abcdef0123",
		"ABC":                  "belay_b5d4045c3f466fa91fe2",
	}
	for project, want := range tests {
		if got := schemaOf(project); got != want {
			t.Errorf("%s: got %s, want %s", project, got, want)
		}
	}
}
