package worker

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Clean makes what a worker has said fit to be stored: valid text of a bounded size, without credentials.
func Clean(said string) string {
	said = strings.TrimSpace(said)
	said = strings.ToValidUTF8(said, "\uFFFD")
	said = strings.ReplaceAll(said, "\x00", "")
	return text.Abridge(secret.Redact(said), maxAnswer)
}

// Quote returns a section of a brief that holds stored text. It is quoted, so that it cannot pass for the brief's own
// instructions. Blank text gives no section.
func Quote(heading, said string, limit int) string {
	said = strings.TrimSpace(said)
	if said == "" {
		return ""
	}

	quoted := strings.ReplaceAll(text.Safe(text.Abridge(said, limit)), "\n", "\n> ")
	return fmt.Sprintf("\n## %s\n> %s\n", heading, quoted)
}
