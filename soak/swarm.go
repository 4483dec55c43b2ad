//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// patience is how long the swarm may take to show what is awaited. It ends a run that hangs.
const patience = 3 * time.Minute

// swarm is the running agents. They all report into one pipe, so its order is that of the events.
type swarm struct {
	*world
	random  *rand.Rand
	agents  []*exec.Cmd
	lives   int      // processes started so far
	stop    *os.File // the agents' stdin, which ends when they should
	reports *os.File
	events  chan event
	told    history
}

// swarm runs the rounds, and returns what the agents were told. Each step
// waits for its effect and not for the clock, so a slow machine meets every fault too.
func (w *world) swarm() (history, error) {
	stop, stopping, err := os.Pipe()
	heard, reports, pipeErr := os.Pipe()
	if err := cmp.Or(err, pipeErr); err != nil {
		return nil, err
	}
	s := &swarm{world: w, random: rand.New(rand.NewPCG(w.Seed, 0)), agents: make([]*exec.Cmd, w.Agents), stop: stop, reports: reports, events: make(chan event)}
	go s.listen(heard)
	for i := 0; i < w.Agents && err == nil; i++ {
		err = s.start(i)
	}
	faults := []func() error{s.killSome, s.fillDisk, s.crashServer}
	for i := 0; i < w.Rounds*len(faults) && err == nil; i++ {
		if err = s.awaitWork(); err == nil && !w.Unlocked { // so that only the locks' absence can do harm
			err = faults[i%len(faults)]()
		}
	}
	if err == nil {
		err = s.awaitWork()
	}
	if err == nil && !w.Unlocked {
		err = s.await("destructive commands", "", 2, func(e event) bool { return e.Kind == wreck && e.Answer == landed })
	}
	err = errors.Join(err, stopping.Close(), s.finish())
	return s.told, err
}

func (s *swarm) listen(from io.Reader) {
	defer close(s.events)
	for lines := json.NewDecoder(from); ; {
		var e event
		if lines.Decode(&e) != nil {
			return
		}
		s.events <- e
	}
}

func (s *swarm) start(i int) error {
	s.lives++
	c := s.clones[i%len(s.clones)]
	role, err := json.Marshal(agent{
		options: s.options, Name: fmt.Sprintf("agent-%02d", i), Life: s.lives, Clone: c, Hot: s.hot, Fragile: s.fragile,
		Surface: surfaces[i/len(s.clones)%len(surfaces)],
	})
	cmd := exec.Command("/proc/self/exe")
	cmd.Env = []string{roleVariable + "=" + string(role), "PATH=" + os.Getenv("PATH")}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.stop, s.reports, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err = cmp.Or(err, cmd.Start()); err == nil {
		s.agents[i] = cmd
	}
	return err
}

// kill ends an agent and all that it started, with no time to clean up.
func (s *swarm) kill(i int) { _ = syscall.Kill(-s.agents[i].Process.Pid, syscall.SIGKILL) } // it may have ended

// finish hears the agents out.
func (s *swarm) finish() error {
	ended := make(chan error)
	go func() {
		var err error
		for i, cmd := range s.agents {
			if cmd != nil {
				late := time.AfterFunc(patience, func() { s.kill(i) })
				err = errors.Join(err, cmd.Wait())
				late.Stop()
			}
		}
		_ = s.reports.Close() // a pipe's end always closes
		ended <- err
	}()
	for e := range s.events {
		s.told = append(s.told, e)
	}
	return <-ended
}

// await listens until each clone of the database, or of any, has reported n events that match.
func (s *swarm) await(what, database string, n int, matches func(event) bool) error {
	due := map[string]int{}
	for _, c := range s.clones {
		if database == "" || c.Database == database {
			due[c.Name] = n
		}
	}
	for late := time.After(patience); len(due) > 0; {
		select {
		case <-late:
			return fmt.Errorf("after %s, these clones still owed %s: %v", patience, what, due)
		case e := <-s.events:
			if s.told = append(s.told, e); matches(e) {
				if due[e.Clone]--; due[e.Clone] <= 0 {
					delete(due, e.Clone)
				}
			}
		}
	}
	return nil
}

// awaitWork also shows that every clone has got over the last fault by itself.
// Without the locks, writers undo each other's journals and few edits land, so any answer counts.
func (s *swarm) awaitWork() error {
	edits := 10
	if s.Unlocked { // damage takes a race, so it needs more tries
		edits = 20
	}
	return s.await("edits", "", edits, func(e event) bool {
		return e.Kind == edit && (e.Answer == landed || s.Unlocked && e.Answer != "")
	})
}

func (s *swarm) note(k kind) { s.told = append(s.told, event{Kind: k, Answer: landed}) }

func (s *swarm) killSome() error {
	for _, i := range s.random.Perm(len(s.agents))[:len(s.agents)/4] {
		s.kill(i)
		_ = s.agents[i].Wait() // it says "killed"
		s.note(kill)
		if err := s.start(i); err != nil {
			return err
		}
	}
	return nil
}

// fillDisk leaves a little room, so that it runs out in the middle of someone's write.
func (s *swarm) fillDisk() error {
	if err := s.disk.shrink(s.random.Int64N(256 << 10)); err != nil {
		return err
	}
	s.note(fullDisk)
	return errors.Join(s.await("a full disk's errors", "", 5, func(e event) bool { return e.Code == "disk_full" }), s.disk.restore())
}

func (s *swarm) crashServer() error {
	s.server.Crash()
	s.note(crash)
	return errors.Join(s.await("a lost server's errors", "postgres", 10, func(e event) bool { return e.Code == "unreachable" }), s.server.Start())
}
