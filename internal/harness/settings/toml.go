package settings

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// TOML is the table [Under.Key].
type TOML struct {
	Under, Key string
	Body       string
	Mark       string // text by which the table is known to be Belay's
}

// split parses a file, and takes the table out of it.
func (p TOML) split(file []byte) (table any, rest map[string]any, err error) {
	if err := toml.Unmarshal(file, &rest); err != nil {
		return nil, nil, err
	}
	if parent, ok := rest[p.Under].(map[string]any); ok {
		table = parent[p.Key]
		if delete(parent, p.Key); len(parent) == 0 {
			delete(rest, p.Under)
		}
	}
	return table, rest, nil
}

func (p TOML) add(file []byte, newline string) ([]byte, error) {
	if table, _, err := p.split(file); table != nil || err != nil {
		return file, err
	}
	file = appendParagraph(file, "["+p.Under+"."+p.Key+"]\n"+p.Body, newline)
	if _, _, err := p.split(file); err != nil {
		return nil, fmt.Errorf("%s is written inline, so nothing can be added to it; write it as tables", p.Under)
	}
	return file, nil
}

func (p TOML) remove(file []byte, _ string) ([]byte, error) {
	table, want, err := p.split(file)
	if table == nil || !strings.Contains(fmt.Sprint(table), p.Mark) {
		return file, err
	}
	var kept, held []string // held lines belong to whatever follows them
	inside := false
	for line := range strings.Lines(string(file)) {
		bare := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "", "\r", "", "\n", "").Replace(line)
		if strings.HasPrefix(bare, "[") {
			rest, isOurs := strings.CutPrefix(bare, "["+p.Under+"."+p.Key)
			inside = isOurs && (strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, "."))
		}
		switch {
		case bare == "" || bare[0] == '#':
			held = append(held, line)
		case inside:
			if len(held) > 0 && isBlank(held[len(held)-1]) { // it set the table apart
				held = held[:len(held)-1]
			}
			kept, held = append(kept, held...), nil
		default:
			kept, held = append(append(kept, held...), line), nil
		}
	}
	file = []byte(strings.Join(append(kept, held...), ""))
	if table, rest, err := p.split(file); table != nil || err != nil || len(rest)+len(want) > 0 && !reflect.DeepEqual(rest, want) {
		return nil, errors.New(p.Under + "." + p.Key + " is not a table of its own; remove it by hand")
	}
	return file, nil
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
