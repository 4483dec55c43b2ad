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

// parse reads the words of one command. A flag parser would stop at the first
// fault; here an unknown flag becomes an unknown field and a bad value stays
// text, so that validation can name every fault at once.
func parse(spec action.Spec, input schema.Type, words []string, g *globals) (line commandLine) {
	var args []string
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if word == "--" {
			args = append(args, words...)
			break
		}
		name, value, hasValue := splitFlag(word)
		field, isKnown := fieldFor(input, name)
		isSwitch := field.Kind == schema.Boolean
		if name == "" || !isKnown && spec.Phrase && len(args) == 0 && !slices.ContainsFunc(words, isArgument) {
			args = append(args, word) // such as a search for --force
			continue
		}
		switch {
		case hasValue:
		case isSwitch && (len(words) == 0 || words[0] != "true" && words[0] != "false"),
			!isKnown && (len(words) == 0 || !isArgument(words[0]) || len(args) < len(spec.Args) && len(words) == 1):
			value = "true"
		case len(words) == 0 || isFlagOf(input, words[0]): // an empty variable must not swallow --dry-run
			line.faults.Add(name, "needs a value; write one that looks like a flag as --%s=VALUE", name)
			continue
		default:
			value, words = words[0], words[1:]
		}
		switch name {
		case "json":
			if g.json = value != "false"; value != "true" && g.json {
				line.faults.Add(name, "must be true or false")
			}
		case "help":
			line.help = true
		case "C":
			g.dir = value
		case "agent":
			g.agent = value
		case "session":
			g.session = value
		case "input":
			line.inputFile = value
		default:
			line.add(field.Name, value)
		}
	}
	line.place(spec, input, args)
	return line
}

func isArgument(word string) bool {
	name, _, _ := splitFlag(word)
	return name == ""
}

func isFlagOf(input schema.Type, word string) bool {
	name, _, _ := splitFlag(word)
	_, known := fieldFor(input, name)
	return known
}

// splitFlag takes a flag apart. The name is empty for any other word, also
// for text that merely starts with a dash.
func splitFlag(word string) (name, value string, hasValue bool) {
	switch {
	case word == "-h":
		return "help", "", false
	case word == "-C" || strings.HasPrefix(word, "-C/") || strings.HasPrefix(word, "-C="):
		return "C", strings.TrimPrefix(word[len("-C"):], "="), word != "-C"
	}
	flag, dashed := strings.CutPrefix(word, "--")
	name, value, hasValue = strings.Cut(flag, "=")
	if !dashed || strings.HasPrefix(name, "-") || strings.ContainsAny(name, " \t\n") {
		return "", "", false
	}
	return name, value, hasValue
}

// fieldFor returns the field that a flag sets. A list's flag may be singular.
// For an unknown flag, only the Name is set.
func fieldFor(input schema.Type, flag string) (schema.Field, bool) {
	name := strings.ReplaceAll(flag, "-", "_")
	if f, ok := input.Field(name); ok {
		return f, true
	}
	if f, ok := input.Field(name + "s"); ok && f.Kind == schema.Array {
		return f, true
	}
	if name == "json" || name == "help" {
		return schema.Field{Name: name, Type: schema.Type{Kind: schema.Boolean}}, true
	}
	return schema.Field{Name: name}, slices.Contains([]string{"C", "agent", "session", "input"}, name)
}

func (l *commandLine) add(name string, words ...string) {
	earlier, _ := l.fields.Get(name)
	typed, _ := earlier.(schema.Typed)
	l.fields = l.fields.With(name, append(typed, words...))
}

// place gives the arguments to the fields that take them and have no flag yet.
func (l *commandLine) place(spec action.Spec, input schema.Type, args []string) {
	if last := len(args) - 1; spec.Document && last >= 0 && l.inputFile == "" && l.takeFile(input, args[last]) {
		args = args[:last]
	}
	for _, name := range spec.Args {
		field, _ := input.Field(name)
		switch _, flagged := l.fields.Get(name); {
		case len(args) == 0:
		case field.Kind == schema.Array:
			l.add(name, args...)
			args = nil
		case flagged:
		case spec.Phrase:
			l.add(name, strings.Join(args, " "))
			args = nil
		default:
			l.add(name, args[0])
			args = args[1:]
		}
	}
	switch {
	case len(args) == 0:
	case len(args[0]) == 2 && args[0][0] == '-':
		l.faults.Add("arguments", "there is no flag %s; flags are spelled out, after two dashes", args[0])
	default:
		l.faults.Add("arguments", "%s is one too many; put text of several words in quotes", schema.Quote(strings.Join(args, " ")))
	}
}

// takeFile reports whether an argument is the name of a file, and not a title or an id.
func (l *commandLine) takeFile(input schema.Type, arg string) bool {
	_, takesPatch := input.Field("patch")
	switch ext := strings.ToLower(filepath.Ext(arg)); {
	case ext == ".json", ext == ".yaml", ext == ".yml":
		l.inputFile = arg
	case takesPatch && (ext == ".diff" || ext == ".patch"):
		l.add("patch", arg)
	case slices.Contains([]string{".toml", ".md", ".txt", ".csv"}, ext) && !strings.Contains(arg, " "):
		l.faults.Add("arguments", "%s looks like a file, but only JSON and YAML are read", schema.Quote(arg))
	default:
		return false
	}
	return true
}
