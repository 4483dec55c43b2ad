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
var instructions = settings.Block{
	Begin: "<!-- belay:begin -->",
	End:   "<!-- belay:end -->",
	Text: "## Belay\n\n" +
		"In a repository with a `.belay` folder, other agents may be at work beside you. " +
		"Use Belay's tools, or else the `belay` command.\n\n" +
		"- Call `start` first. It briefs you, and can claim a task and lease its files.\n" +
		"- Call `search` before you decide, and `remember` for decisions and traps.\n" +
		"- If Belay stops an edit, do what it says. Never write the file in another way.\n" +
		"- If Belay says that work was lost, restore it unless the user wanted it gone. " +
		"The tool `do` runs `restore` too.\n" +
		"- Where others have uncommitted work, commit with `belay commit -m MESSAGE`. It takes only your lines.\n" +
		"- Call `finish` last, with a summary for the next agent.\n",
}

//go:embed skills/*.md
var skillFiles embed.FS

// skill is the source of a skill, and of a slash command.
type skill struct{ name, description, body string }

func skills() []skill {
	names, _ := fs.Glob(skillFiles, "skills/*.md") // the files are embedded, so reading cannot fail

	var all []skill
	for _, name := range names {
		source, _ := skillFiles.ReadFile(name)
		front, body, _ := strings.Cut(string(source), "\n---\n\n")
		all = append(all, skill{
			name:        strings.TrimSuffix(path.Base(name), ".md"),
			description: strings.TrimPrefix(front, "---\ndescription: "),
			body:        body,
		})
	}
	return all
}

// asSkill returns the skill's file in a folder of skills, and its text.
func (s skill) asSkill(dir string) (string, settings.Part) {
	const format = "---\nname: belay-%s\ndescription: %q\n---\n\n%s"
	return path.Join(dir, "belay-"+s.name, "SKILL.md"), markdownFile(format, s.name, s.description, s.body)
}

// asCommand returns the skill's file in a folder of slash commands, and its text.
func (s skill) asCommand(dir string) (string, settings.Part) {
	const format = "---\ndescription: %q\ndisable-model-invocation: true\n---\n\n%s\n$ARGUMENTS\n"
	summary, _, _ := strings.Cut(s.description, " Use ") // the rest tells a model when to use the skill
	return path.Join(dir, s.name+".md"), markdownFile(format, summary, s.body)
}

func markdownFile(format string, args ...any) settings.Part {
	return settings.Whole{Text: fmt.Sprintf(format, args...), Comment: "<!-- %s -->"}
}
