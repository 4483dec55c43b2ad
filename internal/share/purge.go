package share

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/replica"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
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
	remotes, err := published(c)
	if err != nil {
		return out, err
	}
	for _, r := range remotes {
		if !c.DryRun {
			_, _ = syncWith(c, replica.Sync{Remote: r}, syncTime) // the second one reports a failure
		}
	}
	out = purged{Published: []string{}, MayRemain: remains(c)}
	err = c.Update(func(tx *store.Tx) error {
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
	if err == nil && out.Erased == 0 {
		c.Warn("nothing in the log holds that, or it was purged already")
	}
	if err != nil || c.DryRun {
		return out, err
	}
	var failures fault.Issues
	if err := c.Store.Scrub(c.Ctx); err != nil {
		failures.Add("the store's files", "%v", err)
	}
	for _, r := range remotes {
		if _, err := syncWith(c, replica.Sync{Remote: r}, syncTime); err == nil {
			out.Published = append(out.Published, r.Name)
		} else if !errors.Is(err, replica.ErrNoLog) {
			failures.Add(r.Name, "%v", err)
		}
	}
	if len(failures) > 0 {
		return out, fault.New(fault.Unreachable, "the secret is erased from the records here, but may still be in %s", failures).
			WithHint("Rotate it. Then run this again, or `belay sync`, to finish.")
	}
	return out, nil
}

// published lists the remotes that may have the log: those that this store has synced with, and the usual one.
func published(c *action.Call) (remotes []replica.Remote, err error) {
	names, namesErr := c.Repo.Remotes(c.Ctx)
	err = c.View(func(tx *store.Tx) (err error) {
		remotes, err = replica.Known(tx, c.Repo)
		return err
	})
	usual, unknown := remoteOf(c, "")
	if unknown == nil && len(remotes) > 0 && !slices.Contains(remotes, usual) { // a store that never synced stays off the network
		remotes = append(remotes, usual)
	}
	return slices.DeleteFunc(remotes, func(r replica.Remote) bool { return !slices.Contains(names, r.Name) }), cmp.Or(namesErr, err)
}

func remains(c *action.Call) []string {
	places := []string{
		"other clones, until they sync",
		"forks, and the host's caches",
		"git objects that nothing reaches, here and in other clones, until `git gc --prune=now`",
		"backups and exports, linked projects, and the agents' transcripts",
		"your files, their commits and manifests, and the gate's copies of them in .git/belay",
	}
	if c.Store.Server != "" {
		places = append(places, "the server's write-ahead log, its replicas and its backups, and private records that wait in .git/belay")
	}
	return places
}
