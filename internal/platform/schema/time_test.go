package schema_test

import (
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/schema"
)

var now = time.Date(2026, 3, 10, 15, 0, 0, 0, time.UTC)

func TestMoment(t *testing.T) {
	tests := []struct {
		given     string
		direction int
		want      string
	}{
		{given: "90s", direction: +1, want: "2026-03-10 15:01:30"},
		{given: "1H30M", direction: +1, want: "2026-03-10 16:30:00"},
		{given: "30 mins", direction: -1, want: "2026-03-10 14:30:00"},
		{given: "1.5d", direction: +1, want: "2026-03-12 03:00:00"},
		{given: "2 Weeks", direction: +1, want: "2026-03-24 15:00:00"},
		{given: "365 days", direction: +1, want: "2027-03-10 15:00:00"},
		{given: "today", direction: +1, want: "2026-03-11 00:00:00"},
		{given: "Tomorrow", direction: +1, want: "2026-03-12 00:00:00"},
		{given: "yesterday", direction: -1, want: "2026-03-09 00:00:00"},
		{given: "2026-12-31", direction: -1, want: "2026-12-31 00:00:00"},
	}
	for _, tt := range tests {
		got, err := schema.Moment(tt.given, now, tt.direction)
		if err != nil || got.Format(time.DateTime) != tt.want {
			t.Errorf("%s is %v (%v), want %s", tt.given, got, err, tt.want)
		}
	}
}

func TestRefusedMomentsShowAGoodForm(t *testing.T) {
	const anyForm = "is not a time like 2026-03-01"
	tests := map[string]string{
		"6M":                   "two ways; write minutes as in 6m",
		"1.5 M":                "two ways; write minutes as in 6m",
		"03/04/2026":           "two ways; write 2026-04-03 or 2026-03-04",
		"3/4/2026 23:00 -0500": "two ways; write 2026-04-03 or 2026-03-04",
		"366d":                 "no duration up to 365d",
		"9999999w":             "no duration up to 365d",
		"-1d":                  "no duration up to 365d",
		"days":                 "no duration up to 365d",
		"13/13/2026":           anyForm,
		"03-04-2026":           "two ways; write 2026-04-03 or 2026-03-04",
		"3/14/26":              anyForm,
		"14 Mar":               anyForm,
		"16:05":                anyForm,
		"2026-02-30":           anyForm,
		"2026-03-14 24:05":     anyForm,
		"2026-03-14 16:05 PM":  anyForm,
		"2026-03-14 16:05 CST": anyForm,
		"2026-03-14 16:05 +1":  anyForm,
	}
	for given, want := range tests {
		got, err := schema.Moment(given, now, +1)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s is %v (%v), want an error with %q", given, got, err, want)
		}
	}
}

func TestTimesAsProgramsAndPeopleSpellThem(t *testing.T) {
	tests := map[string][]string{
		"2026-03-14T16:05:00Z": {
			"2026-03-14T17:05:00+01:00",
			"2026-03-14t11:05-05:00",
			"2026-03-14T16:05:00",
			"2026-03-14  16:05",
			"2026-03-14 16:05:00+00",
			"2026-03-14 17:05:00 +0100",
			"2026-03-14 17:05:00 +0100 CET",
			"2026/03/14 16:05:00",
			"Sat Mar 14 21:35:00 2026 +0530",
			"Sat Mar 14 16:05:00 2026",
			"Sat Mar 14 16:05:00 UTC 2026",
			"3/14/2026, 4:05:00 PM",
			"14-03-2026 16:05",
			"Sat, 14 Mar 2026 16:05:00 GMT",
			"Sat, 14 Mar 2026 17:05:00 +0100 (CET)",
			"3/14/2026 4:05 PM",
			"3/14/2026 4:05\u202fpm",
			"14/3/2026 16:05",
			"14.03.2026 16:05",
		},
		"2026-03-14T00:05:00.25Z": {"2026-03-14 00:05:00,250", "14 Mar 2026 12:05:00.25 AM"},
		"2026-08-01T00:00:00Z":    {"2026-08-01", "1.8.2026", "1 aug 2026", "Aug 1, 2026", "August 1st, 2026"},
		"2026-03-14T00:00:00Z": {
			"Mar 14 2026", "14-Mar-2026", "2026.03.14", "14. 3. 2026", "Saturday, March 14, 2026",
		},
		"2026-05-05T00:00:00Z": {"5/5/2026"},
	}
	for want, spellings := range tests {
		for _, given := range spellings {
			if got, err := schema.Time.Clean(given); got != want {
				t.Errorf("%s is %q (%v), want %q", given, got, err, want)
			}
		}
	}
}
