package harness

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// speaksOfLimit is for the harnesses that tell of a usage limit only in the words of an error.
func speaksOfLimit(message string) bool {
	const words = `(?i)usage limit|rate[ _-]limit|quota[ _]exceeded|no quota|too many requests|resource_exhausted|` +
		`(status|code)\W{1,3}4(02|29)\b`
	return regexp.MustCompile(words).MatchString(message) || AnnouncesLimit(message)
}

// AnnouncesLimit reports whether a line of any program's output says that a usage limit has been met. It asks for more
// than speaksOfLimit, since the line may as well come from the work, such as a failed test of a rate limiter.
func AnnouncesLimit(line string) bool {
	const (
		limit    = `(usage|rate|session|daily|weekly|monthly|\d+-hour)[ _-]limit`
		wordings = `(?i)` + limit + `[ _](has been |was |is )?(reached|exceeded|hit|error)|` +
			`(hit|reached|exceeded|at) (a|the|its|my) ([\w-]+ )?` + limit + `|` +
			`(hit|reached|exceeded|exhausted) your ([\w'-]+ ){0,3}(limit|quota|capacity)|` +
			`out of extra usage|rate[ _-]limited|quota[ _](exceeded|exhausted)|insufficient_quota|` +
			`too many requests|resource_exhausted|(status|code|error|http)\W{1,3}429\b`
		ofTheWork = `(?i)disk quota|^\W*fail(ed)?\b\W*\S*test|_test\.|\.(test|spec)\.|assert|\b(expected|want)\b`
	)
	return regexp.MustCompile(wordings).MatchString(line) && !regexp.MustCompile(ofTheWork).MatchString(line)
}

// ResetTime returns when a message says that a limit ends, or else the zero time. A time of day that names no zone is
// in that of now, since the harness runs on the same machine.
func ResetTime(message string, now time.Time) time.Time {
	const lead = `(?i)(?:resets?(?:_?at|_in_seconds)?|try again|retry(?:[ _-]?after|delay)?|wait|until|reached\|)` +
		`(?:["':=\s]|\b(?:at|on|in|after|for|about)\b)*`

	message = strings.Join(strings.Fields(message), " ") // some put a narrow space before PM
	for _, found := range regexp.MustCompile(lead).FindAllStringIndex(message, -1) {
		if at := ParseReset(message[found[1]:], now); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

// ParseReset reads the instant, time of day or span with which some text begins. Without one, it returns the zero time.
func ParseReset(s string, now time.Time) time.Time {
	if at, ok := parseInstant(s); ok {
		return at
	}
	if at, ok := parseClock(s, now); ok {
		return at
	}
	if span, ok := parseSpan(s); ok {
		return now.Add(span)
	}
	return time.Time{}
}

// parseInstant reads RFC 3339, or the seconds since 1970.
func parseInstant(s string) (time.Time, bool) {
	if digits := regexp.MustCompile(`^\d{10}\b`).FindString(s); digits != "" {
		return time.Unix(int64(number(digits)), 0), true
	}

	stamp := regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)`).FindString(s)
	at, err := time.Parse(time.RFC3339, stamp)
	return at, err == nil
}

// parseSpan reads "2 days 3 hours", "1h2m3.5s", or bare seconds as in the header Retry-After.
func parseSpan(s string) (time.Duration, bool) {
	if bare := regexp.MustCompile(`^(\d{1,7})(?:$|[,}"]|\.(?:$| ))`).FindStringSubmatch(s); bare != nil {
		return time.Duration(number(bare[1])) * time.Second, true
	}

	part := regexp.MustCompile(`(?i)^(\d{1,5}(?:\.\d+)?) ?([a-z]+)(?:,? (?:and )?)?`)
	var total time.Duration
	for {
		match := part.FindStringSubmatch(s)
		if match == nil {
			break
		}
		unit, isUnit := unitOf(match[2])
		if !isUnit {
			break
		}

		amount, _ := strconv.ParseFloat(match[1], 64) // it has only digits
		total += time.Duration(amount * float64(unit))
		s = s[len(match[0]):]
	}
	return total, total > 0
}

func unitOf(word string) (time.Duration, bool) {
	switch strings.ToLower(word) {
	case "ms":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return 24 * time.Hour, true
	default:
		return 0, false
	}
}

// justPassed is how long ago a time of day may be, and still mean today's: a reset can come a little late.
const justPassed = 15 * time.Minute

// parseClock reads "3pm (Asia/Seoul)", "Oct 9, 10:30am", "Jul 5th, 2026 8:19 PM" or "22:57 GMT-3". It returns the end
// of that minute, since the seconds were cut off.
func parseClock(s string, now time.Time) (time.Time, bool) {
	const pattern = `(?i)^(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?` +
		`(\d{1,2})(?::(\d\d)(?::\d\d)?)? ?([ap]m)?(?: ?\(?([\w/+:-]+))?`
	match := regexp.MustCompile(pattern).FindStringSubmatch(s)
	if match == nil {
		return time.Time{}, false
	}
	month, day, year := match[1], match[2], match[3]
	hour, minute, half := number(match[4]), match[5], strings.ToLower(match[6])
	if minute == "" && half == "" || hour > 23 || number(minute) > 59 {
		return time.Time{}, false
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}

	now = now.In(zoneOf(match[7], now.Location()))
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, hour, number(minute), 0, 0, now.Location()).Add(time.Minute)
	}

	if month == "" {
		at := on(now.Date())
		if now.Sub(at) > justPassed {
			at = on(now.Year(), now.Month(), now.Day()+1)
		}
		return at, true
	}

	named, err := time.Parse("Jan", month)
	if err != nil {
		return time.Time{}, false
	}
	if year != "" {
		return on(number(year), named.Month(), number(day)), true
	}
	at := on(now.Year(), named.Month(), number(day))
	if at.Before(now.AddDate(0, -6, 0)) {
		at = on(now.Year()+1, named.Month(), number(day))
	}
	return at, true
}

// zoneOf returns the zone of a name. One that is unknown or ambiguous, such as CST, is taken for the local one.
func zoneOf(name string, local *time.Location) *time.Location {
	match := regexp.MustCompile(`^(?:GMT|UTC)(?:([+-])(\d{1,2})(?::?(\d\d))?)?$`).FindStringSubmatch(name)
	if match != nil {
		offset := number(match[2])*3600 + number(match[3])*60
		if match[1] == "-" {
			offset = -offset
		}
		return time.FixedZone(name, offset)
	}
	if !strings.Contains(name, "/") {
		return local
	}

	zone, err := time.LoadLocation(name)
	if err != nil {
		return local
	}
	return zone
}

// number reads digits that a pattern has matched. None are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
