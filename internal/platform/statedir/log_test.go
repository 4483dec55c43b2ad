package statedir

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALogKeepsItsLatestLines(t *testing.T) {
	atLimit := strings.Repeat("x", maxLog-len("\n"))
	pastLimit := atLimit + "x"

	tests := []struct {
		name           string
		appended, want []string
	}{
		{name: "never written"},
		{name: "oldest first", appended: []string{"a", "b"}, want: []string{"a", "b"}},
		{
			name:     "what was set aside is still read",
			appended: []string{"a", pastLimit, "b"},
			want:     []string{"a", pastLimit, "b"},
		},
		{
			name:     "only one file is set aside",
			appended: []string{"a", pastLimit, "b", pastLimit, "c"},
			want:     []string{"b", pastLimit, "c"},
		},
		{
			name:     "a file at the limit is not set aside yet",
			appended: []string{pastLimit, atLimit, "a"},
			want:     []string{pastLimit, atLimit, "a"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			log := Dir(t.TempDir()).Denials()
			for _, line := range tt.appended {
				check(t, log.Append(line))
			}

			got, err := log.Lines()
			check(t, err)
			if !slices.Equal(got, tt.want) {
				t.Errorf("got %.3q, want %.3q", got, tt.want)
			}
		})
	}
}

func TestALogThatWasClearedByHandHasNoLines(t *testing.T) {
	for name, clearLog := range map[string]func(string) error{
		"removed": os.Remove,
		"emptied": func(path string) error { return os.Truncate(path, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			log := Dir(t.TempDir()).Denials()
			check(t, log.Append(strings.Repeat("x", maxLog)))
			check(t, log.Append("this one sets the first aside"))

			check(t, clearLog(log.String()))

			got, err := log.Lines()
			check(t, err)
			if len(got) > 0 {
				t.Errorf("got %.3q", got)
			}
		})
	}
}
