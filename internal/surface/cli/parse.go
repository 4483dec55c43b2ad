package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// globals are the flags that every command takes.
type globals struct {
	json    bool
	dir     string
	agent   string
	session string // a stamp, which a hook adds to a command
}

// commandLine is the words after a command's name, as input.
type commandLine struct {
	fields    schema.Object // of schema.Typed values
	inputFile string
	help      bool
	faults    fault.Issues
}

func (l *commandLine) has(name string) bool {
	_, given := l.fields.Get(name)
	return given
}

func (l *commandLine) words(name string) schema.Typed {
	value, _ := l.fields.Get(name)
	words, _ := value.(schema.Typed)
	return words
}

func (l *commandLine) first(name string) (word string, given bool) {
	words := l.words(name)
	if len(words) == 0 {
		return "", false
	}
	return words[0], true
}

func (l *commandLine) add(name string, words ...string) {
	l.fields = l.fields.With(name, append(l.words(name), words...))
}

// parse reads the words of one command. A flag parser would stop at the first fault. Here an unknown flag becomes an
// unknown field and a bad value stays text, so that validation can name every fault at once.
func parse(spec action.Spec, input schema.Type, words []string, g *globals) commandLine {
	p := parser{spec: spec, input: input, globals: g, rest: words}
	for len(p.rest) > 0 {
		p.readWord(p.next())
	}

	p.placeArguments()
	return p.commandLine
}

type parser struct {
	spec    action.Spec
	input   schema.Type
	globals *globals

	rest []string // the words still to be read
	args []string // those that were neither a flag nor its value
	commandLine
}

func (p *parser) next() string {
	word := p.rest[0]
	p.rest = p.rest[1:]
	return word
}

func (p *parser) readWord(word string) {
	if word == "--" {
		p.args = append(p.args, p.rest...)
		p.rest = nil
		return
	}

	if _, takesMessage := p.input.Field("message"); takesMessage && word == "-m" {
		word = "--message"
	}

	name, value, hasValue := splitFlag(word)
	field, isKnown := fieldFor(p.input, name)
	if name == "" || !isKnown && p.lacksPhrase() {
		p.args = append(p.args, word)
		return
	}

	switch {
	case hasValue:
	case p.standsAlone(field, isKnown):
		value = "true"
	case len(p.rest) == 0 || isFlagOf(p.input, p.rest[0]): // an empty variable must not swallow --dry-run
		p.faults.Add(name, "needs a value; write one that looks like a flag as --%s=VALUE", name)
		return
	default:
		value = p.next()
	}
	p.setFlag(name, field, value)
}

// lacksPhrase reports whether the command would have no phrase unless this word is one, as in a search for --force.
func (p *parser) lacksPhrase() bool {
	return p.spec.Phrase && len(p.args) == 0 && !slices.ContainsFunc(p.rest, isArgument)
}

// standsAlone reports whether the next word is not the flag's value.
func (p *parser) standsAlone(field schema.Field, isKnown bool) bool {
	isSwitch := field.Kind == schema.Boolean
	if len(p.rest) == 0 {
		return isSwitch || !isKnown
	}

	next := p.rest[0]
	if isKnown {
		return isSwitch && next != "true" && next != "false"
	}

	// An unknown flag is one fault. It should not cause another by taking the argument that the command needs.
	isNeeded := len(p.rest) == 1 && len(p.args) < len(p.spec.Args)
	return !isArgument(next) || isNeeded
}

func (p *parser) setFlag(name string, field schema.Field, value string) {
	switch name {
	case "json":
		p.globals.json = value != "false"
		if value != "true" && value != "false" {
			p.faults.Add(name, "must be true or false")
		}
	case "help":
		p.help = true
	case "C":
		p.globals.dir = value
	case "agent":
		p.globals.agent = value
	case "session":
		p.globals.session = value
	case "input":
		p.inputFile = value
	case "message": // as with git, each is a paragraph
		p.fields = p.fields.With(name, schema.Typed{strings.Join(append(p.words(name), value), "\n\n")})
	default:
		p.add(field.Name, value)
	}
}

