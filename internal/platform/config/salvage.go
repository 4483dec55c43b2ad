package config

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// validPart returns what can be relied on in a faulty file. A faulty setting has its default, and a faulty check is
// left out, so that one slip does not turn the others off.
func validPart(data []byte) Config {
	if len(data) > schema.MaxText {
		data = nil
	}
	config, issues := decodeConfig(wellFormedTables(text.Decode(data)))

	var checks []Check
	for i, check := range config.Checks {
		if !issues.Has(fmt.Sprintf("check[%d]", i)) {
			checks = append(checks, check)
		}
	}
	config.Checks = checks

	// A faulty item of a list is left empty, which must not pass for a pattern.
	isEmpty := func(pattern string) bool { return pattern == "" }
	config.Gate.AllowSecrets = slices.DeleteFunc(config.Gate.AllowSecrets, isEmpty)
	config.Timeline.Local = slices.DeleteFunc(config.Timeline.Local, isEmpty)
	config.Verify.Exempt = slices.DeleteFunc(config.Verify.Exempt, isEmpty)

	if issues.Has("sync") { // or else ops could go where they were not meant to
		config.Sync.Hooks = false
	}
	return config
}

// wellFormedTables returns a file without the tables that keep it from being TOML. The library stops at the first
// error, so the file is cut at each line that looks like a header.
func wellFormedTables(data []byte) []byte {
	const maxTables = 500 // each is parsed together with those before it

	if isTOML(data) {
		return data
	}

	var ends []int
	for _, header := range regexp.MustCompile(`(?m)^[ \t]*\[\[? *[A-Za-z]`).FindAllIndex(data, maxTables) {
		ends = append(ends, header[0])
	}

	var kept []byte
	start := 0
	for _, end := range append(ends, len(data)) {
		longer := slices.Concat(kept, data[start:end])
		if isTOML(longer) {
			kept = longer
		}
		start = end
	}
	return kept
}

func isTOML(data []byte) bool {
	var table map[string]any
	return toml.Unmarshal(data, &table) == nil
}
