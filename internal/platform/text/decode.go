package text

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\xef\xbb\xbf"

// HasBOM reports whether text begins with a byte order mark, of UTF-8 or of UTF-16.
func HasBOM(start []byte) bool {
	isMark := func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) }
	return isMark(BOM) || isMark("\xff\xfe") || isMark("\xfe\xff")
}

// NewReader drops a byte order mark and turns UTF-16, which is what Windows PowerShell writes, into UTF-8. Other
// bytes pass unchanged.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode is NewReader for bytes. It returns a copy, and nil for nil.
func Decode(data []byte) []byte {
	if data == nil {
		return nil
	}

	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // broken UTF-16 becomes U+FFFD
	return decoded
}
