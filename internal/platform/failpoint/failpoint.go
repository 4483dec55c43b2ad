// Package failpoint lets tests stop or fail the program at a named step. It does nothing unless the binary is built
// with the failpoints tag.
package failpoint

// Inject decides what happens at a step. Only main sets it, so that the tag has no other package compiled again.
var Inject func(step string) error

// Hit marks a step.
func Hit(step string) error {
	if Inject == nil {
		return nil
	}
	return Inject(step)
}
