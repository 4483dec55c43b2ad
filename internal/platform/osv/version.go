package osv

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/semver"
)

// versionOrder compares the versions of one ecosystem, and remembers whether it has met one that it cannot read.
type versionOrder struct {
	ecosystem string
	failed    bool
}

func (o *versionOrder) compare(a, b string) int {
	order, ok := compareVersions(o.ecosystem, a, b)
	if !ok {
		o.failed = true
	}
	return order
}

func compareVersions(ecosystem, a, b string) (order int, ok bool) {
	const ( // how a range names the first version and the last
		first = "0"
		last  = "*"
	)

	a = strings.TrimPrefix(a, "v")
	b = strings.TrimPrefix(b, "v")
	switch {
	case a == b:
		return 0, true
	case a == first, b == last:
		return -1, true
	case b == first, a == last:
		return 1, true
	case slices.Contains([]string{golang, npm, crates, pub, hex, swift}, ecosystem):
		return semver.Compare("v"+a, "v"+b), semver.IsValid("v"+a) && semver.IsValid("v"+b)
	}

	keyA, okA := sortKey(a)
	keyB, okB := sortKey(b)
	return slices.Compare(keyA, keyB), okA && okB
}

// looseVersion matches the versions of Python, Ruby and PHP, and the usual ones of Maven and NuGet.
const looseVersion = `^(?:(?P<epoch>\d+)!)?` +
	`(?P<release>\d+(?:\.\d+){0,7})` +
	`(?:[._-]?(?P<stage>a|alpha|b|beta|c|rc|pre|preview)[._-]?(?P<stageNumber>\d*))?` +
	`(?:[._-]?(?P<post>post|p|pl|patch)[._-]?(?P<postNumber>\d*))?` +
	`(?:[._-]?(?P<dev>dev)[._-]?(?P<devNumber>\d*))?` +
	`(?:[.-](?:final|release|ga))?` +
	`(?:\+.*)?$`

var loosePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(looseVersion) })

// maxReleaseNumbers is how many numbers looseVersion allows in a release, such as the three of 1.2.3.
const maxReleaseNumbers = 8

// The stages of one release, in their order.
const (
	stageDevelopment = iota
	stageAlpha
	stageBeta
	stageCandidate
	stageFinal
)

// sortKey returns numbers that are ordered as the loose versions are: by release, then perhaps by a stage such as
// rc1, a patch such as post1, and a development build.
func sortKey(version string) ([]int, bool) {
	pattern := loosePattern()
	match := pattern.FindStringSubmatch(strings.ToLower(version))
	if match == nil {
		return nil, false
	}
	part := func(name string) string { return match[pattern.SubexpIndex(name)] }

	release := make([]int, maxReleaseNumbers)
	for i, digits := range strings.Split(part("release"), ".") {
		release[i] = number(digits)
	}

	stage := stageOf(part("stage"))
	post := 0
	if part("post") != "" {
		post = 1 // after the version that it patches
	}
	dev := 0
	if part("dev") != "" {
		dev = -1 // before the version that it leads to
	}
	if stage == stageFinal && post == 0 && dev != 0 { // 1.0.dev1 even comes before 1.0a1
		stage = stageDevelopment
	}

	key := append([]int{number(part("epoch"))}, release...)
	key = append(key, stage, number(part("stageNumber")))
	key = append(key, post, number(part("postNumber")))
	return append(key, dev, number(part("devNumber"))), true
}

func stageOf(word string) int {
	switch word {
	case "a", "alpha":
		return stageAlpha
	case "b", "beta":
		return stageBeta
	case "c", "rc", "pre", "preview":
		return stageCandidate
	default:
		return stageFinal
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // none count as 0
	return n
}
