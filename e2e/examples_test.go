package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	// A command is a function's definition, or a line with those that continue it.
	shellCommand = regexp.MustCompile(`(?m)^\w+\(\) \{.*\n(?:[ \t].*\n)*\}\n|^(?:.*\\\n)*.+\n`)
	prompted     = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.+\n)`)

	// What differs from one run to the next: ids, dates, times of day and durations.
	varying = regexp.MustCompile(`\b(?:[0-9a-f]{8,64}|\d{4}-\d\d-\d\d|[A-Z][a-z]{2} +\d\d? \d\d:\d\d(?::\d\d)?|` +
		`\d\d:\d\d(?::\d\d)?|(?:\d+[hms])+)\b`)
)

// testdata/examples.txtar explains how a page becomes a script.
func TestTheExamplesInTheDocsWork(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	offline := offlinePrefix(t) // the examples name addresses
	stage, err := txtar.ParseFile("testdata/examples.txtar")
	check(t, err)

	unused := cues(stage.Files)
	for page, text := range pages(t) {
		script := pageScript{page: page, cues: &unused}
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			script.addBlock(block[1], block[2])
		}
		if script.text == "" {
			continue
		}

		t.Run(page, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "SERVER="+server.Get(t).URL)
			p.write("../page.sh", string(stage.Comment)+script.text)
			p.sh(offline + " sh ../page.sh")
			script.compareOutput(t, p.home)
		})
	}

	for _, cue := range unused {
		t.Errorf("no example starts with %q", cue.Name)
	}
}

func offlinePrefix(t *testing.T) string {
	offline := "unshare --net"
	if os.Getuid() != 0 {
		offline += " --map-root-user"
	}
	if err := exec.Command("sh", "-c", offline+" true").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skip("unshare: ", err)
	}
	return offline
}

// cues set the scene for examples. Each is used once.
type cues []txtar.File

func (c *cues) take(page, example string) (script string, skip bool) {
	i := slices.IndexFunc(*c, func(cue txtar.File) bool { return strings.HasPrefix(page+": "+example, cue.Name) })
	if i < 0 {
		return "", false
	}

	script = string((*c)[i].Data)
	*c = slices.Delete(*c, i, i+1)
	return script, strings.HasPrefix(script, "# Not run:")
}

// pageScript is the shell script that runs one page's examples.
type pageScript struct {
	page  string
	cues  *cues
	text  string
	shown []transcript
}

// transcript is a command of a console block, and the output that the page shows for it.
type transcript struct {
	command string
	output  string
}

func (s *pageScript) addBlock(language, block string) {
	switch language {
	case "text":
	case "sh":
		for _, command := range shellCommand.FindAllString(block, -1) {
			s.addCommand(command)
		}
	case "console":
		outputs := prompted.Split(block, -1)[1:]
		for i, match := range prompted.FindAllStringSubmatch(block, -1) {
			s.addTranscript(transcript{command: match[1], output: outputs[i]})
		}
	default:
		s.addFile(language, block)
	}
}

func (s *pageScript) addCommand(command string) {
	before, skip := s.cues.take(s.page, command)
	if !skip {
		s.text += before + command + "test $? = 0\n" // set -e overlooks the left of an &&
	}
}

// addTranscript runs a command whatever its exit status, since a page may show a refusal.
func (s *pageScript) addTranscript(shown transcript) {
	before, skip := s.cues.take(s.page, shown.command)
	if skip {
		return
	}

	n := len(s.shown)
	s.shown = append(s.shown, shown)
	s.text += before
	s.text += fmt.Sprintf("set +ex\n{ %s} >~/real%d 2>&1\nset -ex\n", shown.command, n)
	s.text += fmt.Sprintf("cat >~/shown <<'EXAMPLE'\n%sEXAMPLE\nlearn ~/shown ~/real%d\n", shown.output, n)
}

func (s *pageScript) addFile(language, content string) {
	use, skip := s.cues.take(s.page, content)
	if skip {
		return
	}
	if use == "" {
		use = "use_" + language + "\n"
	}
	s.text += fmt.Sprintf("cat >\"$example\" <<'EXAMPLE'\n%sEXAMPLE\n%stest $? = 0\n", content, use)
}

func (s *pageScript) compareOutput(t *testing.T, home string) {
	for n, shown := range s.shown {
		printed, err := os.ReadFile(filepath.Join(home, fmt.Sprint("real", n)))
		check(t, err)
		if !isShownAs(string(printed), shown.output) {
			t.Errorf("$ %sprints:\n%s\nand the page shows:\n%s", shown.command, printed, shown.output)
		}
	}
}

// isShownAs reports whether a page shows a command's output, apart from white space and what differs between runs.
func isShownAs(printed, shown string) bool {
	steady := func(output string) string {
		return strings.Join(strings.Fields(varying.ReplaceAllString(output, "_")), " ")
	}

	var parts []string
	for part := range strings.SplitSeq(shown, "…") {
		parts = append(parts, regexp.QuoteMeta(steady(part)))
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$").MatchString(steady(printed))
}

func TestWhatCountsAsTheOutputThatAPageShows(t *testing.T) {
	tests := []struct {
		printed, shown string
		want           bool
	}{
		{"Added task 0123abcd.\n", "Added task e0739cd0.\n", true},
		{"until 09:00:01 (9m59s)\n", "until 15:32:54 (10m0s)\n", true},
		{"one\ntwo\nthree\n", "one\n…\n", true},
		{"one\ntwo\n", "one\n", false},
		{"2 agents\n", "3 agents\n", false},
		{"belay: it failed\n", "", false},
	}

	for _, tt := range tests {
		if got := isShownAs(tt.printed, tt.shown); got != tt.want {
			t.Errorf("isShownAs(%q, %q) = %v", tt.printed, tt.shown, got)
		}
	}
}
