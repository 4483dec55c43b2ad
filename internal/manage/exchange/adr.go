package exchange

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// adrParser reads architecture decision records in both common styles: MADR's front matter or list of fields, and
// Nygard's Status section. Its patterns are compiled for an import, and not at every start of Belay.
type adrParser struct {
	fileNumber   *regexp.Regexp // 0005 in 0005-title
	titleNumber  *regexp.Regexp // "5. " or "ADR-5: " ahead of a title
	field        *regexp.Regexp // a status or a date, in a line, a list or a table
	link         *regexp.Regexp // a Markdown link to another record, or "ADR-5"
	remarkedDate *regexp.Regexp // a date in numbers, followed by words or by a later date
}

func newADRParser() adrParser {
	return adrParser{
		fileNumber:   regexp.MustCompile(`^\d+`),
		titleNumber:  regexp.MustCompile(`(?i)^(adr[- ]?\d+[.:]?|\d+[.:]) +`),
		field:        regexp.MustCompile(`(?i)^[-*#|\s]*(status|date)[*\s]*[:|][*\s]*(.*[^|\s])`),
		link:         regexp.MustCompile(`(?i)\]\(([^)#\s]+)\.md[^)]*\)|\badr[- ]?0*(\d+)`),
		remarkedDate: regexp.MustCompile(`^(\d+[-/.]\d+[-/.]\d+(?:T\S+Z)?)[,; ]+($|[^\d,; ]|\d+[-/.])`),
	}
}

func readADRs(ctx context.Context, r reader, root string) ([]*incoming, error) {
	parser := newADRParser()
	return r.readFolder(ctx, root, folderFormat{
		wants: func(name string) bool { return path.Ext(name) == ".md" || path.Ext(name) == ".markdown" },
		parse: func(name string, data []byte) []*incoming { return []*incoming{parser.parse(name, data)} },
	})
}

func (p adrParser) parse(name string, data []byte) *incoming {
	ref := stemOf(name)
	stem := strings.ToLower(ref)
	if isIndex(stem) || isTemplate(stem) {
		return leftOut("", "it is an index or a template")
	}

	front, markdown, err := schema.SplitFrontMatter(data)
	if err != nil {
		return badFrontMatter(err)
	}
	parts := p.split(markdown)

	b := newBuilder(front)
	b.startForeign("decision", ref)
	if number := p.numberOf(stem); number != "" {
		b.aliases = []string{numberAlias(number)}
	}
	b.set(record.Title, cmp.Or(p.titleNumber.ReplaceAllString(parts.title, ""), b.peekText("title")))
	b.setBody(parts.body)
	b.takeListInto(record.Tags, "tags")
	b.takeInto(record.Author, "author")

	p.takeDate(b, cmp.Or(b.peekText("date"), parts.date))

	statusLines := parts.statusLines
	if inFront := b.takeText("status"); inFront != "" {
		statusLines = []string{inFront}
	}
	p.takeStatus(b, statusLines)
	return b.finish()
}

func isIndex(stem string) bool {
	return slices.Contains([]string{"index", "readme", "toc", "_index", "summary"}, stem)
}

// isTemplate does not take a numbered decision about templates for one.
func isTemplate(stem string) bool {
	afterNumber := strings.TrimLeft(stem, "0123456789-_")
	if afterNumber == "template" || strings.HasPrefix(afterNumber, "adr-template") {
		return true
	}

	isNumbered := afterNumber != stem || strings.ContainsAny(stem, "123456789")
	return !isNumbered && strings.Contains(stem, "template")
}

// numberOf returns the number in a name like adr-0005-title, without its zeros.
func (p adrParser) numberOf(stem string) string {
	number := p.fileNumber.FindString(strings.TrimLeft(stem, "adr-_"))
	return strings.TrimLeft(number, "0")
}

// numberAlias is the name by which a link like "ADR-5" finds its record.
func numberAlias(number string) string { return "adr-" + number }

// takeDate reads a record's date. People write prose there too, such as "TBD". A decision matters more than its date,
// so one that cannot be read costs only a warning.
func (p adrParser) takeDate(b *builder, written string) {
	date := p.withoutRemark(written)
	created, err := schema.Time.Clean(date)
	if err != nil {
		b.noteUnknown("date", written, "today")
		return
	}

	b.set(record.Created, created)
	if date == written { // else the remark stays in extra
		b.take("date")
	}
}

// withoutRemark cuts off what follows the date in "2020-03-04, revised in May" or "4 March 2020 (draft)".
func (p adrParser) withoutRemark(written string) string {
	if match := p.remarkedDate.FindStringSubmatch(written); match != nil {
		return match[1]
	}
	date, _, _ := strings.Cut(written, "(")
	return date
}

// takeStatus reads lines such as "Accepted" and "Superseded by [5. Title](0005-title.md)".
func (p adrParser) takeStatus(b *builder, lines []string) {
	var status string
	var older []string
	for _, line := range lines {
		word := firstWord(line)
		linked := p.linksIn(line)

		switch word {
		case "supersedes":
			older = append(older, linked...)
			continue
		case "superseded":
			b.supersededBy(linked...)
		default:
			b.link(record.Related, linked...)
		}

		// A later status overrides an earlier one, but "Amended by" does not. An unknown word counts only if it comes
		// first, and does not introduce a link as "Amends" does.
		overrides := isADRStatus(word) && word != "amended"
		mayComeFirst := isADRStatus(word) || len(linked) == 0
		if overrides || (status == "" && mayComeFirst) {
			status = word
		}
	}

	if status != "" {
		b.rest = append(b.rest, schema.Member{Name: "status", Value: status})
		b.takeStatus("status", noteStatuses, record.Proposed)
	}
	b.supersedes(older...)
}

// isADRStatus reports whether a word is a known status, other than Belay's own "active" and "archived".
func isADRStatus(word string) bool {
	status, isKnown := noteStatuses.translate(word)
	return isKnown && (word != status || word == record.Proposed)
}

// firstWord returns the word that begins a line of a status, in lower case and without its emphasis.
func firstWord(line string) string {
	line = strings.ToLower(line)
	line = strings.ReplaceAll(line, "superced", "supersed") // as adr-tools spells it
	line = strings.ReplaceAll(line, "on hold", "on_hold")

	words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
	if len(words) == 0 {
		return ""
	}
	return strings.Trim(words[0], "_")
}

// linksIn returns the names of the records that a line links to.
func (p adrParser) linksIn(line string) []string {
	var names []string
	for _, match := range p.link.FindAllStringSubmatch(line, -1) {
		file, number := match[1], match[2]
		if file != "" {
			names = []string{path.Base(file)} // a number ahead of it was the link's own text
		} else {
			names = append(names, numberAlias(number))
		}
	}
	return names
}
