package timeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// examineAll reads and copies the files that differ from their records. It uses half of the time that it has, and
// leaves the rest to the next look, so that a flood of new files cannot keep every look from ending.
func (l *look) examineAll(ctx context.Context) error {
	queue, err := l.statAll()
	if err != nil {
		return err
	}
	deadline, isHurried := ctx.Deadline()
	deadline = deadline.Add(-time.Until(deadline) / 2)

	// What is not yet committed may fill half of the budget. The rest is for the versions before it.
	room := l.budget() / 2
	for _, s := range queue {
		if isHurried && time.Now().After(deadline) {
			l.isBehind = true
			break
		}
		if !s.isClean && s.Stamp.Size <= MaxBytes {
			room -= s.Stamp.Size
		}
		if err := l.examine(ctx, s, room >= 0); err != nil {
			return err
		}
	}
	l.copyPending(ctx)
	slices.SortFunc(l.diffs, func(a, b *diff) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

// statAll stamps the sightings, and puts first those that are likeliest to be someone's work.
func (l *look) statAll() ([]*sighting, error) {
	queue := slices.Collect(maps.Values(l.sightings))
	for _, s := range queue {
		if l.isGone {
			continue
		}
		info, err := l.disk.Stat(s.Path)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		s.Stamp = stampOf(info)
	}

	rank := func(s *sighting) int {
		if s.Untracked && len(l.files[s.Path].Work()) == 0 {
			return 1
		}
		return 0
	}

	ranks := make(map[*sighting]int, len(queue))
	for _, s := range queue {
		ranks[s] = rank(s)
	}

	slices.SortFunc(queue, func(a, b *sighting) int {
		return cmp.Or(ranks[a]-ranks[b], cmp.Compare(a.Stamp.Size, b.Stamp.Size), strings.Compare(a.Path, b.Path))
	})
	return queue, nil
}

func (l *look) examine(ctx context.Context, s *sighting, hasRoom bool) error {
	d := &diff{sighting: s}
	d.was, d.isKnown = l.files[s.Path]
	if s.isClean && !l.isGone && s.Stamp.Changed > l.beganExactly.UnixNano() { // written since git called it clean
		return nil
	}
	if d.isKnown && d.was.Opening == nil {
		s.oldBase = d.was.Base
	}

	err := l.observe(d, hasRoom)
	if errors.Is(err, fs.ErrPermission) { // what cannot be read cannot be copied
		return nil
	}
	if err != nil {
		return err
	}
	if l.isAsRecorded(d) {
		l.restamp(d)
		return nil
	}
	if err := l.loadVersions(ctx, d); err != nil {
		return err
	}
	l.diffs = append(l.diffs, d)
	l.queueCopies(ctx, d)
	return nil
}

// observe finds a file's present version. It reads the file only if its stamp says nothing.
func (l *look) observe(d *diff, hasRoom bool) error {
	isStamped := d.isKnown && d.Stamp == d.was.Stamp && !d.was.Young
	d.Young = d.Stamp.isYoung(l.began)
	switch {
	case l.isGone, d.isClean && d.Stamp == stamp{}: // a sparse checkout lacks a clean file
		d.Version, d.Young = d.Base, false
		return nil
	case d.Stamp == stamp{}:
		d.Version, d.Young = Version{}, false
		return nil
	case d.Stamp.Size > MaxBytes:
		mode := tree.ModeOf(fs.FileMode(d.Stamp.Mode))
		d.Version = Version{Sum: d.Stamp.largeSum(), Mode: mode, Size: d.Stamp.Size, Unkept: true}
	case isStamped && (!d.was.Version.Unkept || !hasRoom):
		d.Version = d.was.Version
	default:
		file, err := l.disk.Observe(d.Path)
		if tree.IsObstacle(err) {
			return nil
		}
		if err != nil {
			return err
		}
		d.Version = Version{Sum: file.SHA256, Mode: file.Mode, Size: int64(len(file.Data))}
		d.after.content = contentOf(d.Version, file.Data)
		switch {
		case !file.Exists(), d.isClean:
		case hasRoom:
			d.copies = append(d.copies, blob.Blob{Sum: file.SHA256, Data: file.Data})
		default:
			d.Version.Unkept = true
		}
	}

	if d.isClean && d.Version.Exists() {
		d.Version.Git, d.Version.Unkept = d.Base.Git, false
	}
	return nil
}

// isAsRecorded reports whether there is nothing to work out about a file.
func (l *look) isAsRecorded(d *diff) bool {
	if !d.isKnown || !d.Version.isSame(d.was.Version) || d.was.Version.Unkept != d.Version.Unkept {
		return false
	}
	if !l.isWhole {
		return true
	}
	d.Holders = d.was.Holders
	return d.was.Compared && d.Base.Git == d.was.Base.Git && d.Staged.Git == d.was.Staged.Git && !d.was.Staged.Unkept &&
		!d.isClean && l.keeps(d)
}

// restamp keeps the record of an unchanged file current.
func (l *look) restamp(d *diff) {
	d.Version.Git = d.was.Version.Git
	d.Staged = d.was.Staged
	d.StagedBy = d.was.StagedBy
	d.IsSecret = d.was.IsSecret
	d.BaseCopy = d.was.BaseCopy

	if !reflect.DeepEqual(d.File, d.was) {
		l.files[d.Path] = d.File
		files.Set(&l.batch, l.key(d.Path), d.File)
	}
}

// loadVersions reads the versions that a file's lines are held against.
func (l *look) loadVersions(ctx context.Context, d *diff) error {
	loaded := map[Version]content{d.Version: d.after.content}
	if d.after.lines == nil {
		clear(loaded)
	}
	var err error
	load := func(v Version) content {
		c, has := loaded[v]
		if !has && err == nil {
			c, err = l.loader.load(ctx, d.Part, v)
			loaded[v] = c
		}
		return c
	}

	d.after.content = load(d.Version)
	if d.Version.Sum != "" {
		d.after.Version = d.Version
	}
	switch {
	case !d.isKnown && !l.isWhole:
		return err
	case !d.isKnown && !d.Version.Exists() && !d.Staged.Exists(): // git has it, and no line of it is anyone's work
		d.was = File{Path: d.Path, Part: d.Part, Version: d.oldBase}
		d.before.content = content{Version: d.oldBase}
		d.base, d.isChanged = content{Version: d.Base}, d.oldBase.Exists()
		return err
	case !d.isKnown:
		d.was = File{Path: d.Path, Part: d.Part, Version: d.oldBase}
	}
	d.before.content = load(d.was.Version)
	d.isChanged = !d.before.isSame(d.after.Version)
	if !l.isWhole {
		return err
	}

	if base, isRead := l.loadBase(ctx, d); isRead {
		loaded[d.Base] = base
	}
	d.base = load(d.Base)
	d.wasBase = load(d.oldBase)
	d.isMerged = d.Base.Git != d.oldBase.Git
	if d.was.Opening != nil {
		d.opened = load(d.was.Opening.Version)
	}
	if d.Staged.Git == d.was.Staged.Git && !d.was.Staged.Unkept {
		d.Staged, d.StagedBy = d.was.Staged, d.was.StagedBy
		return err
	}
	d.wasStaged = load(d.was.Staged)
	l.loadStaged(ctx, d)
	return err
}

// loadBase reads what HEAD has of a file that is being worked on. It keeps a copy, for the first few of a look, since
// such a file soon changes again, and asking git then costs more than all the rest of its step.
func (l *look) loadBase(ctx context.Context, d *diff) (base content, isRead bool) {
	const mostFiles, mostBytes = 100, 256 << 10
	if d.was.BaseCopy != "" && d.was.Base.Git == d.Base.Git {
		if data, err := l.Copy(ctx, d.was.BaseCopy); err == nil { // or else git has it
			d.BaseCopy = d.was.BaseCopy
			return contentOf(d.Base, data), true
		}
	}
	if !d.Base.Exists() || d.isClean || len(l.diffs) >= mostFiles || d.Stamp.Size > mostBytes {
		return base, false
	}

	data, found := l.loader.fromGit(ctx, d.Part, d.Base.Git)
	if !found {
		return base, false
	}

	base = contentOf(d.Base, data)
	if len(data) <= mostBytes {
		d.BaseCopy, d.copies = base.Sum, append(d.copies, blob.Blob{Sum: base.Sum, Data: data})
	}
	return base, true
}

// loadStaged copies a version that only the index has, since git collects it once it is replaced there.
func (l *look) loadStaged(ctx context.Context, d *diff) {
	if !d.Staged.Exists() {
		return
	}
	data, found := l.loader.fromGit(ctx, d.Part, d.Staged.Git)
	if !found {
		d.staged = unread(d.Staged)
		return
	}
	d.staged = contentOf(d.Staged, data)
	d.Staged = d.staged.Version
	d.copies = append(d.copies, blob.Blob{Sum: d.Staged.Sum, Data: data})
}

func (l *look) queueCopies(ctx context.Context, d *diff) {
	const mostBytes, mostFiles = 8 << 20, 1000
	l.pending = append(l.pending, d)
	l.pendingBytes += d.Stamp.Size
	if l.pendingBytes > mostBytes || len(l.pending) == mostFiles {
		l.copyPending(ctx)
	}
}

// copyPending makes the waiting copies. If it cannot, the look goes on, and records the versions as not kept.
func (l *look) copyPending(ctx context.Context) {
	var (
		versions []blob.Blob
		replaced []string
	)
	for _, d := range l.pending {
		versions = append(versions, d.copies...)
		if d.isKnown && d.isChanged && d.was.Version.Exists() {
			replaced = append(replaced, d.was.Version.Sum)
		}
	}

	err := l.keep(ctx, versions, replaced)
	for _, d := range l.pending {
		for _, b := range d.copies {
			if err != nil && !l.cache.kept[b.Sum] {
				d.markUnkept(b.Sum)
				l.copyErr = fault.From(err)
			}
		}
		d.copies = nil
	}
	l.pending, l.pendingBytes = nil, 0
}

func (d *diff) markUnkept(sum string) {
	if d.Version.Sum == sum {
		d.Version.Unkept, d.after.Unkept = true, true
	}
	if d.Staged.Sum == sum {
		d.Staged.Unkept = true
	}
}
