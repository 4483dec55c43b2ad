// Belay lets many coding agents share one repository and lose nothing.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/belay-dev/belay/internal/orchestrate/runner/netns"
	"github.com/belay-dev/belay/internal/orchestrate/runner/vm"
	"github.com/belay-dev/belay/internal/surface/cli"
)

func main() {
	if vm.IsGuest() {
		fmt.Fprintln(os.Stderr, vm.Guest())
		os.Exit(1)
	}
	if netns.IsInside() {
		if err := netns.Inside(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}

	belay := cli.CLI{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}
	os.Exit(belay.Run(context.Background(), os.Args[1:]))
}
