package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

// screen says why a note cannot come in at all, as a receipt's cause and as an error. The error is nil if it can.
func screen(policy config.Memory, d *record.Draft) (cause string, refusal *fault.Error) {
	err := d.Check()
	if fault.Is(err, fault.Secret) {
		return causeSecret, fault.From(err)
	}
	if err != nil {
		return causeInvalid, fault.From(err).WithHint("`belay schema remember` describes a note.")
	}

	if isThin(d.Get(record.Title), d.Get(record.Body)) {
		return causeTooThin, fault.New(fault.Refused, "the note is too thin to help a later agent").
			WithHint("Say in one whole sentence what is true, and of what.")
	}
	if err := checkPathsAllowed(policy, d.Written(record.Paths)); err != nil {
		return causeBarred, fault.From(err)
	}
	return "", nil
}

// checkPathsAllowed refuses a path on which the policy keeps no notes.
func checkPathsAllowed(policy config.Memory, paths []string) error {
	for _, path := range paths {
		isBarred := anyCovers(policy.CaptureNever, path)
		isOutside := len(policy.CaptureOnly) > 0 && !anyCovers(policy.CaptureOnly, path)
		if isBarred || isOutside {
			return fault.New(fault.Refused, "the policy keeps no notes on %s", schema.Quote(path)).
				WithHint("`belay memory policy` shows where it does. Ask a person if this note matters.")
		}
	}
	return nil
}

func anyCovers(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return glob.Covers(pattern, record.FileOf(path)) || pattern == path || pattern == path+"/**"
	})
}

// emptyWords tell a later reader nothing. There is a space before and after each.
const emptyWords = " ok okay done todo tbd wip test testing note notes fix fixed misc stuff things thing thanks thank" +
	" yes no works worked update updated hello hi foo bar asdf n "

// isThin reports whether a note is one word, or only a few words that say nothing.
func isThin(title, body string) bool {
	const thaiBlock = 0x0e00 // the scripts without spaces begin here

	words := 0
	saysSomething := false
	for _, word := range terms.Words(text.Clip(title+" "+body, 1000)) {
		first, _ := utf8.DecodeRuneInString(word)
		if first >= thaiBlock && utf8.RuneCountInString(word) > 8 {
			return false // it is a whole phrase, in a script that terms.Words does not take apart
		}

		words++
		isWord := unicode.IsLetter(first) || unicode.IsDigit(first)
		if isWord && !terms.IsStop(word) && !inList(emptyWords, strings.ToLower(word)) {
			saysSomething = true
		}
	}
	return words < 2 || words < 4 && !saysSomething
}
