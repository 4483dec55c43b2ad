package exchange

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// position is where a record stands in what is imported.
type position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p position) String() string {
	if p.Line == 0 { // an issue
		return p.File
	}
	return fmt.Sprintf("%s, line %d", p.File, p.Line)
}

// incoming is one record on its way into the store.
type incoming struct {
	position

	// What its reader found.
	kind          *record.Kind
	id, ref       string
	qualifiedRef  string        // names it among several projects, and becomes its ref if the plain one is taken
	aliases       []string      // other names by which links may mean it
	values        record.Values // a link holds names until it is resolved, and then ids
	statements    []statement   // values that it gives to other records
	unknownValues []string      // those that were not understood, in words
	isForeign     bool          // it is another tool's, so a link that cannot be made costs only that link
	isLeftOut     bool          // it is skipped by design, as an index is, and that is no fault
	followsSource bool          // a repeated import brings what its source has changed
	hasOwnText    bool          // its body is more than its place in a plan

	// Its unknown fields together with its thread, if it has one. The fingerprint has the thread as part of the extra.
	extraWithThread string

	// What becomes of it.
	skipReason   string
	fingerprint  string
	sameName     *incoming      // an earlier one in this import that has its id or ref
	isPresent    bool           // the store, or an earlier one in this import, has it already
	stored       *record.Record // what the store has, if it follows its source
	isUpdated    bool
	droppedLinks []string      // in words
	lateLinks    record.Values // links that an earlier import could not make
	hold         hold
	deferral     deferral
}

// statement is a value that one record gives to another, as when a note says which one has superseded it.
type statement struct {
	about string // the other record's name
	field *record.Field
	value string
}

// unreadable stands for a record that could not be parsed.
func unreadable(why string) *incoming { return &incoming{skipReason: why} }

// leftOut stands for something that its format holds, and that is no record to import.
func leftOut(ref, why string) *incoming {
	return &incoming{ref: ref, skipReason: why, isLeftOut: true}
}

func (rec *incoming) isSkipped() bool { return rec.skipReason != "" }

// isNew reports whether the record is to be created.
func (rec *incoming) isNew() bool { return !rec.isSkipped() && !rec.isPresent }

func (rec *incoming) isPrivate() bool { return slices.Contains(rec.valuesOf(record.Private), "true") }

func (rec *incoming) indexOf(f *record.Field) int {
	return slices.IndexFunc(rec.values, func(v record.Value) bool { return v.Field == f })
}

func (rec *incoming) valuesOf(f *record.Field) []string {
	i := rec.indexOf(f)
	if i < 0 {
		return nil
	}
	return rec.values[i].Values
}

func (rec *incoming) has(f *record.Field) bool { return len(rec.valuesOf(f)) > 0 }

// valueOf returns a field's first value, or "".
func (rec *incoming) valueOf(f *record.Field) string {
	values := rec.valuesOf(f)
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// add gives a field one more value, unchecked.
func (rec *incoming) add(f *record.Field, value string) {
	i := rec.indexOf(f)
	if i >= 0 {
		rec.values[i].Values = append(rec.values[i].Values, value)
	} else if value != "" {
		rec.values = append(rec.values, f.Given(value))
	}
}

func (rec *incoming) state(about string, f *record.Field, value string) {
	rec.statements = append(rec.statements, statement{about: about, field: f, value: value})
}

func (rec *incoming) draft() *record.Draft {
	d := record.Create(rec.id, rec.kind)
	for _, v := range rec.values {
		d.Replace(v.Field, v.Values...)
	}
	if rec.deferral.until != "" {
		d.Set(record.NotBefore, rec.deferral.until)
	}
	if rec.deferral.replacesStatus {
		d.Set(record.Status, record.Open)
	}
	if rec.hold.status != "" {
		d.Set(record.Status, rec.hold.status)
	}
	if rec.has(record.Conversation) {
		d.Set(record.Turn, strconv.Itoa(rec.Line))
	}
	d.Set(record.Imported, rec.fingerprint)
	return d
}

// fingerprintOf sums up what a record says, apart from the order of its fields. The sum is stored, and a repeated
// import compares it, so it must stay the same from release to release.
func fingerprintOf(rec *incoming) string {
	if rec.followsSource {
		return fieldSums(rec)
	}

	parts := append(make([]string, 0, 16), rec.kind.Name)
	hasThread := rec.extraWithThread != ""
	if hasThread {
		parts = append(parts, record.Extra.Name+"\x00"+rec.extraWithThread)
	}
	for _, v := range rec.values {
		isSummed := hasThread && (v.Field == record.Extra || v.Field == record.Conversation)
		if len(v.Values) > 0 && !isSummed {
			parts = append(parts, v.Field.Name+"\x00"+strings.Join(v.Values, "\x00"))
		}
	}
	slices.Sort(parts)
	return shortSum(parts...)
}

func shortSum(parts ...string) string {
	joined := make([]byte, 0, 1024) // on the stack, and enough for most
	for i, part := range parts {
		if i > 0 {
			joined = append(joined, 0, 0)
		}
		joined = append(joined, part...)
	}

	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:store.IDLength/2])
}
