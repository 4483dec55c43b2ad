package webhook

import (
	"fmt"
	"net/url"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// listing is a webhook as it may be shown.
type listing struct {
	Name     string    `json:"name"`
	To       string    `json:"to"` // of an address, only the scheme and the host, since the rest may be a secret too
	Format   format    `json:"format"`
	Behind   int64     `json:"ops_behind"`
	Failures int       `json:"failures"`
	Fault    string    `json:"fault,omitempty"`
	RetryAt  time.Time `json:"retry_at,omitzero"`
	IsGone   bool      `json:"gone,omitempty"`   // the receiver wants no more
	Secret   string    `json:"secret,omitempty"` // only when Belay has just made one
}

func (l listing) Print(p *term.Page) {
	line := fmt.Sprintf("%s; %s behind", l.To, text.Count(int(l.Behind), "op"))
	if l.Fault != "" {
		line += "; " + l.Fault
	}
	p.Row(l.Name, string(l.Format), line)

	if l.Secret != "" {
		p.Line("%s", l.Secret)
		p.Aside("The receiver checks signatures with this secret. It is not shown again.")
	}
}

func (w webhook) listing(tx *store.Tx) (listing, error) {
	delivered, err := tx.SeqOf(w.After)
	if err != nil {
		return listing{}, err
	}
	last, err := tx.Seq()
	if err != nil {
		return listing{}, err
	}

	return listing{
		Name:     w.Name,
		To:       w.shownReceiver(),
		Format:   w.Format,
		Behind:   last - delivered,
		Failures: w.Failures,
		Fault:    w.Fault,
		RetryAt:  w.RetryAt,
		IsGone:   w.IsGone,
	}, nil
}

func (w webhook) shownReceiver() string {
	u, err := url.Parse(w.To)
	if err != nil || w.Format == formatProject {
		return w.To
	}
	return u.Scheme + "://" + u.Host
}

func list(c *action.Call, tx *store.Tx, page action.Paging) (action.List[listing], error) {
	return listAll(c.Repo, tx, page)
}

// listAll shows a webhook whose file cannot be read with that fault, so that it hides no other.
func listAll(repo git.Repo, tx *store.Tx, page action.Paging) (action.List[listing], error) {
	var all []listing
	for _, name := range names(repo) {
		w, err := read(repo, name)
		if err != nil {
			all = append(all, listing{Name: name, Fault: err.Error()})
			continue
		}

		l, err := w.listing(tx)
		if err != nil {
			return action.List[listing]{}, err
		}
		all = append(all, l)
	}
	return action.PageOf(all, page), nil
}
