// Package secret finds credentials in text. It never returns what it found.
package secret

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Finding says what kind of credential is on which line.
type Finding struct {
	Kind       string
	Line       int
	start, end int
}

// A rule's expression is compiled only when the text holds one of its
// keywords, so ordinary text costs a few substring searches. If the
// expression has a group, that is the credential, and it must look random.
type rule struct {
	kind     string
	keywords string // lower case, separated by spaces
	pattern  func() *regexp.Regexp
}

func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

const (
	privateKey = "private key"
	assigned   = "password or key"

	shortest = 12 // bytes of a credential
)

var rules = []rule{
	{privateKey, "-----begin", lazy(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]+: [^\n]*)*[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s]|\\[nr])*`)},
	{"AWS access key", "akia asia abia acca", lazy(`(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b`)},
	{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", lazy(`gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}`)},
	{"GitLab token", "glpat-", lazy(`glpat-[\w-]{20,}`)},
	{"Slack token", "xox xapp-", lazy(`\b(?:xox[abeprs]|xapp)-\d+-[\w-]{10,}`)},
	{"Slack webhook", "hooks.slack.com", lazy(`hooks\.slack\.com/services/T\w+/B\w+/\w{20,}`)},
	{"Stripe key", "k_live_ k_test_", lazy(`\b[rs]k_(?:live|test)_[A-Za-z0-9]{20,}`)},
	{"model API key", "sk-", lazy(`\bsk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}|\bsk-[A-Za-z0-9]{32,}`)},
	{"Google API key", "aiza", lazy(`\bAIza[\w-]{35}`)},
	{"npm token", "npm_", lazy(`\bnpm_[A-Za-z0-9]{36}`)},
	{"PyPI token", "pypi-age", lazy(`\bpypi-AgE[\w-]{50,}`)},
	{"Hugging Face token", "hf_", lazy(`\bhf_[A-Za-z0-9]{34,}`)},
	{"SendGrid key", "sg.", lazy(`\bSG\.[\w-]{22}\.[\w-]{43}`)},
	{"Azure storage key", "accountkey=", lazy(`AccountKey=[A-Za-z0-9+/]{86}==`)},
	{"JSON web token", "eyj", lazy(`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`)},
	{"bearer token", "bearer", lazy(`(?i)\bbearer +([\w+/.=~-]{24,})`)},
	{"password in a URL", "://", lazy(`://[^\s:/@]*:([^\s:/@]{8,})@`)},
	{assigned, "passw secret token api_key apikey api-key access_key", lazy(
		`(?i)(?:passw(?:or)?d|secret|token|(?:api|access|secret)[_-]?key)["']? *(?::=|=>|[:=]) *["']?([\w+/=!@#%^&~-]{12,})(?:["'\s,;]|\.?$|\.\s)`)},
}

// Find returns the credentials in s, in order.
func Find(s string) []Finding {
	if len(s) < shortest {
		return nil
	}
	lower := lowerASCII(s)
	present := pairsOf(lower)
	var found []Finding
	for _, k := range keywords() {
		for from := 0; from < len(s) && present.mayHold(k.word); {
			i := strings.Index(lower[from:], k.word)
			if i < 0 {
				break
			}
			start, end := k.window(s, from, from+i)
			found, from = append(found, k.match(s[start:end], start)...), end
		}
	}
	return number(s, found)
}

type keyword struct {
	*rule
	word string
}

var keywords = sync.OnceValue(func() (all []keyword) {
	for i := range rules {
		for word := range strings.SplitSeq(rules[i].keywords, " ") {
			all = append(all, keyword{&rules[i], word})
		}
	}
	return all
})

// pairs has a bit for each two neighbouring bytes of a text. One pass then rules out most keywords.
type pairs [64]uint64

func pairsOf(s string) (p pairs) {
	for i := 1; i < len(s); i++ {
		p[s[i-1]%64] |= 1 << (s[i] % 64)
	}
	return p
}

func (p *pairs) mayHold(word string) bool {
	for i := 1; i < len(word); i++ {
		if p[word[i-1]%64]&(1<<(word[i]%64)) == 0 {
			return false
		}
	}
	return true
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

// window returns the text in which a keyword's credential must lie: its line,
// or for a private key, all up to the key's end. Expressions are too slow for more.
func (r rule) window(s string, from, keyword int) (start, end int) {
	start, end, closer := from+strings.LastIndexByte(s[from:keyword], '\n')+1, len(s), "\n"
	if r.kind == privateKey {
		closer = "-----END"
	}
	if i := strings.Index(s[keyword:], closer); i >= 0 {
		end = keyword + i + len(closer)
	}
	return start, end
}

func (r rule) match(window string, offset int) (found []Finding) {
	if r.kind == assigned && (!strings.ContainsAny(window, ":=") || !hasValue(window)) {
		return nil // its keywords are everyday words, and its expression is the costliest
	}
	for _, match := range r.pattern().FindAllStringSubmatchIndex(window, -1) {
		start, end := match[len(match)-2], match[len(match)-1]
		if len(match) == 2 || looksRandom(window[start:end]) {
			found = append(found, Finding{Kind: r.kind, start: offset + start, end: offset + end})
		}
	}
	return found
}

// hasValue reports whether a line has a word that is long enough for a credential, with a digit in it.
func hasValue(line string) bool {
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(` "'(),.:;<>[]{}`, r) }) {
		if len(word) >= shortest && strings.ContainsAny(word, "0123456789") {
			return true
		}
	}
	return false
}

// number sorts findings, joins those that overlap and gives each its line.
func number(s string, found []Finding) []Finding {
	slices.SortStableFunc(found, func(a, b Finding) int { return a.start - b.start })
	var joined []Finding
	line, counted := 1, 0
	for _, f := range found {
		if last := len(joined) - 1; last >= 0 && f.start < joined[last].end {
			joined[last].end = max(joined[last].end, f.end)
			continue
		}
		line += strings.Count(s[counted:f.start], "\n")
		f.Line, counted = line, f.start
		joined = append(joined, f)
	}
	return joined
}

// looksRandom tells a generated value from a word, an identifier or a
// placeholder: it mixes letters with digits, changes between kinds of
// character often, and repeats little.
func looksRandom(s string) bool {
	if !strings.ContainsFunc(s, unicode.IsDigit) || !strings.ContainsFunc(s, unicode.IsLetter) {
		return false
	}
	kind := func(c byte) [2]bool { return [2]bool{unicode.IsDigit(rune(c)), unicode.IsUpper(rune(c))} }
	var counts [256]float64
	changes := 0
	for i := range len(s) {
		counts[s[i]]++
		if i > 0 && kind(s[i]) != kind(s[i-1]) {
			changes++
		}
	}
	entropy := 0.0
	for _, n := range counts {
		if p := n / float64(len(s)); n > 0 {
			entropy -= p * math.Log2(p)
		}
	}
	return entropy >= 2.9 && changes*10 >= len(s)*3
}

// Redact replaces each credential in s with the name of its kind.
func Redact(s string) string {
	var b strings.Builder
	from := 0
	for _, f := range Find(s) {
		b.WriteString(s[from:f.start] + "[redacted " + f.Kind + "]")
		from = f.end
	}
	return b.String() + s[from:]
}
