package osv

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// allows reports whether a manifest's condition, such as "^1.2 || >=3, <4", admits a version. What is no range, such
// as a tag, an address or a variable, admits any.
func allows(ecosystem, condition, version string) bool {
	if releaseOf(version) == nil {
		return true
	}
	if ecosystem == maven || ecosystem == nuget {
		condition = fromInterval(condition)
	}

	syntax := conditionSyntax()
	for _, alternative := range syntax.or.Split(condition, -1) {
		alternative = syntax.span.ReplaceAllString(alternative, ">=$1 <=$2")
		if strings.Trim(syntax.bound.ReplaceAllString(alternative, ""), ", \t") != "" {
			return true
		}

		isBroken := func(match []string) bool {
			return !bound{ecosystem: ecosystem, operator: match[1], version: match[2]}.admits(version)
		}
		if !slices.ContainsFunc(syntax.bound.FindAllStringSubmatch(alternative, -1), isBroken) {
			return true
		}
	}
	return false
}

type conditionPatterns struct{ or, span, bound, interval, wildcard, release *regexp.Regexp }

var conditionSyntax = sync.OnceValue(func() conditionPatterns {
	return conditionPatterns{
		or:       regexp.MustCompile(`\|\|?|\sor\s`),
		span:     regexp.MustCompile(`(\S+)\s+-\s+(\S+)`),
		bound:    regexp.MustCompile(`(?:and\s+)?(~>|[~!<>]=?|\^|=*)\s*v?(\d[\w.!+*-]*)(?:@\w+)?`),
		interval: regexp.MustCompile(`([\[(\]])\s*([\w.*-]*)\s*(,?)\s*([\w.-]*)\s*([\])\[]),?`),
		wildcard: regexp.MustCompile(`^([\d.!]*\d)(?:[.-]?[*+]|\.[xX])+$`),
		release:  regexp.MustCompile(`^(?:\d+!)?(\d+(?:\.\d+)*)`),
	}
})

// fromInterval spells the intervals of Maven and NuGet, such as [1.0,2.0), with operators.
func fromInterval(condition string) string {
	var alternatives []string
	for _, match := range conditionSyntax().interval.FindAllStringSubmatch(condition, -1) {
		opening, low, comma, high, closing := match[1], match[2], match[3], match[4], match[5]

		var bounds []string
		switch {
		case low == "":
		case comma == "":
			bounds = append(bounds, "="+low)
		case opening == "[":
			bounds = append(bounds, ">="+low)
		default:
			bounds = append(bounds, ">"+low)
		}
		switch {
		case high == "":
		case closing == "]":
			bounds = append(bounds, "<="+high)
		default:
			bounds = append(bounds, "<"+high)
		}
		alternatives = append(alternatives, strings.Join(bounds, " "))
	}

	if alternatives == nil {
		return condition
	}
	return strings.Join(alternatives, "||")
}

// bound is one part of a condition, such as ">=1.2".
type bound struct{ ecosystem, operator, version string }

func (b bound) admits(version string) bool {
	release := releaseOf(b.version)
	sharesFirst := func(n int) bool { return sharesNumbers(release, releaseOf(version), n) }

	start := conditionSyntax().wildcard.ReplaceAllString(b.version, "$1")
	hasWildcard := start != b.version
	isPartial := len(release) < 3 && (b.ecosystem == npm || b.ecosystem == crates) // there, 1.2 is 1.2.*
	order, isOrdered := compareVersions(b.ecosystem, version, start)
	if !isOrdered { // such as 31.1-jre, whose numbers still tell
		order = slices.Compare(releaseOf(version), release)
	}

	isSame := order == 0
	if hasWildcard || isPartial {
		isSame = sharesFirst(len(release))
	}

	switch b.meaning(hasWildcard) {
	case ">=":
		return isSame || order > 0
	case ">":
		return !isSame && order > 0
	case "<=":
		return isSame || order < 0
	case "<":
		return !isSame && order < 0
	case "!=":
		return !isSame
	case "^":
		return order >= 0 && sharesFirst(b.fixedByCaret(release))
	case "~":
		return order >= 0 && sharesFirst(min(len(release), 2))
	case "~>": // only the last number may rise
		return order >= 0 && sharesFirst(max(len(release)-1, 1))
	default:
		return isSame
	}
}

// meaning returns the operator as npm would spell it, or else as Ruby would.
func (b bound) meaning(hasWildcard bool) string {
	isPlain := b.operator == "" && !hasWildcard
	switch {
	case isPlain && b.ecosystem == crates:
		return "^"
	case isPlain && b.ecosystem == maven: // Gradle takes the highest that anything asks for
		return ">="
	case b.operator == "~=", b.operator == "~" && b.ecosystem == packagist:
		return "~>"
	case b.operator == "~>" && b.ecosystem == npm:
		return "~"
	default:
		return b.operator
	}
}

// fixedByCaret returns how many numbers ^ holds still: all up to the first that is not 0.
func (b bound) fixedByCaret(release []int) int {
	fixed := 1
	for fixed < len(release) && release[fixed-1] == 0 {
		fixed++
	}
	if b.ecosystem == pub {
		return min(fixed, 2)
	}
	return fixed
}

// releaseOf returns the numbers that a version begins with.
func releaseOf(version string) []int {
	match := conditionSyntax().release.FindStringSubmatch(version)
	if match == nil {
		return nil
	}

	var release []int
	for digits := range strings.SplitSeq(match[1], ".") {
		release = append(release, number(digits))
	}
	return release
}

// sharesNumbers reports whether two releases begin with the same n numbers. One that is left out is 0.
func sharesNumbers(a, b []int, n int) bool {
	zeros := make([]int, n)
	return slices.Equal(slices.Concat(a, zeros)[:n], slices.Concat(b, zeros)[:n])
}

// conditionOf returns the condition of a dependency whose value is that, or a table that has it as its version.
func conditionOf(value any) string {
	if details, hasDetails := value.(map[string]any); hasDetails {
		value = details["version"]
	}
	condition, _ := value.(string)
	return condition
}
