package harness

import (
	"strings"

	"github.com/belay-dev/belay/internal/platform/schema"
)

// OwnWords returns what a line of a headless run's output has of the agent's own words and calls. What it was told,
// and what its tools answered, is left out. A line that is no event is all the agent's own.
func OwnWords(line string) string {
	event, err := schema.ParseObject([]byte(line))
	if err != nil {
		return line
	}
	if _, hasType := event.Get("type"); !hasType {
		return line
	}

	var own strings.Builder
	writeOwnText(&own, event)
	return own.String()
}

// writeOwnText writes each string in a value that is the agent's own, on a line.
func writeOwnText(own *strings.Builder, value any) {
	switch v := value.(type) {
	case string:
		own.WriteString(v + "\n")
	case []any:
		for _, item := range v {
			writeOwnText(own, item)
		}
	case schema.Object:
		if isSaidToAgent(v) {
			return
		}
		for _, member := range v {
			if !holdsToolResult(member.Name) {
				writeOwnText(own, member.Value)
			}
		}
	}
}

func isSaidToAgent(message schema.Object) bool {
	for _, member := range message {
		if member.Name != "type" && member.Name != "role" {
			continue
		}
		if member.Value == "user" || member.Value == "system" || member.Value == "tool_result" {
			return true
		}
	}
	return false
}

func holdsToolResult(member string) bool {
	return member == "output" || member == "aggregated_output" || member == "result" || member == "metadata"
}
