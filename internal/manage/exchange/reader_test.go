package exchange

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// A search for the line's end from its start after each read would take minutes.
func TestALongLineArrivesInSmallReads(t *testing.T) {
	const long = 4 << 20
	file := strings.NewReader("a\r\n" + strings.Repeat("x", long) + "\n\nbc")

	var lengths []int
	err := eachLine(iotest.OneByteReader(file), maxRecordSize, func(_ int, line []byte) error {
		lengths = append(lengths, len(line))
		return nil
	})
	if err != nil || !slices.Equal(lengths, []int{1, long, 2}) {
		t.Errorf("got lines of %v bytes, and %v", lengths, err)
	}
}
