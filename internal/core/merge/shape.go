package merge

import "strings"

// shape is what a file means, without the order that has no meaning: a value for each key, import and declaration.
type shape struct {
	entries  map[string]entry
	repeats  map[string]int // how often a name is declared beyond the first time, where that is a fault
	isBroken bool           // it does not parse
	isLax    bool           // it is JSON only with comments or trailing commas
	isVague  bool           // its entries cannot be trusted
}

// entry is one thing that a file has. The zero entry is none.
type entry struct {
	value string
	role  role
	name  string // by which code refers to it
}

// role says what two sides may do to an entry.
type role int

const (
	free     role = iota + 1 // changes to different ones are certain to go together
	declared                 // new ones are certain to go with anything
	ordered                  // code in which order matters
)

func newShape() shape { return shape{entries: map[string]entry{}, repeats: map[string]int{}} }

// add enters something, and counts it if its key is taken.
func (s shape) add(key string, e entry) {
	if earlier, isTaken := s.entries[key]; isTaken {
		s.repeats[key]++
		e.value = earlier.value + "\n" + e.value
	}
	s.entries[key] = e
}

func shapeOf(path string, text []byte) shape {
	f := formatOf(path)
	switch f {
	case prose:
		return shape{isVague: true}
	case code:
		return shapeOfCode(path, text)
	case jsonData:
		return shapeOfJSON(text)
	case yamlData:
		return shapeOfYAML(text)
	case tomlData:
		return shapeOfTOML(text)
	case goModule:
		return shapeOfModule(text)
	default:
		return shapeOfList(f, text)
	}
}

// squeezed returns a line with single spaces between its words.
func squeezed(line string) string { return strings.Join(strings.Fields(line), " ") }
