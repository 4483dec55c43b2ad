package mcp

import (
	"context"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

const jsonType = "application/json"

// reader runs reading actions for one request.
type reader struct {
	server *Server
	ctx    context.Context
	who    app.Identity
}

// read returns an action's data. The input is names and values, in turn.
func (r reader) read(name string, input ...string) (term.Printer, error) {
	req := app.Request{Action: r.server.app.Actions.Find(name), Who: r.who}
	for i := 0; i < len(input); i += 2 {
		req.Input = req.Input.With(input[i], input[i+1])
	}
	reply := r.server.run(r.ctx, req)
	if !reply.OK {
		return nil, reply.Error
	}
	return reply.Data, nil
}

// board is the work at a glance.
type board struct {
	Ready      term.Printer `json:"ready"`
	InProgress term.Printer `json:"in_progress"`
	Blocked    term.Printer `json:"blocked"`
	Leases     term.Printer `json:"leases"`
}

func (r reader) board() (b board, err error) {
	read := func(name string, input ...string) (data term.Printer) {
		if err == nil {
			data, err = r.read(name, input...)
		}
		return data
	}
	b = board{read("task.ready"), read("record.find", "status", record.InProgress), read("record.find", "status", record.Blocked), read("lease.list")}
	return b, err
}

func (s *Server) addResources() {
	s.sdk.AddResource(&sdk.Resource{URI: "belay://board", Name: "board", MIMEType: jsonType, Description: "Ready, claimed and blocked tasks, and the leases"},
		s.resource("belay://board", func(r reader, _ string) (any, error) { return r.board() }))
	s.sdk.AddResource(&sdk.Resource{URI: "belay://schemas", Name: "schemas", MIMEType: jsonType, Description: "The actions and kinds of record"},
		s.resource("belay://schemas", func(r reader, _ string) (any, error) { return r.read("schema") }))
	s.sdk.AddResource(&sdk.Resource{URI: "belay://records", Name: "records", MIMEType: jsonType, Description: "The latest records"},
		s.resource("belay://records", func(r reader, _ string) (any, error) { return r.read("record.find") }))
	s.sdk.AddResourceTemplate(&sdk.ResourceTemplate{URITemplate: "belay://schemas/{name}", Name: "schema", MIMEType: jsonType, Description: "The JSON Schema of an action or a kind of record"},
		s.resource("belay://schemas/", func(r reader, name string) (any, error) { return r.read("schema", "name", name) }))
	s.sdk.AddResourceTemplate(&sdk.ResourceTemplate{URITemplate: "belay://records/{id}", Name: "record", MIMEType: jsonType, Description: "One record, by its id or ref"},
		s.resource("belay://records/", func(r reader, id string) (any, error) { return r.read("record.get", "id", id) }))
}

func (s *Server) resource(prefix string, get func(r reader, rest string) (any, error)) sdk.ResourceHandler {
	return func(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		uri := req.Params.URI
		rest, err := url.PathUnescape(strings.TrimPrefix(uri, prefix))
		if err != nil {
			return nil, sdk.ResourceNotFoundError(uri)
		}
		value, err := get(reader{s, ctx, identify(s, req)}, rest)
		if fault.Is(err, fault.NotFound) {
			return nil, sdk.ResourceNotFoundError(uri)
		} else if err != nil {
			return nil, protocolError(err)
		}
		data, err := schema.Marshal(value)
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: uri, MIMEType: jsonType, Text: string(data)}}}, err
	}
}

// protocolError is a failure where the protocol has no room for an envelope.
func protocolError(err error) error {
	e := fault.From(err)
	code := int64(jsonrpc.CodeInternalError)
	if e.Code == fault.Invalid {
		code = jsonrpc.CodeInvalidParams
	}
	return &jsonrpc.Error{Code: code, Message: strings.TrimSpace(e.Message + ". " + e.Hint)}
}
