// Package manifest states a change as an unsigned in-toto Statement, and accounts for a branch by such statements
// alone.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Dir is where manifests are committed.
const Dir = ".belay/changes"

const (
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://github.com/belay-dev/belay/change/v1"
)

// Statement is a manifest.
type Statement struct {
	Type          string    `json:"_type"`
	Subject       []Subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     Change    `json:"predicate"`
}

// Subject is a file after the change, or before it if it was deleted.
type Subject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

// Change is what a manifest says of its subjects.
type Change struct {
	ID      string         `json:"id"`
	Digest  string         `json:"digest"`
	Method  string         `json:"method"`
	Time    time.Time      `json:"time"`
	Agent   Agent          `json:"agent"`
	Task    string         `json:"task,omitempty"`
	Intent  string         `json:"intent"`
	Risk    string         `json:"risk"`
	Reverts []string       `json:"reverts,omitempty"`
	Files   []record.File  `json:"files"`
	Checks  []check.Result `json:"checks"`
}

// Agent is who made a change, by their own account.
type Agent struct {
	Name    string `json:"name"`
	Person  bool   `json:"person"`
	Harness string `json:"harness,omitempty"`
	Model   string `json:"model,omitempty"`
}

// Of returns the manifest of a change. It follows from the record alone, so recovery and any replica write the same
// bytes.
func Of(r *record.Record) (Statement, error) {
	author := r.First.Actor
	change := Change{
		ID:      r.ID,
		Digest:  r.Get(record.Digest),
		Method:  r.Get(record.Method),
		Time:    r.First.Time.UTC().Truncate(time.Second),
		Agent:   Agent{Name: author.Name, Person: author.Person, Harness: author.Harness, Model: author.Model},
		Task:    r.Get(record.ForTask),
		Intent:  Intent(r),
		Risk:    r.Get(record.Risk),
		Reverts: r.List(record.Reverts),
		Files:   r.Files(),
		Checks:  []check.Result{},
	}
	if err := r.Decode(record.Checks, &change.Checks); err != nil {
		return Statement{}, err
	}

	return For(change), nil
}

// Merge is the method of a manifest that the merge queue writes. No record of a change stands behind it.
const Merge = "merge"

// For returns the manifest that states a change.
func For(change Change) Statement {
	return Statement{
		Type:          statementType,
		Subject:       subjects(change.Files),
		PredicateType: predicateType,
		Predicate:     change,
	}
}

// Intent returns why a change was made, in full.
func Intent(change *record.Record) string {
	return cmp.Or(change.Get(record.Body), change.Get(record.Title))
}

func subjects(files []record.File) []Subject {
	list := make([]Subject, len(files))
	for i, f := range files {
		list[i].Name = f.Path
		list[i].Digest.SHA256 = cmp.Or(f.After.SHA256, f.Before.SHA256)
	}
	return list
}

// Path returns where the manifest goes in a worktree. No two share one, so they never conflict in a merge.
func (s Statement) Path() string {
	return fmt.Sprintf("%s/%s-%s.json", Dir, s.Predicate.Time.Format(time.DateOnly), s.Predicate.ID)
}

// Encode returns the manifest in the canonical form of RFC 8785.
func (s Statement) Encode() ([]byte, error) {
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}

	canonical := jsontext.Value(data)
	if err := canonical.Canonicalize(); err != nil {
		return nil, err
	}
	return canonical, nil
}

// Parse reads a manifest, and checks that its parts agree. A formatter may have respaced it.
func Parse(data []byte) (Statement, error) {
	var s Statement
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte(text.BOM)), &s); err != nil {
		return Statement{}, err
	}

	if s.Type != statementType || s.PredicateType != predicateType {
		return Statement{}, errors.New("its type is not one that this Belay knows")
	}
	if s.Predicate.Digest != tree.Digest(s.Predicate.Files) {
		return Statement{}, errors.New("its files do not match its digest")
	}
	if !slices.Equal(s.Subject, subjects(s.Predicate.Files)) {
		return Statement{}, errors.New("its files do not match its subjects")
	}
	return s, nil
}
