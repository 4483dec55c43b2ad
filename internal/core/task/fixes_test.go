package task

import (
	"strings"
	"testing"
)

func TestWhatAMessageSaysIsFixed(t *testing.T) {
	for message, want := range map[string]string{
		"Fixes 1a2b3c4d": "1a2b3c4d",
		"Add a cache\n\nCloses: WI-1, WI-2 and #bd-x3.1.": "WI-1 WI-2 #bd-x3.1",
		"fix(auth): keep tokens (resolves task 1a2b3c4d)": "1a2b3c4d",
		"Move to the new parser, fixes WI-1":              "WI-1",
		"WI-1 is now fixed":                               "WI-1",
		"Fixes WI-1, not WI-2":                            "WI-1",
		"Does not fix WI-1, but closes WI-2":              "WI-2",
		"Do not log tokens. Fixes WI-1":                   "WI-1",
		"Do not log tokens\r\n\r\nFixes WI-1\r\n":         "WI-1",
		"Fixes WI-1; see WI-2":                            "WI-1",
		"This does not fix WI-1":                          "",
		"This doesn’t fully close WI-1":                   "",
		"It is a long sentence that does not\nfix WI-1":   "",
		"WI-1 is not fixed":                               "",
		"WI-1 isn't done":                                 "",
		"Partially fixes WI-1":                            "",
		"Fixes WI-1 (partly)":                             "",
		"First step to fix WI-1":                          "",
		"Will fix WI-1 later":                             "",
		"TODO: fix WI-1":                                  "",
		"None of this fixes WI-1":                         "",
		"Nothing here fixes WI-1":                         "",
		"Fixes WI-1, but only partly":                     "",
		"Fixes WI-1 (part 1 of 3)":                        "",
		"Fixes WI-1 (not really)":                         "",
		"Fix WI-1 later":                                  "",
		"Fixes WI-1?":                                     "",
		`Revert "Fixes WI-1"`:                             "",
		"Fix a typo that was found in WI-1":               "",
		"Prefixes WI-1":                                   "",
	} {
		if got := strings.Join(saidToBeFixed(message), " "); got != want {
			t.Errorf("%q fixes %q, want %q", message, got, want)
		}
	}
}

func FuzzSaidToBeFixed(f *testing.F) {
	f.Add("Closes: WI-1, WI-2 and #bd-x3.1.\nWI-3 isn’t done")

	f.Fuzz(func(t *testing.T, message string) {
		written := strings.ReplaceAll(message, "’", "'")
		for _, name := range saidToBeFixed(message) {
			if name == "" || !strings.Contains(written, name) {
				t.Errorf("%q does not have the name %q", message, name)
			}
		}
	})
}
