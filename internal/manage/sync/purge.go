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

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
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

type purgeInput struct {
	ID   string `json:"id" is:"word" doc:"A record. Without text, every version of all its text is erased"`
	Text string `json:"text" doc:"The secret. It is erased from every record, or from the one that id names"`
}

// Check implements action.Checker.
func (in *purgeInput) Check(issues *fault.Issues) {
	switch in.Text = strings.TrimSpace(in.Text); {
	case len(*issues) > 0:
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
		p.Line("Erased %s of files that held it, which can no longer be restored.", text.Count(r.Copies, "kept version"))
	}
	for _, remote := range r.Published {
		p.Line("The log on %s holds none of them, in any commit.", remote)
	}
	p.Heading("Copies may remain in")
	for _, place := range r.MayRemain {
		p.Line("- %s", place)
	}
}

// purge syncs first, so that it finds the secret also where others have repeated it.
// A remote that is out of reach must not keep it from cleaning this store.
func purge(c *action.Call, in purgeInput) (out purged, err error) {
	remotes, known, err := published(c.Ctx, c.Workspace)
	if err != nil {
		return out, err
	}
	for _, r := range remotes {
		if c.DryRun {
			c.Warn("a dry run does not sync, so the real one may find more on %s", r.Name)
		} else {
			_, _ = syncWith(c.Ctx, c.Workspace, replica.Sync{Remote: r}, syncTime) // the second one reports a failure
		}
	}
	out = purged{Published: []string{}, MayRemain: remains(c.Workspace)}
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		secret := store.Secret{Text: in.Text}
		if in.ID != "" {
			r, err := tx.Get(in.ID, "")
			if err != nil {
				return err
			}
			secret.Record = r.ID
		}
		found, err := tx.Purge(secret)
		out.Erased, out.Records = found.Texts, append([]string{}, found.Records...)
		return err
	})
	if err != nil {
		return out, err
	}
	var failures fault.Issues
	if in.ID == "" {
		if out.Copies, err = purgeCopies(c.Ctx, c.Workspace, in.Text); err != nil {
			failures.Add("the timeline's copies", "%v", err)
		}
	}
	if out.Erased+out.Copies == 0 {
		c.Warn("nothing in the log or the copies holds that, or it was purged already")
	}
	if c.DryRun {
		return out, err
	}
	if err := cmp.Or(c.Store.Scrub(c.Ctx), purgeQueue(c.Workspace, in.Text)); err != nil {
		failures.Add("the store's files", "%v", err)
	}
	for _, r := range remotes {
		switch _, err := syncWith(c.Ctx, c.Workspace, replica.Sync{Remote: r}, syncTime); {
		case err == nil:
			out.Published = append(out.Published, r.Name)
		case errors.Is(err, replica.ErrNoLog):
		case slices.Contains(known, r) || !fault.Is(err, fault.Unreachable):
			failures.Add(r.Name, "%v. %s", err, fault.From(err).Hint)
		default:
			c.Warn("if %s has a log, it was not cleaned: %v", r.Name, err)
		}
	}
	if len(failures) > 0 {
		return out, fault.New(fault.Unreachable, "the secret is erased from the records here, but may still be in %s", failures).
			WithHint("Rotate it. Then run this again, or `belay sync`, to finish.")
	}
	return out, nil
}

// published lists the remotes that may have the log, and says which of them are known to.
func published(ctx context.Context, ws *workspace.Workspace) (remotes, known []replica.Remote, err error) {
	usual, _ := remoteOf(ctx, ws, "") // the clone may lack it
	names, namesErr := ws.Repo.Remotes(ctx)
	err = ws.View(ctx, func(tx *store.Tx) (err error) {
		known, err = replica.Known(tx, ws.Repo)
		return err
	})
	known = slices.DeleteFunc(known, func(r replica.Remote) bool { return !slices.Contains(names, r.Name) })
	for _, name := range names {
		if r := (replica.Remote{Repo: ws.Repo, Name: name, Ref: usual.Ref}); !slices.Contains(known, r) && r.WasFetched(ctx) {
			known = append(known, r)
		}
	}
	if remotes = slices.Clone(known); slices.Contains(names, usual.Name) && !slices.Contains(known, usual) {
		remotes = append(remotes, usual)
	}
	return remotes, known, cmp.Or(namesErr, err)
}

// purgeCopies erases the versions of files that hold a secret.
func purgeCopies(ctx context.Context, ws *workspace.Workspace, secret string) (int, error) {
	t := timeline.Of(ws.Repo, ws.Config)
	if err := history.MoveOldCopies(ctx, t); err != nil {
		return 0, err
	}
	// If the secret has just been edited out of a file, its lines keep their owners only while the old copy is there.
	if err := t.Look(ctx); err != nil && !fault.Is(err, fault.DiskFull) {
		return 0, err
	}
	return t.Purge(ctx, secret, ws.DryRun)
}

// purgeQueue erases text from the writes that were queued and then refused.
func purgeQueue(ws *workspace.Workspace, secret string) error {
	quoted, _ := schema.Marshal(secret) // text always encodes
	spelling := quoted[1 : len(quoted)-1]
	entries, _ := os.ReadDir(ws.Home.Queue()) // usually there is none
	for _, entry := range entries {
		name := filepath.Join(ws.Home.Queue(), entry.Name())
		if data, _ := os.ReadFile(name); secret != "" && bytes.Contains(data, spelling) {
			if err := fsx.Save(name, bytes.ReplaceAll(data, spelling, []byte(oplog.Erased))); err != nil {
				return err
			}
		}
	}
	return nil
}

func remains(ws *workspace.Workspace) []string {
	places := []string{
		"other clones, until they sync; purge again then, in case one had the secret from elsewhere",
		"forks, and the host's caches",
		"git objects that nothing reaches, here and in other clones, until `git gc --prune=now`",
		"backups and exports, linked projects, and the agents' transcripts",
		"your files, which the timeline copies again while they hold it, their commits and manifests, and refs/belay/kept",
		"previews, begun changes, guards' output, and workers' briefs and logs in .git/belay",
	}
	if ws.Store.Server != "" {
		places = append(places, "the server's write-ahead log, its replicas and its backups, and private records that wait in .git/belay")
	}
	return places
}
