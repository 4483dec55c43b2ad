//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
)

// reply has the fields that are read, of all actions' replies.
type reply struct {
	OK    bool
	Error failure
	Data  struct {
		ID, Content, SHA256 string
		StateDigest         string `json:"state_digest"`
		Items               []struct{ ID string }
		Checks              []struct {
			Name, Detail string
			OK           bool
		}
	}
}

type failure struct{ Code, Message string }

func (f failure) Error() string { return f.Code + ": " + f.Message }

// These codes stand for a reply that never came, or for a hook's answer.
const (
	killed    = "killed"
	garbled   = "garbled"
	unchecked = "unchecked"
	denied    = "denied"
)

func failed(code string, said any) reply { return reply{Error: failure{code, fmt.Sprint(said)}} }

// answer takes Belay at its word: an error means that nothing was written, unless it says otherwise.
func (r reply) answer() answer {
	switch {
	case r.OK:
		return landed
	case r.Error.Code == killed, r.Error.Code == "outcome_unknown":
		return unknown
	default:
		return refused
	}
}

func decode(data []byte) (r reply) {
	if err := json.Unmarshal(data, &r); err != nil {
		return failed(garbled, fmt.Sprintf("%v: %s", err, data))
	}
	return r
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // plain structs always encode
	return data
}

// replyOf runs a command of Belay's.
func replyOf(cmd *exec.Cmd) reply {
	out, err := cmd.CombinedOutput()
	if wasKilled(cmd) {
		return failed(killed, err)
	}
	return decode(out)
}

func wasKilled(cmd *exec.Cmd) bool { return cmd.ProcessState != nil && !cmd.ProcessState.Exited() }
