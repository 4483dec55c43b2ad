package check

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// These checks read files as text. A finding names a line and never quotes it.

// plain returns a file's text the same way however it was saved, and nil if it is binary.
func plain(file tree.File) []byte {
	data := text.Decode(file.Data)
	if (tree.File{Data: data}).IsBinary() {
		return nil
	}
	if bytes.Contains(data, []byte("\r\n")) {
		return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data
}

// eachText visits the text in the check's scope, with the number of its first line.
func (t *trial) eachText(visit func(path string, first int, text []byte)) error {
	if t.Scope == config.ChangedFiles || t.Scope == config.AddedLines {
		for _, s := range t.written(t.Check, t.Paths...) {
			if t.Scope == config.AddedLines {
				t.additions(s, nil, func(first int, run []byte) { visit(s.Path, first, run) })
			} else {
				visit(s.Path, 1, plain(s.After))
			}
		}
		return nil
	}
	paths, err := t.matching(t.Check, t.Paths...)
	for _, path := range paths {
		file, readErr := t.read(path)
		if err = errors.Join(err, readErr); readErr == nil {
			visit(path, 1, plain(file))
		}
	}
	return err
}

// requireNamed objects to the plain paths of a check that would have nothing to read.
func (t *trial) requireNamed() error {
	for _, pattern := range t.Paths {
		if !glob.IsPlain(pattern) {
			continue
		}
		if found, err := t.matching(config.Check{}, pattern); err != nil {
			return err
		} else if len(found) == 0 {
			t.object(pattern, 0, "does not exist, so it cannot be checked")
		}
	}
	return nil
}

func (t *trial) regexPresent() error {
	pattern, err := t.Regexp()
	if err == nil && (t.Scope == "" || t.Scope == config.WholeTree) {
		err = t.requireNamed()
	}
	if err != nil {
		return err
	}
	matched := map[string]bool{}
	err = t.eachText(func(path string, _ int, text []byte) { matched[path] = matched[path] || pattern.Match(text) })
	for _, path := range slices.Sorted(maps.Keys(matched)) {
		if !matched[path] {
			t.object(path, 0, "must match %s", t.Pattern)
		}
	}
	return err
}

func (t *trial) regexAbsent() error {
	pattern, err := t.Regexp()
	if err != nil {
		return err
	}
	return t.eachText(func(path string, line int, text []byte) {
		counted, reported := 0, 0
		for _, match := range pattern.FindAllIndex(text, 10*maxFindings) {
			line, counted = line+bytes.Count(text[counted:match[0]], []byte("\n")), match[0]
			if line != reported && match[0] < len(text) { // nothing follows the last line break
				t.object(path, line, "must not match %s", t.Pattern)
			}
			reported = line
		}
	})
}

func (t *trial) noSecrets() error {
	opensKey := func(line []byte) bool { return bytes.Contains(line, []byte("-----BEGIN")) }
	for _, s := range t.written(t.Check, t.Paths...) {
		t.additions(s, opensKey, func(first int, run []byte) {
			for _, found := range secret.Find(string(run)) {
				t.object(s.Path, first+found.Line-1, "adds what looks like a credential (%s)", found.Kind)
			}
		})
	}
	return nil
}

func (t *trial) reference() error {
	created := slices.DeleteFunc(t.written(t.Check, t.When), func(s tree.Step) bool { return s.Before.Exists() })
	if len(created) == 0 {
		return nil
	}
	indexes, err := t.matching(config.Check{}, t.Expect)
	if err != nil {
		return err
	}
	for _, index := range indexes {
		file, err := t.read(index)
		if err != nil {
			return err
		}
		text := plain(file)
		created = slices.DeleteFunc(created, func(s tree.Step) bool {
			if s.Path == index {
				return len(indexes) == 1 // an index need not name itself
			}
			return mentions(text, t.nameOf(s.Path))
		})
	}
	for _, s := range created {
		t.object(s.Path, 0, "is new, so %s must name it (as %s)", t.Expect, t.nameOf(s.Path))
	}
	return nil
}

func (t *trial) nameOf(file string) string {
	switch t.By {
	case "path":
		return file
	case "stem":
		return strings.TrimSuffix(path.Base(file), path.Ext(file))
	default:
		return path.Base(file)
	}
}

// mentions finds a name that is not just a part of a longer one.
func mentions(text []byte, name string) bool {
	joins := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
	for from := 0; from < len(text); from++ {
		i := bytes.Index(text[from:], []byte(name))
		if i < 0 {
			break
		}
		if from += i; !joins(utf8.DecodeLastRune(text[:from])) && !joins(utf8.DecodeRune(text[from+len(name):])) {
			return true
		}
	}
	return false
}
