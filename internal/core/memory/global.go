package memory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// globalFile names the Markdown file with the user's instructions for every project.
func globalFile() (string, error) {
	dir, err := config.UserDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "instructions.md"), nil
}

// GlobalInstructions returns the user's own instructions, which hold in every project.
func GlobalInstructions() ([]string, error) {
	name, err := globalFile()
	if err != nil {
		return nil, nil // a user with no home folder has none
	}

	data, err := fsx.ReadFile(name, schema.MaxSettings)
	if fsx.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseInstructions(data), nil
}

// parseInstructions returns each item or paragraph of a Markdown file as one line, and leaves out the headings.
func parseInstructions(file []byte) []string {
	markdown := string(text.Decode(firstN(file, schema.MaxText)))

	var instructions []string
	inParagraph := false
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			inParagraph = false
			continue
		}

		switch {
		case strings.HasPrefix(line, "- "), strings.HasPrefix(line, "* "):
			instructions = append(instructions, strings.TrimSpace(line[len("- "):]))
		case inParagraph:
			instructions[len(instructions)-1] += " " + line
		default:
			instructions = append(instructions, line)
		}
		inParagraph = true
	}
	return instructions
}

// addGlobalInstruction appends one line to the user's file, unless that has it already.
func addGlobalInstruction(line string, dryRun bool) error {
	name, err := globalFile()
	if err != nil {
		return err
	}
	data, err := fsx.ReadFile(name, schema.MaxSettings)
	if err != nil && !fsx.Missing(err) {
		return err
	}
	if dryRun || slices.Contains(parseInstructions(data), line) {
		return nil
	}

	content := string(text.Decode(data))
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += "\n"
	}
	return fsx.Save(name, []byte(content+"- "+line+"\n"))
}
