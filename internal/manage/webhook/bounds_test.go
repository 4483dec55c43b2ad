package webhook

import (
	"testing"
	"time"
)

func TestAnUpdateGoesOnlyToTheWebhooksOwnHost(t *testing.T) {
	tests := map[string]bool{
		"https://hooks.slack.com/actions/T1/2/x":  true,
		"http://hooks.slack.com/actions/T1/2/x":   false,
		"https://hooks.slack.com.example.com/":    false,
		"https://hooks.slack.com@example.com/x/y": false,
		"": false,
	}
	for address, want := range tests {
		if got := isOnSameHost(address, "https://hooks.slack.com/services/T1/B1/x"); got != want {
			t.Errorf("%q: %t, want %t", address, got, want)
		}
	}
}

func TestAReceiverCanAskForADayAtMost(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, header := range []string{"1772323200", "Fri, 01 Mar 2030 00:00:00 GMT"} {
		if got := retryAfter(header, now); got != 24*time.Hour {
			t.Errorf("%s gives %s", header, got)
		}
	}
}
