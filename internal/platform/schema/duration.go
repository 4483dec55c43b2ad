package schema

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
)

const (
	day         = 24 * time.Hour
	week        = 7 * day
	maxDuration = 365 * day
)

// errAmbiguous marks a date or a duration that has two meanings.
var errAmbiguous = errors.New("can be read in two ways")

// cleanDuration takes Go's durations, such as 1h30m, and a number with a unit such as "d" or "weeks".
func cleanDuration(s string) (string, error) {
	s = strings.ReplaceAll(s, " ", "")
	if strings.TrimLeft(s, "0123456789.") == "M" {
		return "", fmt.Errorf("%w; write minutes as in 6m, and months in days, as in 180d", errAmbiguous)
	}

	duration, err := parseDuration(strings.ToLower(s))
	if err != nil {
		return "", errors.New("is not a duration like 90s, 5m or 2h")
	}
	if duration < time.Millisecond || duration > maxDuration {
		return "", errors.New("is not between 1ms and 365d")
	}
	return duration.String(), nil
}

func parseDuration(s string) (time.Duration, error) {
	number := strings.TrimRightFunc(s, unicode.IsLetter)
	unit, isLongUnit := longUnit(s[len(number):])
	if !isLongUnit {
		return time.ParseDuration(s)
	}

	// The number is read as seconds and then scaled. It is capped just past the limit, so that this cannot overflow.
	unscaled, err := time.ParseDuration(number + "s")
	if err != nil {
		return 0, err
	}
	scale := unit / time.Second
	justTooLong := maxDuration/scale + time.Second
	return min(max(unscaled, 0), justTooLong) * scale, nil
}

// longUnit knows the units that time.ParseDuration does not.
func longUnit(name string) (time.Duration, bool) {
	switch strings.TrimSuffix(name, "s") {
	case "sec", "second":
		return time.Second, true
	case "min", "minute":
		return time.Minute, true
	case "hour":
		return time.Hour, true
	case "d", "day":
		return day, true
	case "w", "week":
		return week, true
	default:
		return 0, false
	}
}
