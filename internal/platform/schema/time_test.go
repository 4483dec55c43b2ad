package schema

import (
	"strings"
	"testing"
	"time"
)

func TestMoment(t *testing.T) {
	now := time.Date(2026, 3, 10, 15, 0, 0, 0, time.UTC)
	for given, want := range map[string]string{
		"90s": "2026-03-10 15:01:30", "1.5d": "2026-03-12 03:00:00", "2 Weeks": "2026-03-24 15:00:00", "30 mins": "2026-03-10 15:30:00", "365 days": "2027-03-10 15:00:00",
		"today": "2026-03-11 00:00:00", "Tomorrow": "2026-03-12 00:00:00",
		"12/31/2026": "2026-12-31 00:00:00", "31/12/2026 14:30": "2026-12-31 14:30:00", "3.4.2026": "2026-04-03 00:00:00", "5/5/2026": "2026-05-05 00:00:00", "3-Apr-2026": "2026-04-03 00:00:00",
		"1H30M": "2026-03-10 16:30:00", "6M": "two ways", "1.5 M": "two ways",
		"03/04/2026": "two ways", "13/13/2026": "not a time", "366d": "no duration", "9999999w": "no duration", "-1d": "no duration", "days": "no duration",
	} {
		at, err := Moment(given, now, +1)
		if err == nil && at.Format(time.DateTime) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s is %v (%v), want %s", given, at, err, want)
		}
	}
	if at, _ := Moment("yesterday", now, -1); at.Format(time.DateTime) != "2026-03-09 00:00:00" {
		t.Errorf("since yesterday is since %v", at)
	}
}

func TestTimesAsProgramsAndPeopleSpellThem(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-03-14T16:05:00Z": {
			"2026-03-14 16:05:00+00", "2026-03-14 17:05:00 +0100 CET", "2026-03-14 16:05:00 +0000 UTC", "2026-03-14t11:05-05:00", "2026-03-14  16:05", "2026-03-14\u00a016:05 GMT",
			"Sat Mar 14 21:35:00 2026 +0530", "Sat Mar 14 16:05:00 UTC 2026", "Sat, 14 Mar 2026 16:05:00 GMT", "Sat Mar 14 2026 17:05:00 GMT+0100 (CET)",
			"3/14/2026 4:05 PM", "3/14/2026, 4:05:00pm", "Saturday, March 14th, 2026 at 4:05\u202fPM", "14.03.2026 16:05", "2026/03/14 16:05:00",
		},
		"2026-03-14T00:05:00.25Z": {"2026-03-14 00:05:00,250", "14 Mar 2026 12:05:00.25 AM"},
		"2026-08-01T00:00:00Z":    {"August 1st, 2026", "1 aug. 2026", "2026.8.1", "1.8.2026"},
		"2026-09-04T00:00:00Z":    {"4th Sept 2026", "4 September 2026"},
		"":                        {"2026-03-14 16:05 CST", "2026-03-14 16:05 PM", "2026-03-14 24:05", "2026-02-30", "3/4/2026 10:00:00.5", "3/14/26", "14 Mar", "16:05", "2026-03-14 16:05 +1"},
	} {
		for _, given := range spellings {
			if got, err := Time.Clean(given); got != want || (err != nil) != (want == "") {
				t.Errorf("%s is %q (%v), want %q", given, got, err, want)
			}
		}
	}
}
