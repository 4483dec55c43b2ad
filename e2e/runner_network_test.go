package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// aMachineWithServers runs its arguments in namespaces that stand for a user's machine, and lead nowhere else. That has
// a name server and three web servers on loopback, and one on an address that stands for the internet.
const aMachineWithServers = `ip link set lo up
ip address add 192.0.2.1/32 dev lo
echo 'nameserver 127.0.0.53' > "$HOME/resolv.conf"
mount --bind "$HOME/resolv.conf" /etc/resolv.conf
"$0" ` + nameServerArgument + ` &
echo served > "$HOME/index.html"
for address in 127.0.0.1:7001 127.0.0.1:7002 127.0.0.1:7003 192.0.2.1:7004; do busybox httpd -p $address -h "$HOME"; done
"$@"`

// nameServerArgument has the tests' own program run serveNames.
const nameServerArgument = "name-server"

// serveNames gives 192.0.2.1 as the address of every name.
func serveNames() error {
	conn, err := net.ListenPacket("udp", "127.0.0.53:53")
	if err != nil {
		return err
	}

	for {
		message := make([]byte, 512)
		size, client, err := conn.ReadFrom(message)
		if err != nil {
			return err
		}
		copy(message[2:], []byte{0x81, 0x80, 0, 1, 0, 1}) // a reply, with one question and one answer
		message = append(message[:size], 0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 192, 0, 2, 1)
		if _, err := conn.WriteTo(message, client); err != nil {
			return err
		}
	}
}

// A command that writes down which of those servers answer.
const caller = `for address in 127.0.0.1:7001 10.0.2.2:7001 127.0.0.1:7002 10.0.2.2:7002 127.0.0.1:7003 192.0.2.1:7004; do
if busybox wget -q -O /dev/null http://$address/; then echo $address; fi; done > a.txt
if busybox nslookup -type=a model.example | grep -q 192.0.2.1; then echo names >> a.txt; fi`

func TestSystemARunnersNetworkLeavesLoopbackOut(t *testing.T) {
	t.Parallel()
	asUser := []string{"unshare", "--map-user=1000", "--map-group=1000"}
	for _, tt := range []struct {
		name, runner string
		as           []string
		reaches      string
	}{
		{"local", "local", nil, "127.0.0.1:7001 127.0.0.1:7002 127.0.0.1:7003 192.0.2.1:7004 names"},
		{"sandbox", "sandbox", asUser, "127.0.0.1:7002 127.0.0.1:7003 192.0.2.1:7004 names"},
		{"sandbox of root", "sandbox", nil, "127.0.0.1:7002 127.0.0.1:7003 192.0.2.1:7004 names"},
		{"vm", "vm", asUser, "10.0.2.2:7002 192.0.2.1:7004 names"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t).withNetwork()
			p.recipe("one", scriptPhase{name: "a", script: caller})
			p.commit()

			tree := p.onAMachineWithServers(tt.as, "mission", "run", "one", "--runner", tt.runner)
			if got := strings.Join(strings.Fields(tree.read("a.txt")), " "); got != tt.reaches {
				t.Errorf("it reached %q, want %q", got, tt.reaches)
			}
		})
	}
}

func TestSystemASandboxWithANetworkCallsBelay(t *testing.T) {
	t.Parallel()
	p := newProject(t).withNetwork().withWitness("")

	tree := p.onAMachineWithServers(nil, "mission", "run", "one", "Bill", "--to", "witness", "--runner", "sandbox")
	if tools := tree.read("tools.txt"); !strings.Contains(tools, "Invoices are in cents") {
		t.Errorf("its tools said %s", tools)
	}
}

func TestSystemNothingRunsInASandboxWhoseNetworkFails(t *testing.T) {
	t.Parallel()
	p := newProject(t).withNetwork()
	p.recipe("one", scriptPhase{name: "a", script: "touch a.txt"})
	p.commit()
	broken := t.TempDir()
	check(t, os.WriteFile(filepath.Join(broken, "slirp4netns"), []byte("#!/bin/sh\necho no tap; exit 1\n"), 0o755))

	p = p.with("PATH=" + broken + ":" + bin + ":/usr/bin:/bin")
	failed := p.want(1, p.run("mission", "run", "one", "--runner", "sandbox"))
	if !strings.Contains(failed.whole, "slirp4netns ended with status 1: no tap") {
		t.Errorf("it said %s", failed.whole)
	}
	if made, _ := filepath.Glob(filepath.Join(p.dir, ".belay/worktrees/*/a.txt")); len(made) > 0 {
		t.Errorf("it made %s", made)
	}
}

// withNetwork gives the runners a network, with one port that is listed and one that is the model's.
func (p project) withNetwork() project {
	needsSystem(p.t, "slirp4netns", "unshare", "ip")
	p = p.withIsolation("sandbox")

	name := filepath.Join(p.home, ".config/belay/config.toml")
	settings, err := os.ReadFile(name)
	check(p.t, err)
	online := strings.Replace(string(settings), "network = false", "ports = [7002]", 1)
	check(p.t, os.WriteFile(name, []byte(online), 0o600))
	return p.with("ANTHROPIC_BASE_URL=http://localhost:7003", fmt.Sprintf("PATH=%s:/usr/bin:/bin:/usr/sbin", bin))
}

// onAMachineWithServers runs a mission there, and returns its worktree.
func (p project) onAMachineWithServers(as []string, args ...string) project {
	p.t.Helper()
	self, err := os.Executable()
	check(p.t, err)
	cmd := exec.Command("unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc",
		"sh", "-ec", aMachineWithServers, self)
	cmd.Args = append(append(append(cmd.Args, as...), "belay"), args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%v\n%s", err, out)
	}

	lanes, err := filepath.Glob(filepath.Join(p.dir, ".belay/worktrees/*/.git"))
	if err != nil || len(lanes) != 1 {
		p.t.Fatalf("its worktrees are %q: %v", lanes, err)
	}
	return project{t: p.t, dir: filepath.Dir(lanes[0])}
}
