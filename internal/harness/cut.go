package harness

// Cut says what a model is shown of a tool's output that is too long. The zero Cut shows everything.
type Cut struct {
	Bytes, Lines int // past which output is cut; 0 if there is no such limit
	Head, Tail   int // how many bytes are then shown of its start and of its end
}

// cutOf returns how the harness cuts the output of a kind of tool, by its defaults.
func (h *Harness) cutOf(kind Kind) Cut {
	if kind == Shell {
		return h.shellCut
	}
	return h.readCut
}
