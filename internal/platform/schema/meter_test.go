package schema

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestMeterRefusesOnlyWhatNoFieldCouldTake(t *testing.T) {
	mebibyte := []byte(strings.Repeat("x", 1<<20))
	for name, c := range map[string]struct {
		start, end string
		want       error
	}{
		"at the limit": {`{"a":{"patch":"`, `"}}`, nil},
		"past it":      {`{"a":{"patch":"\"`, `"}}`, ErrLongString},
		"base64":       {`{"a":{"content_base64":"xx`, `"}}`, nil},
		"two strings":  {`{"a":["\\","`, `","xx"]}`, nil},
		"YAML past it": {`patch: |` + "\n", ``, fsx.TooLargeError{Limit: MaxContent}},
		"YAML at it":   {``, ``, nil},
	} {
		var m Meter
		_, _ = m.Write([]byte(c.start))
		for range MaxContent >> 20 {
			_, _ = m.Write(mebibyte)
		}
		if _, err := m.Write([]byte(c.end)); !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// However an object is cut into reads, its outline has its members.
func FuzzMeter(f *testing.F) {
	f.Add(`{"params":{"a":["}",{"id":1}],"b":"\\"},"id":"7\""}`, uint8(3))
	f.Add(`{"a":{"b":"`+strings.Repeat(`x\u00e9\n\\`, 20)+`"},"id":7}`, uint8(50))
	f.Fuzz(func(t *testing.T, document string, readSize uint8) {
		var whole, outline map[string]json.RawMessage
		if json.Unmarshal([]byte(document), &whole) != nil || whole == nil || len(document) > maxOutline {
			return
		}

		var m Meter
		for rest := strings.TrimSpace(document); rest != ""; {
			n := min(len(rest), int(readSize)+1)
			_, _ = m.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		if err := json.Unmarshal(m.Outline(), &outline); err != nil || len(outline) != len(whole) {
			t.Fatalf("the outline is %s: %v", m.Outline(), err)
		}
		for name, value := range whole {
			nests := value[0] == '{' || value[0] == '['
			if !nests && string(outline[name]) != string(value) {
				t.Errorf("%s is %s in the outline, not %s", name, outline[name], value)
			}
		}
	})
}
