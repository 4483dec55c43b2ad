package e2e

import (
	"bytes"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/belay-dev/belay/internal/platform/pgtest"
)

// cuttingProxy stands between Belay and a server, and cuts the connection around the commit of an op.
type cuttingProxy struct {
	armed, lands, staysDown, down atomic.Bool
}

func (c *cuttingProxy) serve(t *testing.T, s *pgtest.Server) (url string) {
	dir, err := os.MkdirTemp("/tmp", "belay-cut-") //nolint:usetesting // a socket's path must be short
	check(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, ".s.PGSQL.5432"))
	check(t, err)
	t.Cleanup(func() {
		_ = listener.Close()
		_ = os.RemoveAll(dir)
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go c.relay(client, filepath.Join(s.Dir, ".s.PGSQL.5432"))
		}
	}()
	return strings.Replace(s.URL, s.Dir, dir, 1)
}

func (c *cuttingProxy) relay(client net.Conn, socket string) {
	defer client.Close()
	upstream, err := net.Dial("unix", socket)
	if err != nil {
		return
	}

	defer upstream.Close()
	go func() { _, _ = io.Copy(client, upstream) }()
	for buffer := make([]byte, 1<<20); !c.down.Load(); {
		n, err := client.Read(buffer)
		if bytes.Contains(buffer[:n], []byte("; COMMIT")) && c.armed.Swap(false) {
			c.down.Store(c.staysDown.Load())
			if client.Close() == nil && c.lands.Load() {
				_, _ = upstream.Write(buffer[:n])
			}
			return
		}
		_, writeErr := upstream.Write(buffer[:n])
		if err != nil || writeErr != nil {
			return
		}
	}
}

func TestALostConnectionNeverWritesTwice(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, lands := range map[string]bool{"the commit lands": true, "it does not": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var c cuttingProxy
			p := newProject(t, onServer(c.serve(t, server.Get(t))))
			task := p.ok("task", "add", "First").Data.ID
			c.lands.Store(lands)
			cut := func(run func() reply) reply {
				c.armed.Store(true)
				defer c.down.Store(false)
				return run()
			}

			add := func() reply { return p.run("task", "add", "Second") }
			r := cut(add)
			if r.OK != lands || !lands && !r.Error.Retryable {
				t.Error(r.raw)
			} else if !lands {
				p.want(0, add())
			}
			if got := titles(p.ok("task", "ready").Data.Items); !slices.Equal(got, []string{"First", "Second"}) {
				t.Errorf("the tasks are %v", got)
			}

			// Now the server cannot be asked what happened.
			c.staysDown.Store(true)
			if r := cut(add); r.Error.Code != "outcome_unknown" || r.Error.Retryable {
				t.Error(r.raw)
			}

			p.says(cut(func() reply { return p.run("task", "comment", task, "Once") }).raw, `"queued":true`)
			if got := p.ok("record", "get", task).Data.Comments; len(got) != 1 {
				t.Errorf("the comments are %v", got)
			}

			apply := func() reply { return p.apply(file{Path: "a", Content: "a"}, file{Path: "b", Content: "b"}) }
			p.want(1, cut(apply))
			changes := p.ok("record", "find", "--kind=change").Data.Total
			if (changes == 1) != lands || strings.Count(p.snapshot(), "644") != 2*changes {
				t.Errorf("there are %d changes, and the tree is %s", changes, p.snapshot())
			}
		})
	}
}
