package config

import (
	"slices"
	"testing"
	"time"
)

func TestAFaultLeavesTheValidPart(t *testing.T) {
	const first = "[[check]]\nid = 'first'\nkind = 'parses'\n"
	const last = "[[check]]\nid = 'last'\nkind = 'no_deletes'\n"

	for name, faulty := range map[string]string{
		"a bad value":        "[lease]\nttl = 'soon'\n",
		"an unknown table":   "[leases]\nttl = '1m'\n",
		"a bad pattern":      "[[check]]\nkind = 'regex_absent'\npaths = ['a']\npattern = '('\n",
		"an unknown kind":    "[[check]]\nkind = 'tidy'\n",
		"a bad list item":    "[gate]\nallow_secrets = [1]\n",
		"a missing quote":    "[lease]\nttl = 5m\n",
		"a broken header":    "[[check]\nkind = 'parses'\n",
		"a table twice":      "[gate]\n[gate]\n",
		"a bad ref for sync": "[sync]\nhooks = true\nref = 'log'\n",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Parse([]byte("project = 'p'\n" + first + faulty + last))
			if err == nil || got.Fault == "" {
				t.Fatalf("error = %v, fault = %q", err, got.Fault)
			}

			var names []string
			for _, check := range got.Checks {
				names = append(names, check.Name())
			}
			if !slices.Equal(names, []string{"first", "last"}) {
				t.Errorf("checks = %q", names)
			}
			if got.Project != "p" || got.Lease.TTL != 10*time.Minute || len(got.Gate.AllowSecrets) > 0 ||
				got.Sync.Hooks {
				t.Errorf("settings = %+v", got)
			}
		})
	}
}
