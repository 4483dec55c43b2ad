//go:build !failpoints

package failpoint

// Hit marks a step.
func Hit(string) error { return nil }