// placeArguments gives the arguments to the fields that take them and have no flag yet.
func (p *parser) placeArguments() {
	args := p.args
	if p.spec.Document && len(args) > 0 && p.inputFile == "" {
		last := len(args) - 1
		if p.takeFile(args[last]) {
			args = args[:last]
		}
	}

	for _, name := range p.spec.Args {
		if len(args) > 0 {
			args = p.fill(name, args)
		}
	}
	if len(args) == 0 {
		return
	}

	isShortFlag := len(args[0]) == 2 && args[0][0] == '-'
	if isShortFlag {
		p.faults.Add("arguments", "there is no flag %s; flags are spelled out, after two dashes", args[0])
		return
	}
	extra := schema.Quote(strings.Join(args, " "))
	p.faults.Add("arguments", "%s is one too many; put text of several words in quotes", extra)
}

// fill gives a field the arguments that it takes, and returns the others.
func (p *parser) fill(name string, args []string) []string {
	field, _ := p.input.Field(name)
	switch {
	case field.Kind == schema.Array:
		p.add(name, args...)
		return nil
	case p.has(name):
		return args
	case p.spec.Phrase:
		p.add(name, strings.Join(args, " "))
		return nil
	default:
		p.add(name, args[0])
		return args[1:]
	}
}

// takeFile takes an argument if it is the name of a file, and not a title or an id.
func (p *parser) takeFile(arg string) bool {
	switch strings.ToLower(filepath.Ext(arg)) {
	case ".json", ".yaml", ".yml":
		p.inputFile = arg
		return true
	case ".diff", ".patch":
		_, takesPatch := p.input.Field("patch")
		if takesPatch {
			p.add("patch", arg)
		}
		return takesPatch
	case ".toml", ".md", ".txt", ".csv":
		if strings.Contains(arg, " ") {
			return false
		}
		p.faults.Add("arguments", "%s looks like a file, but only JSON and YAML are read", schema.Quote(arg))
		return true
	default:
		return false
	}
}

func isArgument(word string) bool {
	name, _, _ := splitFlag(word)
	return name == ""
}

func isFlagOf(input schema.Type, word string) bool {
	name, _, _ := splitFlag(word)
	_, isKnown := fieldFor(input, name)
	return isKnown
}

// splitFlag takes a flag apart. The name is empty for any other word, also for text that merely starts with a dash.
func splitFlag(word string) (name, value string, hasValue bool) {
	switch {
	case word == "-h":
		return "help", "", false
	case word == "-C":
		return "C", "", false
	case strings.HasPrefix(word, "-C="):
		return "C", word[len("-C="):], true
	case strings.HasPrefix(word, "-C/"):
		return "C", word[len("-C"):], true
	}

	flag, isDashed := strings.CutPrefix(word, "--")
	name, value, hasValue = strings.Cut(flag, "=")
	if !isDashed || strings.HasPrefix(name, "-") || strings.ContainsAny(name, " \t\n") {
		return "", "", false
	}
	return name, value, hasValue
}

// fieldFor returns the field that a flag sets. A list's flag may be singular. For an unknown flag, only the Name is
// set.
func fieldFor(input schema.Type, flag string) (field schema.Field, isKnown bool) {
	name := strings.ReplaceAll(flag, "-", "_")
	if field, ok := input.Field(name); ok {
		return field, true
	}
	if list, ok := input.Field(name + "s"); ok && list.Kind == schema.Array {
		return list, true
	}

	switch name {
	case "json", "help":
		return schema.Field{Name: name, Type: schema.Type{Kind: schema.Boolean}}, true
	case "C", "agent", "session", "input":
		return schema.Field{Name: name}, true
	default:
		return schema.Field{Name: name}, false
	}
}
