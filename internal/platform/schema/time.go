package schema

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A time is a date, which a clock and then a zone may follow. The layouts are tried on text in upper case.
var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2",
		"2.1.2006", "2. 1. 2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
		"January 2ST, 2006", "January 2ND, 2006", "January 2RD, 2006", "January 2TH, 2006",
		"Monday, January 2, 2006",
		"Mon, 2 Jan 2006", // mail
	}
	clockLayouts = []string{
		"T15:04:05", "T15:04",
		" 15:04:05", " 15:04",
		" 3:04:05 PM", " 3:04 PM", " 3:04PM",
		", 15:04:05", ", 3:04:05 PM", // browsers
	}

	// A zone's name counts only beside its offset, since names such as CST mean several.
	zoneLayouts = []string{
		"",
		"Z07:00", "Z0700", "Z07",
		" Z07:00", " Z0700",
		" UTC", " GMT",
		" -0700 MST", " -0700 (MST)",
	}
)

// git and date(1) put the year after the clock.
var yearLastLayouts = []string{"Mon Jan 2 15:04:05 2006", "Mon Jan 2 15:04:05 UTC 2006"}

func cleanTime(s string) (string, error) {
	t, err := parseTime(s)
	if err != nil {
		return "", err
	}
	return t.UTC().Format(time.RFC3339Nano), nil
}

// parseTime takes the spellings that cannot be misread. A time without a zone is UTC.
func parseTime(s string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t, nil
	}

	s = strings.ToUpper(strings.Join(strings.Fields(s), " "))
	for _, layout := range dateLayouts {
		if t, ok := parseWithAnyClock(layout, s); ok {
			return t, nil
		}
	}
	for _, layout := range yearLastLayouts {
		if t, ok := parseWithAnyZone(layout, s); ok {
			return t, nil
		}
	}
	return parseDayOrMonthFirst(s)
}

// parseDayOrMonthFirst reads 14/3/2026 and 3-14-2026, where only a number past 12 tells the day from the month.
func parseDayOrMonthFirst(s string) (time.Time, error) {
	layouts := [2]string{"2/1/2006", "1/2/2006"}
	if !strings.Contains(s, "/") {
		layouts = [2]string{"2-1-2006", "1-2-2006"}
	}
	dayFirst, isDayFirst := parseWithAnyClock(layouts[0], s)
	monthFirst, isMonthFirst := parseWithAnyClock(layouts[1], s)

	switch {
	case isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		return time.Time{}, fmt.Errorf("%w; write %s or %s",
			errAmbiguous, dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
	case isDayFirst:
		return dayFirst, nil
	case isMonthFirst:
		return monthFirst, nil
	default:
		return time.Time{}, errors.New("is not a time like 2026-03-01 or 2026-03-01T14:30:00Z")
	}
}

func parseWithAnyClock(dateLayout, s string) (time.Time, bool) {
	t, err := time.Parse(dateLayout, s)
	if err == nil {
		return t, true
	}

	// Unless the layout ran out before the text did, no clock would help. That spares an import most of the tries.
	if mismatch, ok := errors.AsType[*time.ParseError](err); ok && mismatch.LayoutElem != "" {
		return time.Time{}, false
	}

	for _, clock := range clockLayouts {
		if t, ok := parseWithAnyZone(dateLayout+clock, s); ok {
			return t, true
		}
	}
	return time.Time{}, false
}

func parseWithAnyZone(layout, s string) (time.Time, bool) {
	for _, zone := range zoneLayouts {
		if t, err := time.Parse(layout+zone, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// Moment reads a date, or a duration that leads from now into the future (+1) or the past (-1).
func Moment(s string, now time.Time, direction int) (time.Time, error) {
	if days, ok := daysFromToday(s); ok {
		if direction > 0 {
			days++ // to that day's end, so that all of it counts
		}
		return time.Date(now.Year(), now.Month(), now.Day()+days, 0, 0, 0, 0, now.Location()), nil
	}

	spelled, err := Duration.Clean(s)
	if err == nil {
		duration, _ := time.ParseDuration(spelled) // it is clean, or empty for zero
		return now.Add(time.Duration(direction) * duration), nil
	}
	if errors.Is(err, errAmbiguous) {
		return time.Time{}, err
	}

	spelled, err = Time.Clean(s)
	if err != nil {
		return time.Time{}, fmt.Errorf("is no duration up to 365d, like 2h or 7d, and %w", err)
	}
	return time.Parse(time.RFC3339Nano, spelled)
}

func daysFromToday(name string) (int, bool) {
	switch Spelled(name) {
	case "yesterday":
		return -1, true
	case "today":
		return 0, true
	case "tomorrow":
		return 1, true
	default:
		return 0, false
	}
}
