package secret

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// rule finds one kind of credential. Its pattern is compiled only when a text holds one of its keywords, so ordinary
// text costs a few substring searches. If the pattern has a group, that is the credential, and it must look random.
type rule struct {
	kind     string
	keywords []string // in lower case
	pattern  func() *regexp.Regexp
}

func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// The kinds that need more than their pattern.
const (
	privateKey = "private key"
	assigned   = "password or key"
)

const minLength = 12 // bytes of a credential

var rules = []rule{
	{
		kind:     privateKey,
		keywords: []string{"-----begin"},
		pattern: lazy(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]+: [^\n]*)*` +
			`[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s]|\\[nr])*`),
	},
	{
		kind:     "AWS access key",
		keywords: []string{"akia", "asia", "abia", "acca"},
		pattern:  lazy(`(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b`),
	},
	{
		kind:     "GitHub token",
		keywords: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
		pattern:  lazy(`gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}`),
	},
	{
		kind:     "GitLab token",
		keywords: []string{"glpat-"},
		pattern:  lazy(`glpat-[\w-]{20,}`),
	},
	{
		kind:     "Slack token",
		keywords: []string{"xox", "xapp-"},
		pattern:  lazy(`\b(?:xox[abeprs]|xapp)-\d+-[\w-]{10,}`),
	},
	{
		kind:     "Slack webhook",
		keywords: []string{"hooks.slack.com"},
		pattern:  lazy(`hooks\.slack\.com/services/T\w+/B\w+/\w{20,}`),
	},
	{
		kind:     "Stripe key",
		keywords: []string{"k_live_", "k_test_"},
		pattern:  lazy(`\b[rs]k_(?:live|test)_[A-Za-z0-9]{20,}`),
	},
	{
		kind:     "model API key",
		keywords: []string{"sk-"},
		pattern:  lazy(`\bsk-(?:ant|proj|svcacct|admin|or)-[\w-]{32,}|\bsk-[A-Za-z0-9]{32,}`),
	},
	{
		kind:     "Google API key",
		keywords: []string{"aiza"},
		pattern:  lazy(`\bAIza[\w-]{35}`),
	},
	{
		kind:     "npm token",
		keywords: []string{"npm_"},
		pattern:  lazy(`\bnpm_[A-Za-z0-9]{36}`),
	},
	{
		kind:     "PyPI token",
		keywords: []string{"pypi-age"},
		pattern:  lazy(`\bpypi-AgE[\w-]{50,}`),
	},
	{
		kind:     "Hugging Face token",
		keywords: []string{"hf_"},
		pattern:  lazy(`\bhf_[A-Za-z0-9]{34,}`),
	},
	{
		kind:     "SendGrid key",
		keywords: []string{"sg."},
		pattern:  lazy(`\bSG\.[\w-]{22}\.[\w-]{43}`),
	},
	{
		kind:     "Azure storage key",
		keywords: []string{"accountkey="},
		pattern:  lazy(`AccountKey=[A-Za-z0-9+/]{86}==`),
	},
	{
		kind:     "JSON web token",
		keywords: []string{"eyj"},
		pattern:  lazy(`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`),
	},
	{
		kind:     "bearer token",
		keywords: []string{"bearer"},
		pattern:  lazy(`(?i)\bbearer +([\w+/.=~-]{24,})`),
	},
	{
		kind:     "password in a URL",
		keywords: []string{"://"},
		pattern:  lazy(`://[^\s:/@]*:([^\s:/@]{8,})@`),
	},
	{
		kind:     assigned,
		keywords: []string{"passw", "secret", "token", "api_key", "apikey", "api-key", "access_key"},
		pattern: lazy(`(?i)(?:passw(?:or)?d|secret|token|(?:api|access|secret)[_-]?key)["']? *(?::=|=>|[:=]) *["']?` +
			`([\w+/=!@#%^&~-]{12,})(?:["'\s,;]|\.?$|\.\s)`),
	},
}

// window returns the part of s[from:] in which a keyword's credential must lie: its line, or for a private key, all
// up to the key's end. The patterns are too slow for more.
func (r rule) window(s string, from, keywordAt int) (start, end int) {
	start = from + strings.LastIndexByte(s[from:keywordAt], '\n') + 1

	closer := "\n"
	if r.kind == privateKey {
		closer = "-----END"
	}
	length := strings.Index(s[keywordAt:], closer)
	if length < 0 {
		return start, len(s)
	}
	return start, keywordAt + length + len(closer)
}

// match returns the credentials in a window that begins at offset in its text.
func (r rule) match(window string, offset int) []Finding {
	if r.kind == assigned && !mayAssignCredential(window) {
		return nil // its keywords are everyday words, and its pattern is the costliest
	}

	pattern := r.pattern()
	group := pattern.NumSubexp() // 0 is the whole match
	var found []Finding
	for _, match := range pattern.FindAllStringSubmatchIndex(window, -1) {
		start := match[2*group]
		end := match[2*group+1]
		if group == 0 || looksRandom(window[start:end]) {
			found = append(found, Finding{Kind: r.kind, start: offset + start, end: offset + end})
		}
	}
	return found
}

// mayAssignCredential reports whether a line has a : or a =, and a long enough word with a digit in it.
func mayAssignCredential(line string) bool {
	if !strings.ContainsAny(line, ":=") {
		return false
	}

	endsWord := func(r rune) bool { return strings.ContainsRune(` "'(),.:;<>[]{}`, r) }
	for word := range strings.FieldsFuncSeq(line, endsWord) {
		if len(word) >= minLength && strings.ContainsAny(word, "0123456789") {
			return true
		}
	}
	return false
}

// looksRandom tells a generated value from a word, an identifier or a placeholder: it mixes letters with digits,
// changes between kinds of character often, and repeats little.
func looksRandom(s string) bool {
	const (
		minEntropy       = 2.9 // bits for each byte
		minChangesPer100 = 30
	)
	if !strings.ContainsFunc(s, unicode.IsDigit) || !strings.ContainsFunc(s, unicode.IsLetter) {
		return false
	}
	return entropy(s) >= minEntropy && changesOfKind(s)*100 >= len(s)*minChangesPer100
}

// changesOfKind counts how often s goes from one to another of digits, capitals and the rest.
func changesOfKind(s string) int {
	changes := 0
	for i := 1; i < len(s); i++ {
		before := rune(s[i-1])
		here := rune(s[i])
		if unicode.IsDigit(before) != unicode.IsDigit(here) || unicode.IsUpper(before) != unicode.IsUpper(here) {
			changes++
		}
	}
	return changes
}

// entropy returns the Shannon entropy of the bytes of s.
func entropy(s string) float64 {
	var counts [256]float64
	for i := range len(s) {
		counts[s[i]]++
	}

	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := count / float64(len(s))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
