package sync

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const purgeSyncTime = 10 * time.Minute

type purgeInput struct {
	ID   string `json:"id" is:"word" doc:"A record. Without text, every version of all its text is erased"`
	Text string `json:"text" doc:"The secret. It is erased from every record, or from the one that id names"`
}

// Check implements action.Checker.
func (in *purgeInput) Check(issues *fault.Issues) {
	in.Text = strings.TrimSpace(in.Text)
	if len(*issues) > 0 { // a field that was refused is empty, but not missing
		return
	}

	switch {
	case in.Text == "" && in.ID == "":
		issues.Add("text", "is required, unless id names a record")
	case in.Text != "" && len(in.Text) < store.ShortestSecret:
		issues.Add("text", "must have at least %d bytes, or everyday words would go with it", store.ShortestSecret)
	}
}

type purged struct {
	Erased    int      `json:"erased"`
	Copies    int      `json:"copies"` // versions of files
	Records   []string `json:"records"`
	Published []string `json:"published"`
	MayRemain []string `json:"may_remain"`
}

func (r purged) Print(p *term.Page) {
	var ids []string
	for _, id := range r.Records {
		ids = append(ids, record.Short(id))
	}

	p.Line("Rotate the secret, if you have not: erasing it does not make it safe again.")
	p.Line("Erased %s, in %s.", text.Count(r.Erased, "text"), cmp.Or(text.Some(ids, 20), "no record"))
	if r.Copies > 0 {
		p.Line("Erased %s of files that held it, which can no longer be restored.",
			text.Count(r.Copies, "kept version"))
	}
	for _, remote := range r.Published {
		p.Line("The log on %s holds none of them, in any commit.", remote)
	}

	p.Heading("Copies may remain in")
	for _, place := range r.MayRemain {
		p.Line("- %s", place)
	}
}

// purge syncs first, so that it also finds the secret where others have repeated it. Once the records are clean, every
// other place is tried, whichever of them fails.
func purge(c *action.Call, in purgeInput) (purged, error) {
	remotes, err := remotesWithLog(c.Ctx, c.Workspace)
	if err != nil {
		return purged{}, err
	}
	syncBeforePurge(c.Ctx, c.Workspace, remotes)

	var erased store.Purged
	err = c.Update(c.Ctx, func(tx *store.Tx) (err error) {
		erased, err = purgeRecords(tx, in)
		return err
	})
	if err != nil {
		return purged{}, err
	}
	out := purged{
		Erased:    erased.Texts,
		Records:   append([]string{}, erased.Records...),
		Published: []string{},
		MayRemain: placesOutOfReach(backendOf(c.Store)),
	}

	var copiesErr error
	if in.ID == "" {
		out.Copies, copiesErr = purgeCopies(c.Ctx, timeline.Of(c.Repo, c.Config), in.Text, c.DryRun)
	}
	if out.Erased+out.Copies == 0 {
		c.Warn("nothing in the log or the copies holds that, or it was purged already")
	}
	if c.DryRun {
		return out, copiesErr
	}

	var failures fault.Issues
	if copiesErr != nil {
		failures.Add("the timeline's copies", "%v", copiesErr)
	}
	if err := errors.Join(c.Store.Scrub(c.Ctx), purgeQueue(c.Home.Queue(), in.Text)); err != nil { // both must be tried
		failures.Add("the store's files", "%v", err)
	}
	if err := guard.RemoveCopies(c.Ctx, c.Repo); err != nil { // a build cache may hold it in any form
		failures.Add("the guards' copies of the tree", "%v", err)
	}
	out.Published = purgeRemotes(c.Ctx, c.Workspace, remotes, &failures)

	if len(failures) > 0 {
		const unfinished = "the secret is erased from the records here, but may still be in %s"
		return out, fault.New(fault.Unreachable, unfinished, failures).
			WithHint("Rotate it. Then run this again, or `belay sync`, to finish.")
	}
	return out, nil
}

// logRemote is a remote that may have the log.
type logRemote struct {
	replica.Remote
	isCertain bool // this clone has seen the log there
}

