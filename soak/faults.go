//go:build linux

package main

import (
	"errors"
	"time"
)

// note adds a fault to the history.
func (s *swarm) note(k kind) { s.told = append(s.told, event{Kind: k, Answer: landed}) }

// killSome kills a quarter of the agents, and starts them again.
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
	began := time.Now()
	if err := s.disk.shrink(s.random.Int64N(256 << 10)); err != nil {
		return err
	}

	err := s.await("a full disk's errors", anyDatabase, 5, func(e event) bool { return e.Code == "disk_full" })
	restoreErr := s.disk.restore()
	s.told = append(s.told, event{Kind: fullDisk, Answer: landed, Began: began, Ended: time.Now()})
	return errors.Join(err, restoreErr)
}

func (s *swarm) crashServer() error {
	s.server.Crash()
	s.note(crash)

	err := s.await("a lost server's errors", postgres, 10, func(e event) bool { return e.Code == "unreachable" })
	return errors.Join(err, s.server.Start())
}
