package exchange

import (
	"cmp"
	"context"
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

// writeVault writes one note for each record, an index for each kind, and one over all.
func writeVault(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, dir string, private bool) (records int, err error) {
	v, err := openVault(ctx, ws, dir, private)
	if err != nil {
		return 0, err
	}
	byKind := map[string]map[string][]string{} // links, by status
	err = eachRecord(ws.Console, tx, private, func(r *record.Record) error {
		item := r.Item(tx.Now)
		if byKind[item.Kind] == nil {
			byKind[item.Kind] = map[string][]string{}
		}
		records, byKind[item.Kind][item.Status] = records+1, append(byKind[item.Kind][item.Status], "- "+wikiLink(item))
		note, err := noteOf(tx, r)
		if err != nil {
			return err
		}
		return v.put(folderOf(item.Kind)+"/"+nameOf(item)+".md", note)
	})
	top := "# Belay\n\nWritten by `belay export markdown`. Edits here do not go back into Belay.\n\n"
	for _, kind := range record.OpenKind("").Choices() {
		if byKind[kind] == nil || err != nil {
			continue
		}
		name, count := folderOf(kind), 0
		page := "# " + strings.ToUpper(name[:1]) + name[1:] + "\n"
		for _, status := range slices.SortedFunc(maps.Keys(byKind[kind]), byProgress) {
			page, count = page+"\n## "+status+"\n\n"+strings.Join(byKind[kind][status], "\n")+"\n", count+len(byKind[kind][status])
		}
		top, err = top+fmt.Sprintf("- [[%s]] (%d)\n", name, count), v.put(name+".md", page)
	}
	if err == nil {
		err = v.put("index.md", top)
	}
	return records, cmp.Or(err, v.close(err == nil))
}

func byProgress(a, b string) int {
	order := record.AnyStatus("").Choices()
	return cmp.Or(slices.Index(order, a)-slices.Index(order, b), strings.Compare(a, b))
}

func folderOf(kind string) string {
	if kind == "person" {
		return "people"
	}
	return kind + "s"
}

// nameOf is unique in the whole vault, and allowed on every system and in a wiki link.
func nameOf(item record.Item) string {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	return strings.Join(append(words(text.Clip(item.Title, 60)), words(text.Clip(item.ID, 12+len("…")))...), "-")
}

func wikiLink(item record.Item) string {
	return "[[" + nameOf(item) + "|" + strings.NewReplacer("[", "(", "]", ")", "|", "/").Replace(text.Line(item.Title)) + "]]"
}

func noteOf(tx *store.Tx, r *record.Record) (string, error) {
	var (
		front yaml.Node
		links strings.Builder
	)
	front.Kind = yaml.MappingNode
	put := func(name string, value any) {
		var node yaml.Node
		_ = node.Encode(value) // text, numbers and lists of text always encode
		front.Content = append(front.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, &node)
	}
	put("id", r.ID)
	put("kind", r.Kind.Name)
	put("title", r.Get(record.Title))
	put("aliases", append(r.List(record.Title), r.List(record.Ref)...))
	put("status", r.StatusAt(tx.Now))
	for _, v := range append(r.Snapshot(), record.Home.Given(r.Get(record.Home))) {
		switch f := v.Field; {
		case len(v.Values) == 0, slices.Contains([]*record.Field{record.Title, record.Status, record.Body, record.Summary, record.Quotes}, f):
		case f.Link:
			targets, err := exported(tx, v.Values)
			if err != nil {
				return "", err
			}
			var names []string
			for _, item := range targets {
				names = append(names, "[["+nameOf(item)+"]]")
				fmt.Fprintf(&links, "- %s: %s\n", f.Name, wikiLink(item))
			}
			put(f.Name, names)
		case f == record.Priority:
			put(f.Name, r.Int(f))
		case f == record.Tags: // Obsidian's have no spaces
			for i, tag := range v.Values {
				v.Values[i] = strings.Join(strings.Fields(tag), "-")
			}
			fallthrough
		case f.Many:
			put(f.Name, v.Values)
		default:
			put(f.Name, v.Values[0])
		}
	}
	head, err := yaml.Marshal(&front)
	parts := []string{"---\n" + string(head) + "---", "# " + text.Line(r.Get(record.Title)), r.Get(record.Body)}
	section := func(heading, body string) {
		if body != "" {
			parts = append(parts, "## "+heading, strings.TrimSpace(body))
		}
	}
	section("Summary", r.Get(record.Summary))
	section("Links", links.String())
	for _, c := range r.Comments() {
		section(text.Line("Comment by "+c.Author+", "+c.At.UTC().Format(time.DateOnly)), c.Body)
	}
	return strings.Join(slices.DeleteFunc(parts, isBlank), "\n\n") + "\n", err
}
