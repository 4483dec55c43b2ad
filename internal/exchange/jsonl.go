package exchange

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Limits of one import.
const (
	maxFile    = 1 << 30
	maxLine    = 16 << 20
	maxRecords = 1_000_000
)

func readJSONL(c *action.Call, file io.Reader) ([]*source, error) {
	var (
		sources      []*source
		unknown      = map[string]*record.Kind{}
		number, size int
	)
	lines := bufio.NewScanner(text.NewReader(file))
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		number++
		if size += len(lines.Bytes()) + 1; size > maxFile || len(sources) == maxRecords {
			return nil, fault.New(fault.Invalid, "the file is past the limit of %s or %d records", text.Size(maxFile), maxRecords).WithHint("Import it in parts.")
		}
		// Files that were joined have a byte order mark in the middle.
		if line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(text.BOM))); len(line) > 0 {
			s := parseLine(line, unknown)
			s.line, sources = number, append(sources, s)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fault.New(fault.Invalid, "line %d is longer than the limit of %s", number+1, text.Size(maxLine)).WithHint("Write one object on each line.")
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		c.Warn("the unknown field %s was kept under extra%s", schema.Quote(name), text.Suggest(name, unknown[name].Schema(importable).Names()))
	}
	return sources, lines.Err()
}

func importable(f *record.Field) bool {
	return record.Settable(f) || f == record.Author || f == record.Created || f == record.Comments
}

// parseLine reads one record, and notes the fields that its kind does not have.
func parseLine(line []byte, unknown map[string]*record.Kind) *source {
	value, err := schema.Parse(line)
	object, isObject := value.(schema.Object)
	switch {
	case err != nil:
		return &source{fault: "it " + err.Error()}
	case !isObject:
		return &source{fault: "it is not a JSON object"}
	}
	for i, m := range object {
		object[i].Name = strings.ToLower(strings.TrimSpace(m.Name))
		if number, ok := m.Value.(json.Number); ok && object[i].Name == record.Ref.Name {
			object[i].Value = number.String()
		}
	}

	var issues fault.Issues
	given, _ := object.Get("kind")
	name, _ := schema.Type{Kind: schema.String, Choices: record.OpenKind("").Choices()}.Check("kind", given, &issues).(string)
	if given == nil || given == "" {
		return &source{fault: "kind: is required"}
	} else if name == "" {
		return &source{fault: issues.String()}
	}
	s := &source{kind: record.KindOf(name)}
	var known, extra schema.Object
	for _, m := range object.Without("kind") {
		if f := s.kind.Field(m.Name); f != nil && importable(f) {
			known = append(known, m)
		} else {
			extra, unknown[m.Name] = append(extra, m), s.kind
		}
	}
	s.values = s.kind.Parse("", known, importable, &issues)
	if _, ok := known.Get(record.Title.Name); !ok {
		issues.Add(record.Title.Name, "is required")
	}
	if data, err := extra.MarshalJSON(); err != nil || len(data) > schema.MaxText {
		issues.Add(record.Extra.Name, "the unknown fields are larger than the limit of %s", text.Size(schema.MaxText))
	} else if len(extra) > 0 {
		s.values = append(s.values, record.Extra.Given(string(data)))
	}
	s.ref = strings.Join(s.valuesOf(record.Ref), "")
	s.fault, s.readable = issues.String(), len(issues) == 0
	return s
}
