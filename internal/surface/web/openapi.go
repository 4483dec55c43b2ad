package web

import (
	"net/http"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/schema"
)

func (s *Server) serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	writeObject(w, openAPIDocument(s.site.Actions))
}

// openAPIDocument describes the actions that are offered over HTTP.
func openAPIDocument(actions action.Catalogue) schema.Object {
	var paths schema.Object
	for _, a := range actions {
		if a.OverHTTP {
			paths = paths.With("/api/v1/"+a.Name, object("post", operationOf(a)))
		}
	}

	withToken := object("token", []string{})
	withoutToken := schema.Object{}
	return object(
		"openapi", "3.1.0",
		"info", object("title", "Belay", "version", app.Version()),
		"security", []schema.Object{withToken, withoutToken},
		"paths", paths,
		"components", object(
			"securitySchemes", object("token", object("type", "http", "scheme", "bearer")),
			"schemas", object("Envelope", envelopeSchema()),
		),
	)
}

func operationOf(a *action.Action) schema.Object {
	envelope := jsonContent(object("$ref", "#/components/schemas/Envelope"))

	return object(
		"operationId", a.Tool(),
		"summary", a.Summary,
		"description", a.Description(),
		"tags", []string{string(a.Category)},
		"requestBody", object("content", jsonContent(bodyType(a).JSON())),
		"responses", object(
			"200", object("description", "It worked", "content", envelope),
			"default", object("description", "It did not, and error says why", "content", envelope),
		),
	)
}

// bodyType is an action's input without the fields that are refused over HTTP, and with the caller's name.
func bodyType(a *action.Action) schema.Type {
	body := a.Input()
	body.Fields = slices.DeleteFunc(slices.Clone(body.Fields), func(f schema.Field) bool { return a.IsLocal(f.Name) })
	body.Fields = append(body.Fields, schema.Field{
		Name: agentField,
		Doc:  "The name that you work under, unless your token fixes it",
		Type: schema.Type{Kind: schema.String},
	})
	return body
}

// envelopeSchema describes an action.Reply.
func envelopeSchema() schema.Object {
	failure := object(
		"type", "object",
		"required", []string{"code", "message"},
		"properties", object(
			"code", ofType("string"),
			"message", ofType("string"),
			"hint", ofType("string"),
			"retryable", ofType("boolean"),
			"issues", arrayOf("object"),
		),
	)

	return object(
		"type", "object",
		"required", []string{"v", "ok"},
		"properties", object(
			"v", ofType("integer"),
			"ok", ofType("boolean"),
			"data", ofType("object"),
			"error", failure,
			"warnings", arrayOf("string"),
		),
	)
}

func ofType(name string) schema.Object { return object("type", name) }

func arrayOf(itemType string) schema.Object {
	return object("type", "array", "items", ofType(itemType))
}

func jsonContent(bodySchema any) schema.Object {
	return object("application/json", object("schema", bodySchema))
}

// object makes a JSON object of names and values in turn. Unlike a map, it keeps their order.
func object(namesAndValues ...any) schema.Object {
	var o schema.Object
	for pair := range slices.Chunk(namesAndValues, 2) {
		o = append(o, schema.Member{Name: pair[0].(string), Value: pair[1]})
	}
	return o
}
