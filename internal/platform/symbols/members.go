package symbols

import (
	"slices"
	"strings"
)

// MemberKind says whether a member's place matters.
type MemberKind int

// The kinds of member.
const (
	Declaration MemberKind = iota // it can stand anywhere among its neighbours
	Import
	Placed     // its place has a meaning, as with a constant that counts, or a variable that runs code
	Repeatable // a file may have several of its name, which run in their order
	Group      // it only holds others
)

// Member is a part of a file, as a merge sees it.
type Member struct {
	Kind     MemberKind
	Name     string
	Key      string // no two declarations may share it. An import's is what it is in
	From, To int    // its bytes
}

// Members reads a file's imports and declarations. isPartial is as in File.
func Members(name string, source []byte) (members []Member, isPartial bool, err error) {
	f, err := Parse(name, source)
	if err != nil {
		return nil, false, err
	}

	language := Language(name)
	members = slices.Clone(f.others)
	for _, s := range f.Symbols {
		text := string(source[s.From:s.To])
		m := Member{Kind: s.memberKind(language, text), Name: s.Name, Key: s.Full(), From: s.From, To: s.To}
		if s.canBeOverloaded(language) {
			m.Key += parameterTypes(text, s.Name)
		}
		if s.Kind == kindDeclaration {
			m.Key = "the declaration of " + m.Key
		}
		if language == "ruby" && strings.HasPrefix(text, "def self.") { // an instance may have a method of its name
			m.Key = "the class method " + m.Key
		}
		m.Key += conditions(text)
		if s.block != "" {
			m.Key += " in " + s.block
		}
		members = append(members, m)
	}
	return members, f.Partial, nil
}

func (s Symbol) memberKind(language, text string) MemberKind {
	switch {
	case language == "go" && s.Full() == "init", language == "python" && s.Name == "_":
		return Repeatable
	case language == "go" && strings.HasPrefix(text, "const"): // it begins with its group
		return Placed
	case s.Kind == kindModule && language != "rust": // it can be opened again
		return Group
	case s.Kind == kindVariable && language != "go" && (s.In != "" || strings.Contains(text, "(")):
		return Placed
	}
	return Declaration
}

func (s Symbol) canBeOverloaded(language string) bool {
	isCallable := s.Kind == kindFunction || s.Kind == kindMethod || s.Kind == kindDeclaration
	return isCallable && slices.Contains([]string{"java", "c", "c++", "c#"}, language)
}

// parameterTypes returns a function's parameters without their names.
func parameterTypes(text, name string) string {
	_, list, _ := strings.Cut(text[max(strings.Index(text, name+"("), 0):], "(")
	list, _, _ = strings.Cut(list, ")")

	var types []string
	for parameter := range strings.SplitSeq(list, ",") {
		words := strings.Fields(strings.NewReplacer("*", "* ", "&", "& ").Replace(parameter))
		if len(words) > 1 {
			words = words[:len(words)-1]
		}
		types = append(types, strings.Join(words, " "))
	}
	return "(" + strings.Join(types, ", ") + ")"
}

// conditions returns the attributes under which Rust compiles an item. It may have a twin under others.
func conditions(text string) (found string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "#[cfg("):
			found += " " + line
		case !strings.HasPrefix(line, "#[") && !strings.HasPrefix(line, "//"):
			return found
		}
	}
	return found
}
