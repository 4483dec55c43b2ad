package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/watcher"
	"github.com/belay-dev/belay/internal/surface/demo"
	"github.com/belay-dev/belay/internal/surface/mcp"
	"github.com/belay-dev/belay/internal/surface/web"
)

var (
	demoSpec = action.Spec{
		Name:    "demo",
		Summary: "Watch real agents share a scratch repository.",
	}
	mcpSpec = action.Spec{
		Name:    "mcp",
		Summary: "Serve the actions to an agent, as MCP tools over stdio.",
	}
	serveSpec = action.Spec{
		Name:    "serve",
		Summary: "Serve the dashboard, the HTTP API and MCP, and deliver webhooks.",
		Help:    "With BELAY_TOKEN set, or after `belay token add`, every caller needs a token.",
	}
)

// programs returns the commands that are no actions: the other surfaces, and the demo.
func (r *run) programs() []*cobra.Command {
	return []*cobra.Command{
		program(r, demoSpec, r.demo),
		program(r, mcpSpec, r.mcp),
		program(r, serveSpec, r.serve),
		r.command(hookSpec, schema.For[hookInput], r.hook),
	}
}

// program makes such a command, with flags of the same sort as an action's.
func program[In any](r *run, spec action.Spec, start func(context.Context, In) error) *cobra.Command {
	return r.command(spec, schema.For[In], func(ctx context.Context, line commandLine) error {
		t := schema.For[In]()
		checked := t.Check("", line.fields, &line.faults)
		if len(line.faults) > 0 {
			return line.faults.As(fault.Invalid).WithHint("`belay %s --help` lists its flags.", spec.Name)
		}

		var in In
		t.Fill(&in, checked)

		ctx, stop := untilSignal(ctx)
		defer stop()
		return start(ctx, in)
	})
}

func (r *run) demo(ctx context.Context, in demo.Options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}

	narration := r.Out
	if r.json {
		narration = r.Err
	}
	result, err := demo.Run(ctx, self, in, narration)
	if err != nil {
		return err
	}

	r.reply(action.Success(result, nil))
	return nil
}

func (r *run) mcp(ctx context.Context, in mcp.Options) error {
	r.json = false     // stdout belongs to the protocol
	r.recovered = true // a relay leaves that to its server

	socket := cmp.Or(in.Relay, r.Getenv(app.SocketVariable))
	if socket != "" {
		return mcp.Relay(ctx, socket, r.In, r.Out)
	}

	r.warn(app.Recover(ctx, r.dir))
	server, err := mcp.New(r.app(), r.dir, r.identity(), in)
	if err != nil {
		return err
	}

	release := collectLessOften()
	defer release()
	go watcher.Run(ctx, r.dir)
	return server.Serve(ctx, r.In, r.Out)
}

func (r *run) serve(ctx context.Context, in web.Options) error {
	site, err := r.app().Site(ctx, r.dir)
	if err != nil {
		return err
	}

	server, address, err := web.Listen(site, r.identity(), r.Getenv("BELAY_TOKEN"), in, r.Err)
	if err != nil {
		return err
	}
	r.reply(action.Success(address, nil))
	go watcher.Run(ctx, r.dir)
	return server.Serve(ctx)
}
