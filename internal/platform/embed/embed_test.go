package embed_test

import (
	"testing"

	"github.com/belay-dev/belay/internal/platform/embed"
)

func TestOnlyLoopbackIsLocal(t *testing.T) {
	for url, local := range map[string]bool{
		"http://localhost:11434/v1": true, "http://127.0.0.1/v1": true, "http://[::1]:80": true,
		"https://localhost.example.com/v1": false, "https://localhost@example.com": false, "": false,
	} {
		if (embed.Client{URL: url}).IsLocal() != local {
			t.Errorf("%q is local: %v", url, !local)
		}
	}
}
