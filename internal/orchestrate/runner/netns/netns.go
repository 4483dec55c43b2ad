// Package netns gives a program under bubblewrap a network of its own. It reaches other machines through slirp4netns,
// and of this machine's loopback only the ports that it is given.
//
// Bubblewrap makes the namespace, since some systems let no other program do that. Before the command, Belay runs in
// there for a moment: it hands the namespace and a listener for each port out through a socket, and waits for the
// word that the network is up.
package netns

import "os"

// Slirp is the program that carries the network's traffic.
const Slirp = "slirp4netns"

// insideArgument is what Belay is started with in the namespace. The ports follow it.
const insideArgument = "belay-network"

// IsInside reports whether this program was started to hand a namespace out.
func IsInside() bool { return len(os.Args) > 1 && os.Args[1] == insideArgument }

// Network is that of one command.
type Network struct {
	Bwrap   []string // bubblewrap and its options, which unshare the network
	Ports   []int    // of this machine's loopback, which are on its own too
	Self    string   // Belay's file, which the command can see
	Scratch string   // a folder that is deleted after the run
}
