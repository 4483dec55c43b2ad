package exchange

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// source is one record of what is imported.
type source struct {
	origin
	kind     *record.Kind
	id, ref  string
	fullRef  string   // names it among several projects, and is its ref if the plain one is taken
	aliases  []string // other names by which links may mean it
	values   record.Values
	readable bool

	loose  bool   // a link that cannot be made is dropped, and the record kept
	others []edge // links that it states for other records

	sum      string
	namesake *source       // the first that has its id or ref, unless it is the first
	known    bool          // an earlier import brought it
	fault    string        // why it is skipped
	expected bool          // its format leaves it out
	dropped  []string      // links
	late     record.Values // links that an earlier import could not make
	doubts   []string      // values that were not understood
}

// edge is a link between two names.
type edge struct {
	from  string
	field *record.Field
	to    string
}

func leftOut(at origin, ref, why string) *source {
	return &source{origin: at, ref: ref, fault: why, expected: true, readable: true}
}

func (s *source) isNew() bool { return s.fault == "" && !s.known }

func (s *source) rank() int {
	if s.expected {
		return 1
	}
	return 0
}

func (s *source) valuesOf(f *record.Field) []string {
	if i := slices.IndexFunc(s.values, func(v record.Value) bool { return v.Field == f }); i >= 0 {
		return s.values[i].Values
	}
	return nil
}

func (s *source) add(f *record.Field, values ...string) {
	if i := slices.IndexFunc(s.values, func(v record.Value) bool { return v.Field == f }); i >= 0 {
		s.values[i].Values = append(s.values[i].Values, values...)
	} else if v := f.Given(values...); len(v.Values) > 0 {
		s.values = append(s.values, v)
	}
}

func (s *source) isPrivate() bool { return slices.Contains(s.valuesOf(record.Private), "true") }

// fingerprint sums up what the source says, apart from the order of its fields.
func (s *source) fingerprint() string {
	parts := []string{s.kind.Name}
	for _, v := range s.values {
		if len(v.Values) > 0 {
			parts = append(parts, v.Field.Name+"\x00"+strings.Join(v.Values, "\x00"))
		}
	}
	slices.Sort(parts)
	return shortSum(parts...)
}

func shortSum(parts ...string) string {
	return fsx.Sum([]byte(strings.Join(parts, "\x00\x00")))[:store.IDLength]
}

func (s *source) draft() *record.Draft {
	d := record.Create(s.id, s.kind)
	for _, v := range s.values {
		d.Replace(v.Field, v.Values...)
	}
	d.Set(record.Imported, s.sum)
	return d
}
