package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// CheckedOut returns a blob as a checkout would write it to a path.
func (r Repo) CheckedOut(ctx context.Context, path, id string) ([]byte, error) {
	return Run(ctx, r.Root, "cat-file", "--filters", "--path="+path, id)
}

// Objects reads many objects through one git process, which starts on first use.
type Objects struct {
	newCmd func() *exec.Cmd // which searches PATH
	cmd    *exec.Cmd
	in     io.WriteCloser // nil until the first read
	out    *bufio.Reader
}

// Objects returns a reader, which the caller closes.
func (r Repo) Objects(ctx context.Context) *Objects {
	return &Objects{newCmd: func() *exec.Cmd { return command(ctx, r.Root, "cat-file", "--batch") }}
}

// Read returns an object's bytes. Its name must be one line.
func (o *Objects) Read(name string, limit int) ([]byte, error) {
	if o.in == nil {
		if err := o.start(); err != nil {
			return nil, err
		}
	}

	id, size, err := o.request(name)
	if err != nil {
		return nil, err
	}

	withLineBreak := size + 1
	if size > limit {
		_, _ = o.out.Discard(withLineBreak) // the next read reports a failure
		return nil, fault.New(fault.Invalid, "git's object %.12s is larger than the limit of %s", id, text.Size(limit))
	}

	data := make([]byte, withLineBreak)
	if _, err := io.ReadFull(o.out, data); err != nil {
		return nil, err
	}
	return data[:size], nil
}

// request asks for an object, and reads the line that comes before its bytes.
func (o *Objects) request(name string) (id string, size int, err error) {
	if _, err := fmt.Fprintln(o.in, name); err != nil {
		return "", 0, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return "", 0, fmt.Errorf("git cat-file: %w", err)
	}

	var kind string
	_, err = fmt.Sscan(header, &id, &kind, &size)
	if err != nil || strings.HasSuffix(header, " missing\n") { // a name with spaces could pass for a header
		return "", 0, fault.New(fault.NotFound, "git has no object %s", name)
	}
	return id, size, nil
}

func (o *Objects) start() error {
	o.cmd = o.newCmd()
	out, err := o.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	in, err := o.cmd.StdinPipe()
	if err != nil {
		return err
	}

	o.in = in
	o.out = bufio.NewReader(out)
	return o.cmd.Start()
}

// Close ends the process. It reports nothing, since every read has reported its own failure.
func (o *Objects) Close() {
	if o.in == nil {
		return
	}
	_ = o.in.Close()
	_ = o.cmd.Wait()
}
