package harness

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/schema"
)

// Deeds returns what a line of a headless run's output has of the agent's own words and calls. What it was told,
// and what its tools answered, is left out. A line that is no event is its own.
func Deeds(line string) string {
	event, err := schema.ParseObject([]byte(line))
	if _, typed := event.Get("type"); err != nil || !typed {
		return line
	}
	var b strings.Builder
	gatherDeeds(event, &b)
	return b.String()
}

func gatherDeeds(value any, b *strings.Builder) {
	switch v := value.(type) {
	case string:
		b.WriteString(v + "\n")
	case []any:
		for _, item := range v {
			gatherDeeds(item, b)
		}
	case schema.Object:
		if slices.ContainsFunc(v, func(m schema.Member) bool {
			sort, _ := m.Value.(string)
			return (m.Name == "type" || m.Name == "role") && slices.Contains([]string{"user", "system", "tool_result"}, sort)
		}) {
			return
		}
		for _, m := range v {
			if !slices.Contains([]string{"output", "aggregated_output", "result", "metadata"}, m.Name) {
				gatherDeeds(m.Value, b)
			}
		}
	}
}
