package osv

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

// Advisory is one known vulnerability.
type Advisory struct {
	ID        string   `json:"id"`
	Aliases   []string `json:"aliases"`
	Summary   string   `json:"summary"`
	Details   string   `json:"details"`
	Withdrawn string   `json:"withdrawn"`
	Specific  struct {
		Severity string `json:"severity"`
	} `json:"database_specific"`
	Affected []affected `json:"affected"`
}

type affected struct {
	Package  Package  `json:"package"`
	Versions []string `json:"versions"`
	Ranges   []struct {
		Type   string  `json:"type"`
		Events []event `json:"events"`
	} `json:"ranges"`
}

type event struct {
	Introduced   string `json:"introduced"`
	Fixed        string `json:"fixed"`
	LastAffected string `json:"last_affected"`
	Limit        string `json:"limit"`
}

func (e event) version() string { return cmp.Or(e.Introduced, e.Fixed, e.LastAffected, e.Limit) }

func (a affected) isOf(p Package) bool {
	name := a.Package.Name
	if p.Ecosystem == pypi {
		name = pythonName(name)
	}
	return a.Package.Ecosystem == p.Ecosystem && name == p.Name
}

// hits reports whether the advisory is of a package's version, and the first later one that mends it. known is false if the versions cannot be ordered.
func (a Advisory) hits(p Package) (hit bool, fixed string, known bool) {
	known = true
	compare := func(x, y string) int {
		order, ok := compareVersions(p.Ecosystem, x, y)
		known = known && ok
		return order
	}
	for _, entry := range a.Affected {
		if !entry.isOf(p) {
			continue
		}
		hit = hit || slices.ContainsFunc(entry.Versions, func(v string) bool { return strings.TrimPrefix(v, "v") == p.Version })
		for _, r := range entry.Ranges {
			if r.Type == "GIT" {
				continue
			}
			inside, mended := false, ""
			for _, e := range slices.SortedStableFunc(slices.Values(r.Events), func(x, y event) int { return compare(x.version(), y.version()) }) {
				switch order := compare(p.Version, e.version()); {
				case order < 0:
					mended = cmp.Or(mended, e.Fixed)
				case e.Introduced != "":
					inside = true
				case e.LastAffected == "" || order > 0:
					inside = false
				}
			}
			if inside && known {
				hit, fixed = true, cmp.Or(fixed, mended)
			}
		}
	}
	return hit, fixed, known || hit
}

func compareVersions(ecosystem, a, b string) (order int, ok bool) {
	a, b = "v"+strings.TrimPrefix(a, "v"), "v"+strings.TrimPrefix(b, "v")
	switch {
	case a == b:
		return 0, true
	case a == "v0" || b == "v*": // these stand for the first version and the last
		return -1, true
	case b == "v0" || a == "v*":
		return 1, true
	case ecosystem == golang || ecosystem == npm || ecosystem == crates:
		return semver.Compare(a, b), semver.IsValid(a) && semver.IsValid(b)
	}
	x, xOK := parts(a[1:])
	y, yOK := parts(b[1:])
	return slices.Compare(x, y), xOK && yOK
}

// parts orders the versions of Python, Ruby and PHP: numbers, then perhaps a stage such as rc1, then perhaps a development build.
func parts(version string) (key []int, ok bool) {
	match := regexp.MustCompile(`^(?:(\d+)!)?(\d+(?:\.\d+){0,7})(?:[._-]?(a|alpha|b|beta|c|rc|pre|preview)[._-]?(\d*))?(?:[._-]?(post|p|pl|patch)[._-]?(\d*))?(?:[._-]?(dev)[._-]?(\d*))?(?:\+.*)?$`).
		FindStringSubmatch(strings.ToLower(version))
	if match == nil {
		return nil, false
	}
	number := func(s string) int {
		n, _ := strconv.Atoi(s) // it may be empty
		return n
	}
	key = make([]int, 9)
	for i, s := range append([]string{match[1]}, strings.Split(match[2], ".")...) {
		key[i] = number(s)
	}
	stage := map[string]int{"a": -3, "alpha": -3, "b": -2, "beta": -2, "c": -1, "rc": -1, "pre": -1, "preview": -1}[match[3]]
	if stage == 0 && match[5] == "" && match[7] != "" {
		stage = -4
	}
	return append(key, stage, number(match[4]), min(len(match[5]), 1), number(match[6]), -len(match[7]), number(match[8])), true
}
