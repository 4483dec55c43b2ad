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
	"os"
	"os/exec"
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
	role := os.Getenv(roleVariable)
	switch role {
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
	attributes := &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}

	// Any other user than root needs a user namespace for that. It stays itself there, since PostgreSQL refuses root.
	user := os.Geteuid()
	group := os.Getegid()
	if user != 0 {
		const capSysAdmin = 21
		attributes.Cloneflags = syscall.CLONE_NEWUSER
		attributes.AmbientCaps = []uintptr{capSysAdmin}
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: user, HostID: user, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: group, HostID: group, Size: 1}}
	}

	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), roleVariable+"="+conductor)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = attributes
	return cmd.Run()
}

// run is the conductor's part: it sets the clones up, lets the swarm work, and checks what is left.
func run(o options) error {
	w := &world{options: o}
	defer w.remove()
	if err := w.setUp(); err != nil {
		return err
	}

	// Even a run that went wrong is checked, since what it left shows why.
	told, swarmErr := w.swarm()
	left, lookErr := w.look()
	runErr := errors.Join(swarmErr, lookErr)

	fmt.Print(told.summary())
	found := check(told, left)
	found.print()

	switch {
	case o.Unlocked && !found.hasDamage():
		return errors.Join(runErr, errors.New("the locks were gone, and the checker found no damage"))
	case o.Unlocked:
		fmt.Println("Without the locks the checker fails, as it should.")
		return nil
	case len(found) > 0:
		return errors.Join(runErr, errors.New("a promise was broken"))
	case runErr != nil:
		return runErr
	}

	fmt.Printf("No write is lost, no tree is torn, no task had two holders, and %d clones agree on %d records.\n",
		len(left.Replicas), len(left.Replicas[0].Records))
	return nil
}
