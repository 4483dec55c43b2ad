package timeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/text"
)

// notice is word that waits for an agent's next call.
type notice struct {
	Step    Seq    `cbor:"1,keyasint"`
	Subject string `cbor:"2,keyasint"` // tells it from the agent's other notices of that step
	Text    string `cbor:"3,keyasint"`

	// What is put right before the agent hears of it is not told.
	IsLoss bool   `cbor:"4,keyasint,omitempty"`
	Stash  string `cbor:"5,keyasint,omitempty"`
}

// presence is when an agent last made a step, or left.
type presence struct {
	Agent Agent     `cbor:"1,keyasint"`
	At    time.Time `cbor:"2,keyasint"`
	Left  bool      `cbor:"3,keyasint,omitempty"`
}

func (r *Recorder) leave(agent Agent, n notice) {
	r.batch.Add(func(tx *kv.Tx) error { return post(tx, agent, n) })
}

// post leaves word for an agent or, if that is a subagent which has ended, for the nearest above it that has not.
func post(tx *kv.Tx, agent Agent, n notice) error {
	to := agent.ID
	for _, id := range slices.Backward(agent.Ancestors) {
		p, _, err := agents.Get(tx, to)
		if err != nil {
			return err
		}
		if !p.Left {
			break
		}
		to = id
	}
	return notices.Put(tx, kv.Key(to, n.Step.key(), n.Subject), n)
}

// changedLines is an agent's lines that someone changed who is not to blame for it.
type changedLines struct {
	owner  Agent
	step   *Step
	latest map[string]Seq // by path: the last step that wrote one of them
	sums   map[string]string
}

// tellOfChange notes that a person, or someone who takes work back, has changed an agent's lines.
func (l *look) tellOfChange(d *diff, owner Author) {
	agent, isKnown := owner.One()
	if !isKnown || agent.Person || owner.builds() && !owner.Named {
		return
	}
	i := slices.IndexFunc(l.changed, func(c changedLines) bool { return c.owner.ID == agent.ID && c.step == d.step })
	if i < 0 {
		i = len(l.changed)
		l.changed = append(l.changed, changedLines{agent, d.step, map[string]Seq{}, map[string]string{}})
	}
	l.changed[i].sums[d.Path] = d.after.Sum
	for _, m := range d.before.marks {
		if m.author != nil && m.author.Concerns(agent) {
			l.changed[i].latest[d.Path] = max(l.changed[i].latest[d.Path], m.step)
		}
	}
}

// postChange tells an agent once, however often the file is saved, and not at all if it has read the result.
func (t Timeline) postChange(tx *kv.Tx, c changedLines) error {
	var paths []string
	for path, sum := range c.sums {
		seen, _, err := sights.Get(tx, t.key(c.owner.ID, path))
		if err != nil {
			return err
		}
		subject := kv.Key(c.owner.ID, "changed "+c.latest[path].key()+" "+path)
		if seen.Sum == sum && sum != "" || told.Has(tx, subject) {
			continue
		}
		if err := told.Put(tx, subject, time.Now()); err != nil {
			return err
		}
		paths = append(paths, text.Clip(path, 200))
	}

	if len(paths) == 0 {
		return nil
	}
	slices.Sort(paths)
	who := "someone outside the hooks, probably a person, changed or removed"
	if !c.step.Author.IsOutside() {
		who = c.step.Author.Name() + " took back"
	}

	const format = "%s lines of yours in %s. Read that again before you go on; `belay timeline show %s` has the diff"
	said := fmt.Sprintf(format, who, text.Some(paths, 5), c.step.Seq.ID())
	return post(tx, c.owner, notice{Step: c.step.Seq, Subject: "changed", Text: said})
}

// News is what waits to be done at an agent's call.
type News struct {
	HasNotices bool
	Unchecked  int // how many of the worktree's steps nobody has held against the leases
}

// News looks, at little cost, for what waits.
func (t Timeline) News(ctx context.Context, agent Agent) (News, error) {
	return read(ctx, t, func(tx *kv.Tx) (News, error) {
		return News{len(notices.Keys(tx, kv.Key(agent.ID))) > 0, len(unchecked.Keys(tx, t.key()))}, nil
	})
}