// remotesWithLog returns the clone's remotes on which it has seen the log, and the configured one.
func remotesWithLog(ctx context.Context, ws *workspace.Workspace) ([]logRemote, error) {
	names, err := ws.Repo.Remotes(ctx)
	if err != nil {
		return nil, err
	}
	var synced []replica.Remote
	err = ws.View(ctx, func(tx *store.Tx) (err error) {
		synced, err = replica.Known(tx, ws.Repo)
		return err
	})
	if err != nil {
		return nil, err
	}

	var remotes []logRemote
	for _, remote := range synced {
		if slices.Contains(names, remote.Name) {
			remotes = append(remotes, logRemote{Remote: remote, isCertain: true})
		}
	}

	var uncertain []logRemote
	for _, name := range names {
		remote := replica.Remote{Repo: ws.Repo, Name: name, Ref: logRef(ws)}
		if slices.Contains(synced, remote) {
			continue
		}
		if remote.WasFetched(ctx) {
			remotes = append(remotes, logRemote{Remote: remote, isCertain: true})
		} else if name == ws.Config.Sync.Remote {
			uncertain = append(uncertain, logRemote{Remote: remote})
		}
	}
	return append(remotes, uncertain...), nil
}

// syncBeforePurge ignores failures: a remote that is out of reach must not keep this store from being cleaned, and the
// sync after the purge reports it.
func syncBeforePurge(ctx context.Context, ws *workspace.Workspace, remotes []logRemote) {
	for _, remote := range remotes {
		if ws.DryRun {
			ws.Warn("a dry run does not sync, so the real one may find more on %s", remote.Name)
			continue
		}
		_, _ = syncWith(ctx, ws, replica.Sync{Remote: remote.Remote}, purgeSyncTime)
	}
}

func purgeRecords(tx *store.Tx, in purgeInput) (store.Purged, error) {
	if in.ID == "" {
		return tx.Purge(store.Secret{Text: in.Text})
	}

	r, err := tx.Get(in.ID, "")
	if err != nil {
		return store.Purged{}, err
	}
	return tx.Purge(store.Secret{Text: in.Text, Record: r.ID})
}

// purgeRemotes syncs the purge to each remote, and returns the names of those that are clean.
func purgeRemotes(ctx context.Context, ws *workspace.Workspace, remotes []logRemote, failures *fault.Issues) []string {
	cleaned := []string{}
	for _, remote := range remotes {
		_, err := syncWith(ctx, ws, replica.Sync{Remote: remote.Remote}, purgeSyncTime)
		switch {
		case err == nil:
			cleaned = append(cleaned, remote.Name)
		case errors.Is(err, replica.ErrNoLog):
			// There is nothing to clean.
		case !remote.isCertain && fault.Is(err, fault.Unreachable):
			ws.Warn("if %s has a log, it was not cleaned: %v", remote.Name, err)
		default:
			failures.Add(remote.Name, "%v. %s", err, fault.From(err).Hint)
		}
	}
	return cleaned
}

// purgeCopies erases the versions of files that hold a secret, and returns their number.
func purgeCopies(ctx context.Context, t timeline.Timeline, secret string, dryRun bool) (int, error) {
	if err := history.MoveOldCopies(ctx, t); err != nil {
		return 0, err
	}

	// If the secret has just been edited out of a file, its lines keep their owners only while the old copy is there.
	if err := t.Look(ctx); err != nil && !fault.Is(err, fault.DiskFull) {
		return 0, err
	}
	return t.Purge(ctx, secret, dryRun)
}

// purgeQueue erases a secret from the writes that were queued for a server, and then refused.
func purgeQueue(queue, secret string) error {
	if secret == "" {
		return nil
	}
	quoted, err := schema.Marshal(secret)
	if err != nil {
		return err
	}
	asInJSON := quoted[1 : len(quoted)-1] // without its quotes

	entries, _ := os.ReadDir(queue) // usually there is none
	for _, entry := range entries {
		name := filepath.Join(queue, entry.Name())
		data, _ := os.ReadFile(name) // it may have been sent since
		if !bytes.Contains(data, asInJSON) {
			continue
		}
		if err := fsx.Save(name, bytes.ReplaceAll(data, asInJSON, []byte(oplog.Erased))); err != nil {
			return err
		}
	}
	return nil
}

// placesOutOfReach lists where copies of a secret may remain after a purge.
func placesOutOfReach(database backend) []string {
	places := []string{
		"other clones, until they sync; purge again then, in case one had the secret from elsewhere",
		"forks, and the host's caches",
		"git objects that nothing reaches, here and in other clones, until `git gc --prune=now`",
		"backups and exports, linked projects, and the agents' transcripts",
		"your files, which the timeline copies again while they hold it, " +
			"their commits and manifests, and refs/belay/kept",
		"previews, begun changes, guards' output, and workers' briefs and logs in .git/belay",
	}
	if database == postgres {
		places = append(places,
			"the server's write-ahead log, its replicas and its backups, and private records that wait in .git/belay")
	}
	return places
}
