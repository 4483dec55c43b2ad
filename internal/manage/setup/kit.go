package setup

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// instructions is the block for the file that a harness always gives its model.
var instructions = settings.Block{Begin: "<!-- belay:begin -->", End: "<!-- belay:end -->", Text: "## Belay\n\n" +
	"In a repository with a `.belay` folder, other agents may be at work beside you. Use Belay's tools, or else the `belay` command.\n\n" +
	"- Call `start` first. It briefs you, and can claim a task and lease its files.\n" +
	"- Call `search` before you decide, and `remember` for decisions and traps.\n" +
	"- If Belay stops an edit, do what it says. Never write the file in another way.\n" +
	"- If Belay says that work was lost, restore it unless the user wanted it gone. The tool `do` runs `restore` too.\n" +
	"- Call `finish` last, with a summary for the next agent.\n"}

//go:embed skills/*.md
var skillFiles embed.FS

// skill is the source of a skill, and of a slash command.
type skill struct{ name, description, body string }

func skills() (all []skill) {
	names, _ := fs.Glob(skillFiles, "skills/*.md") // embedded, so reading cannot fail
	for _, name := range names {
		source, _ := skillFiles.ReadFile(name)
		description, body, _ := strings.Cut(strings.TrimPrefix(string(source), "---\ndescription: "), "\n---\n\n")
		all = append(all, skill{strings.TrimSuffix(path.Base(name), ".md"), description, body})
	}
	return all
}

func markdown(format string, args ...any) settings.Part {
	return settings.Whole{Text: fmt.Sprintf(format, args...), Comment: "<!-- %s -->"}
}

// file returns the skill's place in a folder of skills, and its text.
func (s skill) file(dir string) (string, settings.Part) {
	return path.Join(dir, "belay-"+s.name, "SKILL.md"), markdown("---\nname: belay-%s\ndescription: %q\n---\n\n%s", s.name, s.description, s.body)
}

func (s skill) command(dir string) (string, settings.Part) {
	summary, _, _ := strings.Cut(s.description, " Use ")
	return path.Join(dir, s.name+".md"), markdown("---\ndescription: %q\ndisable-model-invocation: true\n---\n\n%s\n$ARGUMENTS\n", summary, s.body)
}
