package vm

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestAStreamArrivesWholeAmongOthers(t *testing.T) {
	for name, size := range map[string]int{"empty": 0, "one frame": maxFrame, "several frames": 2*maxFrame + 1} {
		t.Run(name, func(t *testing.T) {
			sent := strings.Repeat("x", size)
			w := newWire(&bytes.Buffer{})
			check(t, w.sendFrame(stdoutStream, []byte("output")))
			check(t, w.sendStream(rootStream, func(out io.Writer) error {
				_, err := io.WriteString(out, sent)
				return err
			}))

			var got, other bytes.Buffer
			keepOther := func(_ stream, data []byte) { other.Write(data) }
			check(t, w.receiveStream(rootStream, keepOther, func(r io.Reader) error {
				_, err := got.ReadFrom(r)
				return err
			}))

			if got.String() != sent || other.String() != "output" {
				t.Errorf("got %d bytes of %d, and %q beside them", got.Len(), size, other.String())
			}
		})
	}
}

func FuzzReceiveFrame(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x04\x00\x00\x00\x02ab"))
	f.Add([]byte("\x00\x00\x00\x04\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, received []byte) {
		s, data, err := newWire(bytes.NewBuffer(received)).receiveFrame()
		if err != nil {
			return
		}

		var again bytes.Buffer
		check(t, newWire(&again).sendFrame(s, data))
		if len(data) > maxFrame || !bytes.HasPrefix(received, again.Bytes()) {
			t.Errorf("%q was read as %q of the stream %d", received, data, s)
		}
	})
}

func TestAModuleIsLoadedOnceAfterThoseThatItNeeds(t *testing.T) {
	const dependencies = "k/net.ko.xz: k/failover.ko k/ring.ko\nk/net_other.ko: k/x.ko\n\nk/mmio.ko: k/ring.ko\n"

	got := inLoadingOrder(dependencies, "mmio", "built_in", "net")
	if !slices.Equal(got, []string{"k/ring.ko", "k/mmio.ko", "k/failover.ko", "k/net.ko.xz"}) {
		t.Errorf("got %q", got)
	}
}

func TestACPIOEntryIsAligned(t *testing.T) {
	var got bytes.Buffer
	out := bufio.NewWriter(&got)
	writeCPIOEntry(out, "init", []byte("abcde"))
	check(t, out.Flush())

	want := "070701" + "00000000" + "000081ed" + "00000000" + "00000000" + "00000001" + "00000000" + "00000005" +
		strings.Repeat("00000000", 4) + "00000005" + "00000000" + "init\x00\x00" + "abcde\x00\x00\x00"
	if got.String() != want {
		t.Errorf("got  %q\nwant %q", got.String(), want)
	}
}
