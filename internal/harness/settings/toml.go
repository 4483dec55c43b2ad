package settings

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML is the table [Under.Key].
type TOML struct {
	Under, Key string
	Body       string
	Mark       string // text by which the table is known to be Belay's
}

// lookUp returns what a file has at the part's place, however it is written there.
func (p TOML) lookUp(file []byte) (table any, found bool, err error) {
	var root map[string]any
	if err := toml.Unmarshal(file, &root); err != nil {
		return nil, false, err
	}

	parent, _ := root[p.Under].(map[string]any)
	table, found = parent[p.Key]
	return table, found, nil
}

func (p TOML) add(file []byte, newline string) ([]byte, error) {
	_, found, err := p.lookUp(file)
	if err != nil {
		return nil, err
	}
	if found {
		return file, nil
	}

	edited := appendParagraph(file, "["+p.Under+"."+p.Key+"]\n"+p.Body, newline)
	if _, _, err := p.lookUp(edited); err != nil {
		return nil, fmt.Errorf("%s is written inline, so nothing can be added to it; write it as tables", p.Under)
	}
	return edited, nil
}

func (p TOML) remove(file []byte, _ string) ([]byte, error) {
	table, found, err := p.lookUp(file)
	if err != nil {
		return nil, err
	}
	if !found || !strings.Contains(fmt.Sprint(table), p.Mark) {
		return file, nil
	}

	edited := withoutLines(file, p.lineNumbers(file))
	_, isLeft, err := p.lookUp(edited)
	if err != nil || isLeft {
		return nil, fmt.Errorf("%s.%s is not a table of its own; remove it by hand", p.Under, p.Key)
	}
	return edited, nil
}

// lineNumbers returns the lines of a valid file that have the headers and values of the table and of those inside it.
// Lines with only a comment are not among them.
func (p TOML) lineNumbers(file []byte) map[int]bool {
	var parser unstable.Parser
	parser.Reset(file)

	numbers := map[int]bool{}
	isInside := false
	for parser.NextExpression() {
		node := parser.Expression()
		place := node.Raw
		if node.Kind != unstable.KeyValue {
			isInside = p.owns(node)
			place = node.Child().Raw // a header has no range, but its key has
		}
		if !isInside {
			continue
		}

		shape := parser.Shape(place)
		for number := shape.Start.Line; number <= shape.End.Line; number++ {
			numbers[number] = true
		}
	}
	return numbers
}

// owns reports whether a header is the table's, or that of one inside it.
func (p TOML) owns(header *unstable.Node) bool {
	keys := header.Key()
	for _, want := range []string{p.Under, p.Key} {
		if !keys.Next() || string(keys.Node().Data) != want {
			return false
		}
	}
	return true
}

// withoutLines drops the lines with the given numbers, and an empty line that sets one of them apart.
func withoutLines(file []byte, numbers map[int]bool) []byte {
	var kept []string
	for i, line := range splitLines(file) {
		number := i + 1
		setsApart := isBlank(line) && numbers[number+1]
		if !numbers[number] && !setsApart {
			kept = append(kept, line)
		}
	}
	return joinLines(kept)
}
