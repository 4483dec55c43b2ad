package harness

import (
	"testing"
	"time"
)

func TestResetTime(t *testing.T) {
	now := time.Date(2026, 12, 30, 14, 5, 0, 0, time.FixedZone("here", 3600)) // 13:05 UTC

	for message, want := range map[string]string{
		"You've hit your limit · resets 3pm (America/Bogota)":           "2026-12-30T20:01:00Z",
		"Weekly limit reached · resets 10am (Asia/Seoul) · /upgrade":    "2026-12-31T01:01:00Z",
		"5-hour limit reached ∙ resets 12am":                            "2026-12-30T23:01:00Z",
		"Limit reached, resets 12:30pm (UTC)":                           "2026-12-31T12:31:00Z",
		"resets Jan 2, 10:30am (Europe/London)":                         "2027-01-02T10:31:00Z",
		"resets Dec 31 at 9am (No/Where)":                               "2026-12-31T08:01:00Z",
		"resets 2pm":                                                    "2026-12-30T13:01:00Z", // a little late
		"Claude AI usage limit reached|1798650000":                      "2026-12-30T17:00:00Z",
		"Upgrade, or try again in 2 days 17 hours 14\nminutes.":         "2027-01-02T06:19:00Z",
		"or try again at Jan 5th, 2027 8:19 PM.":                        "2027-01-05T19:20:00Z",
		"Try again at 3:42\u202fPM.":                                    "2026-12-30T14:43:00Z",
		"Your quota will reset after 1h2m3s.":                           "2026-12-30T14:07:03Z",
		"Access resets at 10:57 PM GMT-3.":                              "2026-12-31T01:58:00Z",
		"Please retry in 34.5s.":                                        "2026-12-30T13:05:34Z",
		"Please wait for your limit to reset in 1 hour and 5 minutes":   "2026-12-30T14:10:00Z",
		"Wait for your limit to reset on January 4, 2027 at 2:00 AM or": "2027-01-04T01:01:00Z",
		`{"resets_at":1798650000,"resets_in_seconds":14100}`:            "2026-12-30T17:00:00Z",
		"Retry-After: 120":                                              "2026-12-30T13:07:00Z",
		"limit resets at 2026-12-30T18:00:00+02:00":                     "2026-12-30T16:00:00Z",
		"wait for limits to reset (every 5h and every week.).":          "",
		"Retry 3 of 5 failed. Try again later.":                         "",
		"resets 25:00":                                                  "",
	} {
		got := ""
		if at := ResetTime(message, now); !at.IsZero() {
			got = at.UTC().Format(time.RFC3339)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func FuzzResetTime(f *testing.F) {
	f.Add("resets Jan 2, 10:30am (Europe/London)")
	f.Add("try again in 2 days 17 hours")
	f.Fuzz(func(t *testing.T, message string) {
		now := time.Unix(1798650000, 0).UTC()
		if at := ResetTime(message, now); !at.Equal(ResetTime(" "+message+"\n", now)) {
			t.Errorf("space around %q changes its time", message)
		}
	})
}

func TestAnnouncesLimit(t *testing.T) {
	for line, want := range map[string]bool{
		"You've hit your limit · resets 3pm":                   true,
		"You’ve hit your usage limit.":                         true,
		"Claude AI usage limit reached|1798650000":             true,
		"5-hour limit reached ∙ resets 2am":                    true,
		"You have exhausted your capacity on this model.":      true,
		"You exceeded your current quota":                      true,
		`{"type":"rate_limit_error"}`:                          true,
		"Error: 429 Too Many Requests":                         true,
		"--- FAIL: TestRateLimited/rate_limit_exceeded (0.1s)": false,
		"    api_test.go:12: status 429":                       false,
		"AssertionError: rate limit exceeded":                  false,
		"write a.txt: disk quota exceeded":                     false,
		"I could not add the rate limit":                       false,
		"main.go:429: undefined: x":                            false,
	} {
		if got := AnnouncesLimit(line); got != want {
			t.Errorf("%q: got %t", line, got)
		}
	}
}

func TestClaudeNamesItsResetOnlyWhenItIsRefused(t *testing.T) {
	for status, want := range map[string]bool{"rejected": true, "allowed_warning": false} {
		var r Report
		event := `{"type":"rate_limit_event","rate_limit_info":{"status":"` + status + `","resetsAt":1798650000}}`
		claude.Hear([]byte(event), &r)
		if got := r.ResetsAt.Unix() == 1798650000; got != want {
			t.Errorf("%s: it resets at %v", status, r.ResetsAt)
		}
	}
}
