//go:build linux

package main

import (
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

// timeout is how long the swarm may take to show what is awaited. It ends a run that hangs.
const timeout = 3 * time.Minute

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

// swarm runs the rounds, and returns what the agents were told.
func (w *world) swarm() (history, error) {
	stop, stopping, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	heard, reports, err := os.Pipe()
	if err != nil {
		return nil, err
	}

	s := &swarm{
		world:   w,
		random:  rand.New(rand.NewPCG(w.Seed, 0)),
		agents:  make([]*exec.Cmd, w.Agents),
		stop:    stop,
		reports: reports,
		events:  make(chan event),
	}
	go s.listen(heard)
	runErr := s.runRounds()

	// The agents are stopped however the rounds went.
	stopErr := stopping.Close()
	finishErr := s.finish()
	return s.told, errors.Join(runErr, stopErr, finishErr)
}

// runRounds starts the agents, and has each fault strike once in each round. Each step waits for its effect and not
// for the clock, so a slow machine meets every fault too.
func (s *swarm) runRounds() error {
	for i := range s.agents {
		if err := s.start(i); err != nil {
			return err
		}
	}

	for range s.Rounds {
		for _, strike := range []func() error{s.killSome, s.fillDisk, s.crashServer} {
			if err := s.awaitWork(); err != nil {
				return err
			}
			if s.Unlocked { // so that only the locks' absence can do harm
				continue
			}
			if err := strike(); err != nil {
				return err
			}
		}
	}

	if err := s.awaitWork(); err != nil {
		return err
	}
	if s.Unlocked {
		return nil
	}
	return s.await("destructive commands", anyDatabase, 2, func(e event) bool {
		return e.Kind == wreck && e.Answer == landed
	})
}

// listen passes the agents' reports on, until their pipe ends.
func (s *swarm) listen(from io.Reader) {
	defer close(s.events)

	reports := json.NewDecoder(from)
	for {
		var e event
		if err := reports.Decode(&e); err != nil {
			return
		}
		s.events <- e
	}
}

// start gives an agent a new process. The agents are spread evenly over the clones and the surfaces.
func (s *swarm) start(i int) error {
	s.lives++
	role, err := json.Marshal(agent{
		options: s.options,
		Name:    fmt.Sprintf("agent-%02d", i),
		Surface: surfaces[i/len(s.clones)%len(surfaces)],
		Life:    s.lives,
		Clone:   s.clones[i%len(s.clones)],
		Hot:     s.hot,
		Fragile: s.fragile,
	})
	if err != nil {
		return err
	}

	cmd := exec.Command("/proc/self/exe")
	cmd.Env = []string{roleVariable + "=" + string(role), "PATH=" + os.Getenv("PATH")}
	cmd.Stdin = s.stop
	cmd.Stdout = s.reports
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.agents[i] = cmd
	return nil
}

// kill ends an agent and all that it started, with no time to clean up.
func (s *swarm) kill(i int) { _ = syscall.Kill(-s.agents[i].Process.Pid, syscall.SIGKILL) } // it may have ended

// finish takes the agents' last reports, until all have ended.
func (s *swarm) finish() error {
	ended := make(chan error)
	go func() {
		err := s.waitForAgents()
		_ = s.reports.Close() // a pipe's end always closes
		ended <- err
	}()

	for e := range s.events {
		s.told = append(s.told, e)
	}
	return <-ended
}

// waitForAgents kills any that takes too long to end.
func (s *swarm) waitForAgents() error {
	var errs []error
	for i, cmd := range s.agents {
		if cmd == nil { // it never started
			continue
		}
		late := time.AfterFunc(timeout, func() { s.kill(i) })
		errs = append(errs, cmd.Wait())
		late.Stop()
	}
	return errors.Join(errs...)
}

// await listens until each clone of the database has reported n events that match.
func (s *swarm) await(what, database string, n int, matches func(event) bool) error {
	due := map[string]int{}
	for _, c := range s.clones {
		if database == anyDatabase || c.Database == database {
			due[c.Name] = n
		}
	}

	late := time.After(timeout)
	for len(due) > 0 {
		select {
		case <-late:
			return fmt.Errorf("after %s, these clones still owed %s: %v", timeout, what, due)
		case e := <-s.events:
			s.told = append(s.told, e)
			if !matches(e) {
				continue
			}
			due[e.Clone]--
			if due[e.Clone] <= 0 {
				delete(due, e.Clone)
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
	return s.await("edits", anyDatabase, edits, func(e event) bool {
		return e.Kind == edit && (e.Answer == landed || s.Unlocked && e.Answer != "")
	})
}
