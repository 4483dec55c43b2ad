package osv

import (
	"fmt"
	"strings"
	"testing"
)

// advisoryJSON returns the advisory A, for one range of the package x.
func advisoryJSON(ecosystem, events string) string {
	return fmt.Sprintf(`{"id": "A", "affected": [{
		"package": {"ecosystem": %q, "name": "x"},
		"ranges": [{"type": "ECOSYSTEM", "events": [%s]}]
	}]}`, ecosystem, events)
}

func TestRangesAreEvaluated(t *testing.T) {
	tests := []struct {
		ecosystem, events string
		affected          map[string]string // the fix for each version
		spared            string
	}{
		{
			ecosystem: npm,
			events:    `{"introduced":"0"},{"fixed":"1.10.0"}`,
			affected:  map[string]string{"0.0.1": "1.10.0", "1.9.0": "1.10.0", "1.10.0-rc.1": "1.10.0"},
			spared:    "1.10.0 2.0.0",
		},
		{
			ecosystem: golang,
			events:    `{"fixed":"2.1.0"},{"introduced":"2.0.0"},{"introduced":"0"},{"fixed":"1.5.0"}`,
			affected:  map[string]string{"0.0.0-20200101000000-abcdefabcdef": "1.5.0", "2.0.5+incompatible": "2.1.0"},
			spared:    "1.5.0 2.1.0",
		},
		{
			ecosystem: crates,
			events:    `{"introduced":"1.0.0"},{"last_affected":"1.2.0"}`,
			affected:  map[string]string{"1.0.0": "", "1.2.0": ""},
			spared:    "0.9.0 1.2.1",
		},
		{
			ecosystem: pypi,
			events:    `{"introduced":"2.0a1"},{"fixed":"2.10"}`,
			affected:  map[string]string{"2.0b1": "2.10", "2.9.post1": "2.10", "2.10rc1": "2.10", "2.10.dev3": "2.10"},
			spared:    "2.0.dev1 2.10.0 2.10.post1 1!0.5",
		},
		{
			ecosystem: rubygems,
			events:    `{"introduced":"0"},{"fixed":"6.1.7.1"}`,
			affected:  map[string]string{"6.1.7": "6.1.7.1", "6.1.7.1.rc1": "6.1.7.1"},
			spared:    "6.1.7.1 7.0",
		},
	}
	for _, tt := range tests {
		t.Run(tt.ecosystem, func(t *testing.T) {
			var a Advisory
			if err := decode(strings.NewReader(advisoryJSON(tt.ecosystem, tt.events)), &a); err != nil {
				t.Fatal(err)
			}

			verdicts := map[string]verdict{"main": {isUnordered: true}} // a branch's name is no version
			for version, fixed := range tt.affected {
				verdicts[version] = verdict{isAffected: true, fixed: fixed}
			}
			for version := range strings.FieldsSeq(tt.spared) {
				verdicts[version] = verdict{}
			}

			for version, want := range verdicts {
				if got := a.judge(Package{Ecosystem: tt.ecosystem, Name: "x", Version: version}); got != want {
					t.Errorf("%s: got %+v, want %+v", version, got, want)
				}
			}
		})
	}
}

func TestLooseVersionsAreOrdered(t *testing.T) {
	ascending := strings.Fields(
		"0 1.0.dev1 1.0a1.dev1 1.0a1 1.0a2 1.0b1 1.0RC1 1.0 1.0.post1.dev1 1.0.post1 1.0.1 1.10 1!0.1 *")

	for i, later := range ascending {
		for _, earlier := range ascending[:i] {
			if order, ok := compareVersions(pypi, earlier, later); order >= 0 || !ok {
				t.Errorf("%s does not come before %s", earlier, later)
			}
		}
	}
}

func FuzzCompareVersions(f *testing.F) {
	f.Add("1!2.0rc1.post2.dev3+local", "v1.2.3.4.5.6.7.8")
	f.Fuzz(func(t *testing.T, a, b string) {
		forward, _ := compareVersions(pypi, a, b)
		backward, _ := compareVersions(pypi, b, a)
		if forward != -backward {
			t.Errorf("the orders are %d and %d", forward, backward)
		}
	})
}

func TestOtherSpellingsAreTheSamePackage(t *testing.T) {
	tests := []struct{ listed, pinned Package }{
		{Package{pypi, "Py_Yaml", "5.3.0"}, Package{pypi, "py-yaml", "5.3"}},
		{Package{nuget, "Newtonsoft.Json", "12.0.0"}, Package{nuget, "newtonsoft.json", "12.0"}},
		{Package{maven, "g:a", "4.1.0"}, Package{maven, "g:a", "4.1.0.Final"}},
		{Package{swift, "https://host.io/a/b.git", "1.0.0"}, Package{swift, "host.io/a/b", "1.0.0"}},
	}
	for _, tt := range tests {
		a := Advisory{Affected: []affected{{Package: tt.listed, Versions: []string{tt.listed.Version}}}}
		if !a.judge(tt.pinned).isAffected {
			t.Errorf("an advisory on %s spares %s", tt.listed, tt.pinned)
		}
	}
}
