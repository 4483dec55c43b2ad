package schema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	day         = 24 * time.Hour
	maxDuration = 365 * day
)

var errTwoWays = errors.New("can be read in two ways")

func cleanDuration(s string) (string, error) {
	s = strings.ReplaceAll(s, " ", "")
	if strings.TrimLeft(s, "0123456789.") == "M" {
		return "", fmt.Errorf("%w; write minutes as in 6m, and months in days, as in 180d", errTwoWays)
	}
	s = strings.ToLower(s)
	d, err := time.ParseDuration(s)
	number := strings.TrimRightFunc(s, unicode.IsLetter)
	units := map[string]time.Duration{
		"sec": time.Second, "second": time.Second, "min": time.Minute, "minute": time.Minute, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
	if unit := units[strings.TrimSuffix(s[len(number):], "s")]; unit != 0 {
		d, err = time.ParseDuration(number + "s")
		d = min(max(d, 0), maxDuration/(unit/time.Second)+time.Second) * (unit / time.Second)
	}
	switch {
	case err != nil:
		return "", errors.New("is not a duration like 90s, 5m or 2h")
	case d < time.Millisecond || d > maxDuration:
		return "", errors.New("is not between 1ms and 365d")
	}
	return d.String(), nil
}

// timeOfDay finds the clock and the zone, and the year that git puts between them.
// A zone's name counts only beside its offset, since names such as CST mean several.
var timeOfDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:T| AT | )(\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)?(?: ?([AP]M))?( \d{4})? ?(?:Z|UTC|GMT)? ?(?:([+-]\d\d):?(\d\d)?(?: \(?[A-Z]{3,5}\)?)?)?`)
})

// cleanTime takes the spellings that cannot be misread. A time without a zone is UTC.
func cleanTime(s string) (string, error) {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t.UTC().Format(time.RFC3339Nano), nil
	}
	s = strings.ToUpper(strings.Join(strings.Fields(s), " "))
	clock, clockLayout := "", ""
	if m := timeOfDay().FindStringSubmatch(s); m != nil {
		s = strings.Replace(s, m[0], m[4]+" ", 1)
		clock, clockLayout = " "+m[1]+cmp.Or(m[2], ":00")+m[3]+cmp.Or(m[5], "+00")+cmp.Or(m[6], "00"), " 15:04:05-0700"
		if m[3] != "" {
			clockLayout = " 3:04:05PM-0700"
		}
	}
	date, err := plainDate(s)
	if err != nil {
		return "", err
	}
	for _, layout := range []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
		if t, err := time.Parse(layout+clockLayout, date+clock); err == nil {
			return t.UTC().Format(time.RFC3339Nano), nil
		}
	}
	return "", errors.New("is not a time like 2026-03-01 or 2026-03-01T14:30:00Z")
}

// plainDate drops a date's weekday and punctuation, and puts three numbers into the order of ISO 8601.
// With dots the day comes first; otherwise only a number past 12 tells the day from the month.
func plainDate(s string) (string, error) {
	parts := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(" ,./-", r) })
	if len(parts) == 4 && slices.ContainsFunc(strings.Fields("MON TUE WED THU FRI SAT SUN"), func(name string) bool { return strings.HasPrefix(parts[0], name) }) {
		parts = parts[1:]
	}
	date := strings.NewReplacer("1ST", "1", "2ND", "2", "3RD", "3", "TH ", " ", "SEPT ", "SEP ").Replace(strings.Join(parts, " "))
	if len(parts) != 3 || len(parts[2]) != len("2006") {
		return date, nil
	}
	d, dayErr := strconv.Atoi(parts[0])
	m, monthErr := strconv.Atoi(parts[1])
	switch {
	case errors.Join(dayErr, monthErr) != nil:
		return date, nil
	case m > 12:
		d, m = m, d
	case d <= 12 && d != m && !strings.Contains(s, "."):
		return "", fmt.Errorf("%w; write %[2]s-%02[3]d-%02[4]d or %[2]s-%02[4]d-%02[3]d", errTwoWays, parts[2], m, d)
	}
	return fmt.Sprint(parts[2], " ", m, " ", d), nil
}

// Moment reads a date, or a duration that leads from now into the future (+1) or the past (-1).
func Moment(s string, now time.Time, direction int) (time.Time, error) {
	if days, named := map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}[Spelled(s)]; named {
		return time.Date(now.Year(), now.Month(), now.Day()+days+max(direction, 0), 0, 0, 0, 0, now.Location()), nil // so that all of that day counts
	}
	if spelled, err := Duration.Clean(s); err == nil {
		span, _ := time.ParseDuration(spelled) // Clean has
		return now.Add(time.Duration(direction) * span), nil
	} else if errors.Is(err, errTwoWays) {
		return time.Time{}, err
	}
	spelled, err := Time.Clean(s)
	if err != nil {
		return time.Time{}, fmt.Errorf("is no duration up to 365d, like 2h or 7d, and %w", err)
	}
	return time.Parse(time.RFC3339Nano, spelled)
}
