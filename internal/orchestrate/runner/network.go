package runner

import (
	"context"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/orchestrate/runner/netns"
)

// modelVariables are those by which harnesses are told the way to their model.
var modelVariables = []string{
	"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "COPILOT_PROVIDER_BASE_URL",
	"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY",
}

// firstOpenPort is the lowest on which a sandbox may listen.
const firstOpenPort = 1024

// openPorts returns those of this machine's loopback that a command reaches: the listed ones, and those on which its
// variables have a model or a proxy.
func openPorts(listed []int, env []string) []int {
	ports := slices.Clone(listed)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(modelVariables, strings.ToUpper(name)) {
			continue
		}
		if port := loopbackPort(value); port >= firstOpenPort {
			ports = append(ports, port)
		}
	}

	slices.Sort(ports)
	return slices.Compact(ports)
}

// loopbackPort returns the port of an address on loopback, or else 0.
func loopbackPort(address string) int {
	if !strings.Contains(address, "://") { // as a proxy may be given
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return 0
	}
	if u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
		return 0
	}

	port, err := strconv.ParseUint(u.Port(), 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}

// networkLacks says what this machine is missing for a network of a command's own.
func networkLacks() []Lack {
	const purpose = ", for a network without your loopback"
	if !isOnPath(netns.Slirp) {
		return []Lack{programLack(netns.Slirp, "the package slirp4netns"+purpose)}
	}
	if !canOpen("/dev/net/tun", os.O_RDWR) {
		return []Lack{fatalLack("access to /dev/net/tun" + purpose)}
	}
	return nil
}

// bwrapLacks says what keeps bubblewrap from running with some options.
func bwrapLacks(ctx context.Context, bwrap []string) []Lack {
	if !isOnPath("bwrap") {
		return []Lack{programLack("bwrap", "the package bubblewrap")}
	}
	if err := runBriefly(ctx, append(bwrap, "true")...); err != nil {
		return []Lack{fatalLack("the right to make namespaces: " + err.Error())}
	}
	return nil
}
