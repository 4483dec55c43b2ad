package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// NotesAreAnchored returns the rule that a note remembers the code that it is about, as that was when the note's text
// or paths were last written, or the note was confirmed.
func NotesAreAnchored(ctx context.Context, ws *workspace.Workspace) store.Rule {
	return func(_ *store.Tx, d *record.Draft) error {
		if d.Base.Kind.Family != record.Notes || slices.Contains(d.List(record.Tags), ScopedTag) {
			return nil
		}
		vouches := touchesAny(d, record.Title, record.Body, record.Confirmed)
		if !vouches && !d.Touches(record.Paths) {
			return nil
		}

		var anchors []string
		for _, path := range d.List(record.Paths) {
			// Adding one path says nothing of the others, and nobody can vouch for code that has gone.
			old, wasAnchored := anchorAt(d.Base, path)
			if wasAnchored && (!vouches || isGone(ctx, ws, old)) {
				anchors = append(anchors, old.String())
				continue
			}

			if anchor, ok := newAnchor(ctx, ws, path); ok {
				anchors = append(anchors, anchor.String())
			}
		}
		d.Replace(record.Anchors, anchors...)
		return nil
	}
}

func touchesAny(d *record.Draft, fields ...*record.Field) bool {
	return slices.ContainsFunc(fields, d.Touches)
}

// anchorAt returns the anchor that a note has for one of its paths.
func anchorAt(note *record.Record, path string) (record.Anchor, bool) {
	for _, anchor := range note.Anchors() {
		if anchor.Path == path {
			return anchor, true
		}
	}
	return record.Anchor{}, false
}

// newAnchor hashes the code at a path. It reports false if there is none, or too much.
func newAnchor(ctx context.Context, ws *workspace.Workspace, path string) (record.Anchor, bool) {
	file, symbol := splitSymbol(path)
	hash := hashPath(ctx, ws, file)
	if !hash.exists() {
		return record.Anchor{}, false
	}

	anchor := record.Anchor{Path: path, File: hash.sum}
	if symbol != "" {
		anchor.Symbol = hashSymbol(ctx, ws, file, symbol)
		if anchor.Symbol == "" {
			ws.Warn("no definition of %s was found in %s, so the note is tied to the whole file", symbol, file)
		}
	}
	return anchor, !hash.tooMany
}

// splitSymbol takes FILE#SYMBOL apart. The symbol is "" if the path names none.
func splitSymbol(path string) (file, symbol string) {
	file = record.FileOf(path)
	return file, strings.TrimPrefix(path[len(file):], "#")
}

// Stale reports whether code that the note is anchored to has changed, has gone, or cannot be read to tell.
func Stale(ctx context.Context, ws *workspace.Workspace, note *record.Record) bool {
	_, stale := changedAnchor(ctx, ws, note)
	return stale
}

// changedAnchor returns the first of a note's anchors whose code is not as it was.
func changedAnchor(ctx context.Context, ws *workspace.Workspace, note *record.Record) (record.Anchor, bool) {
	for _, anchor := range note.Anchors() {
		if !isUnchanged(ctx, ws, anchor) {
			return anchor, true
		}
	}
	return record.Anchor{}, false
}

// isUnchanged reports whether an anchor's files are as they were, or at least its symbol is.
func isUnchanged(ctx context.Context, ws *workspace.Workspace, anchor record.Anchor) bool {
	file, symbol := splitSymbol(currentPath(ctx, ws, anchor))
	if hashPath(ctx, ws, file).equals(anchor.File) {
		return true
	}
	return anchor.Symbol != "" && hashSymbol(ctx, ws, file, symbol) == anchor.Symbol
}

// isGone reports whether nothing is left of an anchor's code.
func isGone(ctx context.Context, ws *workspace.Workspace, anchor record.Anchor) bool {
	file, symbol := splitSymbol(currentPath(ctx, ws, anchor))
	if !hashPath(ctx, ws, file).exists() {
		return true
	}

	canLookForSymbol := anchor.Symbol != "" && symbols.CanParse(symbols.Language(file))
	return canLookForSymbol && hashSymbol(ctx, ws, file, symbol) == ""
}
