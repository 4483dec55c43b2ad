// Package failpoint lets tests stop or fail the program at a named step. It
// does nothing unless the binary is built with the failpoints tag.
package failpoint