// TakeNotices returns the word that was left for an agent, as much as fits in so many bytes, and forgets it.
// If it cannot forget, as on a full disk, it still returns it.
func (t Timeline) TakeNotices(ctx context.Context, agent Agent, room int) (said []string, err error) {
	err = t.db.Update(ctx, func(tx *kv.Tx) (err error) {
		var keys []string
		said, keys, err = readNotices(tx, agent, room)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if err := notices.Delete(tx, key); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		return said, nil
	}

	err = t.db.View(ctx, func(tx *kv.Tx) (err error) {
		said, _, err = readNotices(tx, agent, room)
		return err
	})
	return said, err
}

// readNotices returns the texts that still hold, and the keys of all the notices that it has read.
func readNotices(tx *kv.Tx, agent Agent, room int) (said, keys []string, err error) {
	open, err := stepsWithLosses(tx)
	if err != nil {
		return nil, nil, err
	}

	err = notices.Each(tx, kv.Key(agent.ID), func(key string, n notice) error {
		room -= len(n.Text)
		if room < 0 && len(said) > 0 {
			return kv.Stop
		}

		keys = append(keys, key)
		isPutRight := n.IsLoss && !open[n.Step] || n.Stash != "" && !stashes.Has(tx, n.Stash)
		if !isPutRight && !slices.Contains(said, n.Text) {
			said = append(said, n.Text)
		}
		return nil
	})
	return said, keys, err
}

// Untold returns those of some subjects of which an agent has not been told since a time.
func (t Timeline) Untold(ctx context.Context, agent Agent, since time.Time, subjects ...string) ([]string, error) {
	if len(subjects) == 0 {
		return nil, nil
	}
	return read(ctx, t, func(tx *kv.Tx) (untold []string, err error) {
		for _, subject := range subjects {
			at, isTold, err := told.Get(tx, kv.Key(agent.ID, subject))
			if err != nil {
				return nil, err
			}
			if !isTold || at.Before(since) {
				untold = append(untold, subject)
			}
		}
		return untold, nil
	})
}

// Tell is the Timeline's, as a part of what the Recorder commits.
func (r *Recorder) Tell(agent Agent, subject string) {
	told.Set(&r.batch, kv.Key(agent.ID, subject), time.Now())
}

// Tell notes that an agent has been told of some subjects.
func (t Timeline) Tell(ctx context.Context, agent Agent, subjects ...string) error {
	var batch kv.Batch
	for _, subject := range subjects {
		told.Set(&batch, kv.Key(agent.ID, subject), time.Now())
	}
	return t.db.Commit(ctx, &batch)
}

// Untell forgets that an agent was told of the subjects that start with some text.
func (t Timeline) Untell(ctx context.Context, agent Agent, start string) error {
	return t.db.Update(ctx, func(tx *kv.Tx) error {
		return told.DeleteFunc(tx, kv.Key(agent.ID)+start, func(string, time.Time) bool { return true })
	})
}

// EndSession notes that an agent's session is over. What waited for a subagent goes to the agent above it.
func (t Timeline) EndSession(ctx context.Context, agent Agent) error {
	return t.db.Update(ctx, func(tx *kv.Tx) error {
		if err := agents.Put(tx, agent.ID, presence{Agent: agent, At: time.Now(), Left: true}); err != nil {
			return err
		}
		waiting, err := notices.All(tx, kv.Key(agent.ID))
		if err != nil {
			return err
		}
		for _, n := range waiting {
			if err := post(tx, agent, n); err != nil {
				return err
			}
		}
		return nil
	})
}

// LastActive returns when each agent whose session is not over last made a step, by id.
func (t Timeline) LastActive(ctx context.Context) (map[string]time.Time, error) {
	active := map[string]time.Time{}
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		return agents.Each(tx, "", func(id string, p presence) error {
			if !p.Left && !p.Agent.Person {
				active[id] = p.At
			}
			return nil
		})
	})
	return active, err
}
