//go:build linux

// Soak lets a swarm of agent processes work on three clones while it kills
// them, fills their disk and crashes their server. It then checks what is left
// against what the agents were told. Run it with `make soak`.
//
// It knows Belay only by its binary, so it shares no fault with the code that it checks.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// options are the flags of a run.
type options struct {
	Bin      string
	Seed     uint64
	Agents   int
	Rounds   int
	Unlocked bool
}

func main() {
	var o options
	flag.StringVar(&o.Bin, "bin", "bin", "the folder that holds belay and belay-failpoints")
	flag.Uint64Var(&o.Seed, "seed", 1, "chooses each agent's actions, and who is killed")
	flag.IntVar(&o.Agents, "agents", 32, "processes that work at once")
	flag.IntVar(&o.Rounds, "rounds", 10, "how often each fault strikes")
	flag.BoolVar(&o.Unlocked, "unlocked", false, "take Belay's locks away, and fail unless the checker notices")
	flag.Parse()
	var err error
	switch role := os.Getenv(roleVariable); role {
	case "":
		err = isolate()
	case conductor:
		err = run(o)
	default:
		err = work(role)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

// This program starts itself again as the conductor, which starts it once for each agent.
const (
	roleVariable = "SOAK_ROLE"
	conductor    = "conductor"
)

// isolate gives the conductor mounts of its own, which vanish with it.
func isolate() error {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), roleVariable+"="+conductor), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if user, group := os.Geteuid(), os.Getegid(); user != 0 { // who stays itself, since PostgreSQL refuses root
		const capSysAdmin = 21
		cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.AmbientCaps = syscall.CLONE_NEWUSER, []uintptr{capSysAdmin}
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: user, HostID: user, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: group, HostID: group, Size: 1}}
	}
	return cmd.Run()
}

func run(o options) error {
	w, err := newWorld(o)
	defer w.remove()
	if err != nil {
		return err
	}
	told, swarmErr := w.swarm()
	left, lookErr := w.look()
	fmt.Print(told.summary())
	found := check(told, left)
	for _, rule := range slices.Sorted(maps.Keys(found)) {
		fmt.Printf("%s: %d, such as:\n", rule, len(found[rule]))
		for _, detail := range found[rule][:min(len(found[rule]), 3)] {
			fmt.Printf("  %.700s\n", detail)
		}
	}
	switch {
	case o.Unlocked && len(found[lostWrite])+len(found[strayWrite])+len(found[tornTree]) == 0:
		return errors.Join(swarmErr, lookErr, errors.New("the locks were gone, and the checker found no damage"))
	case o.Unlocked:
		fmt.Println("Without the locks the checker fails, as it should.")
		return nil
	case len(found) > 0:
		return errors.Join(swarmErr, lookErr, errors.New("a promise was broken"))
	case swarmErr != nil || lookErr != nil:
		return errors.Join(swarmErr, lookErr)
	}
	fmt.Printf("No write is lost, no tree is torn, no task had two holders, and %d clones agree on %d records.\n", len(left.Replicas), len(left.Replicas[0].Records))
	return nil
}
