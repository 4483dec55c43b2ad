package exchange

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// exportMarkdown writes a folder that Obsidian can open: a page for each record, an index for each kind, and one over
// all.
func exportMarkdown(console *workspace.Console, tx *store.Tx, to destination) (written, error) {
	folder, err := openExportFolder(console, to)
	if err != nil {
		return written{}, err
	}

	count, err := writePages(tx, folder)
	if err != nil {
		_ = folder.saveList() // the first failure is the one to report
		return written{}, err
	}
	return written{Path: to.path, Records: count}, folder.saveList()
}

// kindIndex holds the links to one kind's pages, by their status.
type kindIndex map[string][]string

// writePages brings the folder up to date, and returns the number of records.
func writePages(tx *store.Tx, folder *exportFolder) (int, error) {
	indexes := map[string]kindIndex{}
	count := 0
	err := eachExportable(folder.console, tx, folder.withPrivate, func(r *record.Record) error {
		item := r.Item(tx.Now)
		if indexes[item.Kind] == nil {
			indexes[item.Kind] = kindIndex{}
		}
		index := indexes[item.Kind]
		index[item.Status] = append(index[item.Status], wikiLink(item))
		count++

		page, err := recordPage(tx, r)
		if err != nil {
			return err
		}
		return folder.write(pluralOf(item.Kind)+"/"+pageName(item)+".md", page)
	})
	if err != nil {
		return 0, err
	}

	if err := writeIndexes(folder, indexes); err != nil {
		return 0, err
	}
	return count, folder.removeStale()
}

func writeIndexes(folder *exportFolder, indexes map[string]kindIndex) error {
	var top strings.Builder
	top.WriteString("# Belay\n\nWritten by `belay export markdown`. Edits here do not go back into Belay.\n\n")

	for _, kind := range record.OpenKind("").Choices() {
		index, ok := indexes[kind]
		if !ok {
			continue
		}
		name := pluralOf(kind)
		if err := folder.write(name+".md", index.page(name)); err != nil {
			return err
		}
		fmt.Fprintf(&top, "- [[%s]] (%d)\n", name, index.size())
	}
	return folder.write("index.md", top.String())
}

func (index kindIndex) size() int {
	size := 0
	for _, links := range index {
		size += len(links)
	}
	return size
}

func (index kindIndex) page(name string) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s%s\n", strings.ToUpper(name[:1]), name[1:])

	for _, status := range slices.SortedFunc(maps.Keys(index), byProgress) {
		fmt.Fprintf(&page, "\n## %s\n\n", status)
		for _, link := range index[status] {
			fmt.Fprintf(&page, "- %s\n", link)
		}
	}
	return page.String()
}

// byProgress orders statuses as work passes through them.
func byProgress(a, b string) int {
	order := record.AnyStatus("").Choices()
	return cmp.Or(cmp.Compare(slices.Index(order, a), slices.Index(order, b)), cmp.Compare(a, b))
}

func pluralOf(kind string) string {
	if kind == "person" {
		return "people"
	}
	return kind + "s"
}

// pageName is unique in the whole folder, and is allowed on every system and in a wiki link.
func pageName(item record.Item) string {
	title := text.Clip(item.Title, 60)
	id := text.Clip(item.ID, 12+len("…"))

	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(title+" "+id), isSeparator)
	return strings.Join(words, "-")
}

func wikiLink(item record.Item) string {
	title := strings.NewReplacer("[", "(", "]", ")", "|", "/").Replace(text.Line(item.Title))
	return "[[" + pageName(item) + "|" + title + "]]"
}

func recordPage(tx *store.Tx, r *record.Record) (string, error) {
	front, links, err := frontMatterOf(tx, r)
	if err != nil {
		return "", err
	}
	head, err := yaml.Marshal(&front.node)
	if err != nil {
		return "", err
	}

	paragraphs := []string{"---\n" + string(head) + "---", "# " + text.Line(r.Get(record.Title)), r.Get(record.Body)}
	paragraphs = appendSection(paragraphs, "Summary", r.Get(record.Summary))
	paragraphs = appendSection(paragraphs, "Links", strings.Join(links, "\n"))
	for _, comment := range r.Comments() {
		heading := text.Line("Comment by " + comment.Author + ", " + comment.At.UTC().Format(time.DateOnly))
		paragraphs = appendSection(paragraphs, heading, comment.Body)
	}

	page := strings.Join(slices.DeleteFunc(paragraphs, isBlank), "\n\n") + "\n"
	return text.Safe(page), nil // it may well be read in a terminal
}

func appendSection(paragraphs []string, heading, body string) []string {
	if body == "" {
		return paragraphs
	}
	return append(paragraphs, "## "+heading, strings.TrimSpace(body))
}

// frontMatter is a YAML mapping that keeps its order.
type frontMatter struct{ node yaml.Node }

func (m *frontMatter) add(name string, value any) {
	var encoded yaml.Node
	_ = encoded.Encode(value) // text, numbers and lists of text always encode
	m.node.Content = append(m.node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, &encoded)
}

// frontMatterOf returns a record's fields, and its links once more as the items of a Markdown list.
func frontMatterOf(tx *store.Tx, r *record.Record) (*frontMatter, []string, error) {
	front := &frontMatter{node: yaml.Node{Kind: yaml.MappingNode}}
	front.add("id", r.ID)
	front.add("kind", r.Kind.Name)
	front.add("title", r.Get(record.Title))
	front.add("aliases", append(r.List(record.Title), r.List(record.Ref)...))
	front.add("status", r.StatusAt(tx.Now))

	shownElsewhere := []*record.Field{record.Title, record.Status, record.Body, record.Summary, record.Quotes}
	var links []string
	for _, v := range append(r.Snapshot(), record.Home.Given(r.Get(record.Home))) {
		if len(v.Values) == 0 || slices.Contains(shownElsewhere, v.Field) {
			continue
		}
		if !v.Field.Link {
			front.add(v.Field.Name, frontMatterValue(r, v))
			continue
		}

		targets, err := exportableItems(tx, v.Values)
		if err != nil {
			return nil, nil, err
		}
		var pages []string
		for _, target := range targets {
			pages = append(pages, "[["+pageName(target)+"]]")
			links = append(links, "- "+v.Field.Name+": "+wikiLink(target))
		}
		front.add(v.Field.Name, pages)
	}
	return front, links, nil
}

func frontMatterValue(r *record.Record, v record.Value) any {
	switch {
	case v.Field == record.Priority:
		return r.Int(v.Field)
	case v.Field == record.Tags:
		return obsidianTags(v.Values)
	case v.Field.Many:
		return v.Values
	default:
		return v.Values[0]
	}
}

// obsidianTags joins the words of each tag, since Obsidian's tags have no spaces.
func obsidianTags(tags []string) []string {
	joined := make([]string, len(tags))
	for i, tag := range tags {
		joined[i] = strings.Join(strings.Fields(tag), "-")
	}
	return joined
}
