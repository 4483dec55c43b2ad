package osv

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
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

// affected says which versions of one package have a vulnerability.
type affected struct {
	Package  Package  `json:"package"`
	Versions []string `json:"versions"`
	Ranges   []struct {
		Type   string  `json:"type"`
		Events []event `json:"events"`
	} `json:"ranges"`
}

// event is a version at which a range starts or ends. Only one of its fields is set.
type event struct {
	Introduced   string `json:"introduced"`
	Fixed        string `json:"fixed"`
	LastAffected string `json:"last_affected"`
	Limit        string `json:"limit"`
}

func (e event) version() string { return cmp.Or(e.Introduced, e.Fixed, e.LastAffected, e.Limit) }

// decode reads JSON with advisories in it. It passes over a database_specific of another shape, since each database
// fills that in its own way.
func decode(r io.Reader, into any) error {
	const maxSize = 64 << 20

	err := json.NewDecoder(io.LimitReader(text.NewReader(r), maxSize)).Decode(into)
	shape, isOtherShape := errors.AsType[*json.UnmarshalTypeError](err)
	if isOtherShape && strings.Contains(shape.Field, "database_specific") {
		return nil
	}
	return err
}

func (a affected) isOf(p Package) bool {
	return a.Package.Ecosystem == p.Ecosystem && foldName(p.Ecosystem, a.Package.Name) == foldName(p.Ecosystem, p.Name)
}

// verdict is what an advisory says of one version of a package.
type verdict struct {
	isAffected  bool
	fixed       string // the first later version that is not, if there is one
	isUnordered bool   // some versions could not be compared, so "not affected" is not certain
}

func (a Advisory) judge(p Package) verdict {
	var v verdict
	order := versionOrder{ecosystem: p.Ecosystem}
	for _, entry := range a.Affected {
		if !entry.isOf(p) {
			continue
		}
		if slices.ContainsFunc(entry.Versions, p.hasVersion) {
			v.isAffected = true
		}

		for _, r := range entry.Ranges {
			if r.Type == "GIT" { // its events are commits
				continue
			}
			isInside, fixed := inRange(p.Version, r.Events, &order)
			if isInside && !order.failed {
				v.isAffected = true
				v.fixed = cmp.Or(v.fixed, fixed)
			}
		}
	}

	v.isUnordered = order.failed
	return v
}

// inRange goes through a range's events in the order of their versions, as OSV's schema prescribes. It also returns
// the first fix after the version.
func inRange(version string, events []event, order *versionOrder) (bool, string) {
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b event) int { return order.compare(a.version(), b.version()) })

	isInside := false
	fixed := ""
	for _, e := range events {
		position := order.compare(version, e.version())
		isLastAffected := e.LastAffected != "" && position == 0
		switch {
		case position < 0: // the event comes later
			fixed = cmp.Or(fixed, e.Fixed)
		case e.Introduced != "":
			isInside = true
		case !isLastAffected:
			isInside = false
		}
	}
	return isInside, fixed
}
