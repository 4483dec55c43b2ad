package role

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Library is the skills in force, by name.
type Library map[string]Skill

// shippedSkills returns the skills that come with Belay. Callers do not change them.
var shippedSkills = sync.OnceValue(func() Library {
	folders, _ := shipped.ReadDir("shipped/skills") // it is embedded

	all := Library{}
	for _, folder := range folders {
		s, err := readSkill(shippedFolder("skills/" + folder.Name()))
		if err != nil {
			panic(fmt.Sprintf("the skill %s: %v", folder.Name(), err))
		}
		all[s.Name] = s
	}
	return all
})

// Skills returns the project's latest version of each skill, and the shipped ones that it has none of. A version
// without files takes the project's own away.
func Skills(tx *store.Tx) (Library, error) {
	records, err := tx.Records(latestSkills())
	if err != nil {
		return nil, err
	}

	latest := Library{}
	for _, r := range records {
		s := storedSkill(r)
		latest[s.Name] = s
	}

	all := maps.Clone(shippedSkills())
	for name, s := range latest {
		if len(s.Files) > 0 {
			all[name] = s
		}
	}
	return all, nil
}

// storedSkill takes a version that cannot be read, as after a purge, for one without files.
func storedSkill(r *record.Record) Skill {
	var files []File
	_ = r.Decode(record.Content, &files)

	name := r.Get(record.Title)
	s, err := parseSkill(files)
	if err != nil || s.Name != name {
		s = Skill{Name: name}
	}
	s.Version = r.Int(record.Version)
	s.Approver = r.Get(record.Approver)
	return s
}

// Get returns a skill, or says which ones are near.
func (l Library) Get(name string) (Skill, error) {
	s, found := l[strings.ToLower(name)]
	if !found {
		suggestion := text.Suggest(name, l.names())
		return Skill{}, fault.New(fault.NotFound, "there is no skill %s%s", schema.Quote(name), suggestion).
			WithHint("`belay skill list` lists them.")
	}
	return s, nil
}

// Of returns the skills that a role is given.
func (l Library) Of(r Role) ([]Skill, error) {
	var skills []Skill
	for _, name := range r.Skills {
		s, err := l.Get(name)
		if err != nil {
			return nil, err
		}
		skills = append(skills, s)
	}
	return skills, nil
}

func (l Library) names() []string { return slices.Sorted(maps.Keys(l)) }

// saveSkill makes a skill's files its next version, unless they are in force. One that is adopted automatically has no
// approver.
func saveSkill(console *workspace.Console, tx *store.Tx, s Skill, approver, why string) (Skill, error) {
	all, err := Skills(tx)
	if err != nil {
		return Skill{}, err
	}
	inForce := all[s.Name]
	if len(s.Files) > 0 && inForce.Digest == s.Digest {
		return inForce, nil
	}

	earlier, err := versionsOf(tx, s.Name)
	if err != nil {
		return Skill{}, err
	}
	s.Approver = approver
	s.Version = 1
	for _, r := range earlier {
		s.Version = max(s.Version, r.Int(record.Version)+1)
	}

	warnOfFormat1(console, s)

	d := tx.Create(record.Skill)
	d.Set(record.Title, s.Name)
	d.Set(record.Body, why)
	d.Set(record.Version, strconv.Itoa(s.Version))
	d.Set(record.Approver, approver)
	d.SetJSON(record.Content, s.Files)
	return s, tx.Seal()
}

// warnOfFormat1 says what a clone with a store of format 1 makes of a skill, since that clone itself says nothing.
func warnOfFormat1(console *workspace.Console, s Skill) {
	size := 0
	var encoded []string
	for _, f := range s.Files {
		size += len(f.Text)
		if f.Base64 != "" {
			encoded = append(encoded, f.Path)
		}
	}

	const remedy = "upgrade every clone that runs missions"
	switch {
	case size > maxFile:
		console.Warn("an earlier release of Belay goes without the skill %s, which is over %s; %s",
			s.Name, text.Size(maxFile), remedy)
	case len(encoded) > 0:
		console.Warn("an earlier release of Belay empties the files of the skill %s that are not text (%s); %s",
			s.Name, text.Some(encoded, 3), remedy)
	}
}
