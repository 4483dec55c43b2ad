package store

import (
	"crypto/rand"
	"encoding/hex"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// IDLength is the number of hex digits in an id.
const IDLength = 20

// NewID returns a random id.
func NewID() string {
	raw := make([]byte, IDLength/2)
	_, _ = rand.Read(raw) // never fails
	return hex.EncodeToString(raw)
}

// IsID reports whether NewID could have returned a string.
func IsID(s string) bool { return len(s) == IDLength && strings.Trim(s, "0123456789abcdef") == "" }

// shortSum returns a hash of some text that is as long as an id.
func shortSum(s string) string { return fsx.Sum([]byte(s))[:IDLength] }
