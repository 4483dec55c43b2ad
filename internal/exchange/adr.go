package exchange

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// adrReader reads both common styles: MADR's front matter or list of fields, and Nygard's Status section.
type adrReader struct{ number, numbering, field, target *regexp.Regexp }

func readADRs(c *action.Call, root string) ([]*source, error) {
	r := adrReader{
		number:    regexp.MustCompile(`^\d+`),
		numbering: regexp.MustCompile(`(?i)^(adr[- ]?\d+[.:]?|\d+[.:]) +`),
		field:     regexp.MustCompile(`(?i)^[-*\s]*(status|date)[*\s]*:[*\s]*(.+)`),
		target:    regexp.MustCompile(`(?i)\]\(([^)#\s]+)\.md[^)]*\)|\badr[- ]?0*(\d+)`),
	}
	return folder{
		wants: func(name string) bool { return path.Ext(name) == ".md" || path.Ext(name) == ".markdown" },
		parse: func(name string, data []byte) []*source { return []*source{r.parse(name, data)} },
	}.read(c, root)
}

func (r adrReader) parse(name string, data []byte) *source {
	_, ref, _ := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "/")
	stem := strings.ToLower(path.Base(ref))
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
	e.set(record.Created, cmp.Or(e.text("date"), date))
	if given := e.text("status"); given != "" {
		status = []string{given}
	}
	r.standing(e, path.Dir(ref), status)
	return e.done()
}

// scan finds the parts of a record, outside its code blocks.
func (r adrReader) scan(text string) (title, body, date string, status []string) {
	var (
		kept    strings.Builder
		section string
		fence   string
	)
	for line := range strings.Lines(text) {
		plain := strings.TrimSpace(line)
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
func (r adrReader) standing(e *entry, dir string, lines []string) {
	word := ""
	for _, line := range lines {
		said := strings.ToLower(strings.TrimLeft(line, "-*_ "))
		var targets []string
		for _, match := range r.target.FindAllStringSubmatch(line, -1) {
			if match[1] != "" {
				targets = []string{path.Join(dir, match[1])} // a link's text may also give its number
			} else if match[2] != "" {
				targets = append(targets, "adr-"+match[2])
			}
		}
		switch said = strings.Replace(said, "superced", "supersed", 1); { // as adr-tools spells it
		case strings.HasPrefix(said, "superseded"):
			word = "superseded"
			e.supersededBy(targets...)
		case strings.HasPrefix(said, "supersedes"):
			e.link(record.Supersedes, targets...)
		case len(targets) > 0:
			e.link(record.Related, targets...)
		case strings.HasPrefix(said, "on hold"):
			word = cmp.Or(word, "on hold")
		default:
			word = cmp.Or(word, strings.Trim(strings.Fields(said + " .")[0], ".,:*_"))
		}
	}
	if word != "" {
		e.rest = append(e.rest, schema.Member{Name: "status", Value: word})
		e.status("status", noteStatuses, record.Proposed)
	}
}
