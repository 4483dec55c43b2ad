package schema

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// How many bytes of a value a message shows.
const (
	maxQuoted = 120
	maxNumber = 24
)

const noBreakSpace = "\u00a0"

// Quote shows a caller's value in a message: short, and without credentials.
func Quote(s string) string {
	redacted := secret.Redact(text.Clip(s, MaxLine)) // before the cut, which could hide a credential from the rules
	return strconv.Quote(text.Clip(redacted, maxQuoted))
}

// describe names a parsed value in a message.
func describe(value any) string {
	switch v := value.(type) {
	case string:
		return "the text " + Quote(v)
	case json.Number:
		return "the number " + text.Clip(v.String(), maxNumber)
	case bool:
		return strconv.FormatBool(v)
	case []any:
		return "a list"
	case Typed:
		return text.Count(len(v), "value")
	case Object:
		return "an object"
	default:
		return "null"
	}
}

// commonMistakes are what is hard to see in a line of YAML or TOML that does not parse.
var commonMistakes = []struct{ pattern, advice string }{
	{pattern: `[“”‘’]`, advice: "it needs plain quotes for the curly ones"},
	{pattern: noBreakSpace, advice: "it has a no-break space"},
	{pattern: `^ *\t[^=]*$`, advice: "it needs spaces for the tab"},
	{pattern: `^[^="']*(: .*: |[:\[,-] *\*)`, advice: `text that starts with * or holds ": " needs quotes`},
}

// Culprit ends the message of a syntax error in YAML or TOML. It shows the line with the given number, and names what
// is hard to see in it.
func Culprit(data []byte, number int) string {
	lines := strings.Split(string(data), "\n")
	if number < 1 || number > len(lines) {
		return ""
	}

	line := strings.TrimSuffix(lines[number-1], "\r")
	shown := "; the line is " + Quote(line)
	for _, mistake := range commonMistakes {
		if regexp.MustCompile(mistake.pattern).MatchString(line) {
			return shown + ", and " + mistake.advice
		}
	}
	return shown
}
