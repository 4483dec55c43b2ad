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
	who    app.Identity
}

// with returns an input of one field.
func with(name, value string) schema.Object { return schema.Object{{Name: name, Value: value}} }

// read returns an action's data.
func (r reader) read(ctx context.Context, name string, input schema.Object) (term.Printer, error) {
	reply := r.server.run(ctx, app.Request{Action: r.server.app.Actions.Find(name), Input: input, Who: r.who})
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

func (r reader) board(ctx context.Context) (board, error) {
	ready, err := r.read(ctx, "task.ready", nil)
	if err != nil {
		return board{}, err
	}
	inProgress, err := r.read(ctx, "record.find", with("status", record.InProgress))
	if err != nil {
		return board{}, err
	}
	blocked, err := r.read(ctx, "record.find", with("status", record.Blocked))
	if err != nil {
		return board{}, err
	}
	leases, err := r.read(ctx, "lease.list", nil)
	if err != nil {
		return board{}, err
	}
	return board{Ready: ready, InProgress: inProgress, Blocked: blocked, Leases: leases}, nil
}

// resource is the reply of an action, under an address.
type resource struct {
	name        string
	uri         string
	description string
	action      string
	field       string // of the action's input; the rest of the address gives it
}

var resources = []resource{
	{
		name:        "schemas",
		uri:         "belay://schemas",
		description: "The actions and kinds of record",
		action:      "schema",
	},
	{
		name:        "records",
		uri:         "belay://records",
		description: "The latest records",
		action:      "record.find",
	},
	{
		name:        "schema",
		uri:         "belay://schemas/",
		description: "The JSON Schema of an action or a kind of record",
		action:      "schema",
		field:       "name",
	},
	{
		name:        "record",
		uri:         "belay://records/",
		description: "One record, by its id or ref",
		action:      "record.get",
		field:       "id",
	},
}

func (s *Server) addResources() {
	s.sdk.AddResource(&sdk.Resource{
		Name:        "board",
		URI:         "belay://board",
		MIMEType:    jsonType,
		Description: "Ready, claimed and blocked tasks, and the leases",
	}, s.readBoard)

	for _, res := range resources {
		if res.field == "" {
			s.sdk.AddResource(&sdk.Resource{
				Name:        res.name,
				URI:         res.uri,
				MIMEType:    jsonType,
				Description: res.description,
			}, s.resourceHandler(res))
			continue
		}

		s.sdk.AddResourceTemplate(&sdk.ResourceTemplate{
			Name:        res.name,
			URITemplate: res.uri + "{" + res.field + "}",
			MIMEType:    jsonType,
			Description: res.description,
		}, s.resourceHandler(res))
	}
}

func (s *Server) readBoard(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	r := reader{server: s, who: identify(s, req)}
	b, err := r.board(ctx)
	if err != nil {
		return nil, resourceError(req.Params.URI, err)
	}
	return contents(req.Params.URI, b)
}

func (s *Server) resourceHandler(res resource) sdk.ResourceHandler {
	return func(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		uri := req.Params.URI

		var input schema.Object
		if res.field != "" {
			value, err := url.PathUnescape(strings.TrimPrefix(uri, res.uri))
			if err != nil {
				return nil, sdk.ResourceNotFoundError(uri)
			}
			input = with(res.field, value)
		}

		r := reader{server: s, who: identify(s, req)}
		data, err := r.read(ctx, res.action, input)
		if err != nil {
			return nil, resourceError(uri, err)
		}
		return contents(uri, data)
	}
}

func contents(uri string, value any) (*sdk.ReadResourceResult, error) {
	data, err := schema.Marshal(value)
	if err != nil {
		return nil, err
	}

	content := &sdk.ResourceContents{URI: uri, MIMEType: jsonType, Text: string(data)}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{content}}, nil
}

func resourceError(uri string, err error) error {
	if fault.Is(err, fault.NotFound) {
		return sdk.ResourceNotFoundError(uri)
	}
	return protocolError(err)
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
