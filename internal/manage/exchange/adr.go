package exchange

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// adrReader reads both common styles: MADR's front matter or list of fields, and Nygard's Status section.
type adrReader struct{ number, numbering, field, target *regexp.Regexp }

func readADRs(c *action.Call, root string) ([]*source, error) {
	r := adrReader{
		number:    regexp.MustCompile(`^\d+`),
		numbering: regexp.MustCompile(`(?i)^(adr[- ]?\d+[.:]?|\d+[.:]) +`),
		field:     regexp.MustCompile(`(?i)^[-*#|\s]*(status|date)[*\s]*[:|][*\s]*(.*[^|\s])`),
		target:    regexp.MustCompile(`(?i)\]\(([^)#\s]+)\.md[^)]*\)|\badr[- ]?0*(\d+)`),
	}
	return folder{
		wants: func(name string) bool { return path.Ext(name) == ".md" || path.Ext(name) == ".markdown" },
		parse: func(name string, data []byte) []*source { return []*source{r.parse(name, data)} },
	}.read(c.Ctx, c.Workspace, root)
}

func (r adrReader) parse(name string, data []byte) *source {
	ref := strings.TrimSuffix(path.Base(name), path.Ext(name))
	stem := strings.ToLower(ref)
	afterNumber := strings.TrimLeft(stem, "0123456789-_")
	if slices.Contains([]string{"index", "readme", "toc", "_index", "summary"}, stem) || strings.HasPrefix(afterNumber, "adr-template") ||
		afterNumber == "template" || afterNumber == stem && strings.Contains(stem, "template") && !strings.ContainsAny(stem, "123456789") {
		return leftOut(origin{}, "", "it is an index or a template")
	}
	e, text, failed := parseMarkdown(data)
	if failed != nil {
		return failed
	}
	e.as("decision", ref)
	if number := strings.TrimLeft(r.number.FindString(strings.TrimLeft(stem, "adr-_")), "0"); number != "" {
		e.aliases = []string{"adr-" + number}
	}
	title, body, date, status := r.scan(text)
	e.set(record.Title, cmp.Or(r.numbering.ReplaceAllString(title, ""), e.peek("title")))
	e.body(body)
	e.copy(record.Tags, "tags")
	e.copy(record.Author, "author")
	r.date(e, cmp.Or(e.peek("date"), date))
	if given := e.text("status"); given != "" {
		status = []string{given}
	}
	r.standing(e, status)
	return e.done()
}

// date takes the first of several, and keeps the record if it cannot read any: here it is prose.
func (adrReader) date(e *entry, said string) {
	first, _, _ := strings.Cut(said, " ")
	for _, spelling := range []string{said, strings.Split(said, "(")[0], strings.TrimRight(first, ",;")} {
		if at, err := schema.Time.Clean(spelling); err == nil {
			if e.set(record.Created, at); spelling == said {
				e.take("date")
			}
			return
		}
	}
	e.doubts = append(e.doubts, "date "+schema.Quote(said)+", which reads as today")
}

// scan finds the parts of a record, outside its code blocks.
func (r adrReader) scan(text string) (title, body, date string, status []string) {
	var (
		kept    strings.Builder
		section string
		fence   string
	)
	lines := slices.Collect(strings.Lines(text))
	for i := 0; i < len(lines); i++ {
		line, plain := lines[i], strings.TrimSpace(lines[i])
		if under := strings.TrimSpace(strings.Join(lines[i+1:min(i+2, len(lines))], "")); fence == "" && plain != "" && len(under) > 2 && !strings.ContainsAny(plain[:1], "#*-|`") {
			if marks := map[bool]string{true: "# ", false: "## "}[under[0] == '=']; strings.Trim(under, "=") == "" || strings.Trim(under, "-") == "" { // an underlined heading
				line, plain, i = line+lines[i+1], marks+plain, i+1
			}
		}
		switch field := r.field.FindStringSubmatch(plain); {
		case fence != "":
			if strings.HasPrefix(plain, fence) {
				fence = ""
			}
		case strings.HasPrefix(plain, "```"), strings.HasPrefix(plain, "~~~"):
			fence = plain[:len(plain)-len(strings.TrimLeft(plain, plain[:1]))]
		case title == "" && strings.HasPrefix(plain, "# "):
			title = strings.TrimSpace(plain[1:])
			continue
		case strings.HasPrefix(plain, "#") && field != nil && strings.EqualFold(field[1], "status"):
			status = append(status, field[2])
		case strings.HasPrefix(plain, "#"):
			section = strings.ToLower(strings.Trim(plain, "#: "))
		case section == "status" && plain != "":
			status = append(status, plain)
		case section == "" && field != nil && strings.EqualFold(field[1], "date"):
			date = field[2]
		case section == "" && field != nil:
			status = append(status, field[2])
		}
		kept.WriteString(line)
	}
	return title, strings.TrimSpace(kept.String()), date, status
}

// standing reads lines such as "Accepted" and "Superseded by [5. Title](0005-title.md)".
func (r adrReader) standing(e *entry, lines []string) {
	var (
		word  string
		older []string
	)
	for _, line := range lines {
		var targets []string
		for _, match := range r.target.FindAllStringSubmatch(line, -1) {
			if match[1] != "" {
				targets = []string{path.Base(match[1])} // a link's text may also give its number
			} else {
				targets = append(targets, "adr-"+match[2])
			}
		}
		said := strings.NewReplacer("superced", "supersed", "on hold", "on_hold").Replace(strings.ToLower(line)) // as adr-tools spells it
		first := append(strings.FieldsFunc(said, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' }), "")[0]
		switch first = strings.Trim(first, "_"); first {
		case "superseded":
			e.supersededBy(targets...)
		case "supersedes":
			older = append(older, targets...)
			continue
		default:
			e.link(record.Related, targets...)
		}
		// A later status overrides an earlier one, and "Amends" is none.
		if isStatus := slices.Contains(strings.Fields("proposed "+strings.Join(slices.Collect(maps.Values(noteStatuses)), " ")), first); isStatus && first != "amended" || word == "" && (isStatus || len(targets) == 0) {
			word = first
		}
	}
	if word != "" {
		e.rest = append(e.rest, schema.Member{Name: "status", Value: word})
		e.status("status", noteStatuses, record.Proposed)
	}
	e.supersedes(older...)
}

// Decision is one decision record.
type Decision struct {
	Ref, File, Title string
	Values           record.Values // without its ref and links
	Supersedes       []string      // refs
}

// Decisions reads a folder of decision records, and warns of those that it cannot.
func Decisions(ctx context.Context, ws *workspace.Workspace, root string) (all []Decision, err error) {
	sources, err := readADRs(action.Shim(ctx, ws), root)
	refs, older := map[string]string{}, map[string][]string{}
	for _, s := range sources {
		for _, name := range append(s.aliases, s.ref) {
			refs[name] = s.ref
		}
	}
	for _, s := range sources {
		for _, name := range s.valuesOf(record.Supersedes) {
			older[s.ref] = append(older[s.ref], refs[name])
		}
		for _, e := range s.others {
			older[refs[e.from]] = append(older[refs[e.from]], s.ref)
		}
	}
	for _, s := range sources {
		if s.fault == "" {
			title := s.valuesOf(record.Title)[0]
			values := slices.DeleteFunc(s.values, func(v record.Value) bool { return v.Field.Link || v.Field == record.Ref })
			all = append(all, Decision{s.ref, s.File, title, values, slices.DeleteFunc(older[s.ref], isBlank)})
		} else if !s.expected {
			ws.Warn("%s: %s", s.origin, s.fault)
		}
	}
	return all, err
}
