package web

import (
	"net/http"
	"slices"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// object makes one of names and values in turn.
func object(members ...any) (o schema.Object) {
	for pair := range slices.Chunk(members, 2) {
		o = append(o, schema.Member{Name: pair[0].(string), Value: pair[1]})
	}
	return o
}

func (s *Server) openAPI(w http.ResponseWriter, _ *http.Request) {
	typed := func(name string) schema.Object { return object("type", name) }
	json := func(of any) schema.Object { return object("application/json", object("schema", of)) }
	envelope := json(object("$ref", "#/components/schemas/Envelope"))
	var paths schema.Object
	for _, a := range s.site.Actions {
		if !a.OverHTTP {
			continue
		}
		input := a.Input()
		input.Fields = append(slices.DeleteFunc(slices.Clone(input.Fields), func(f schema.Field) bool { return a.IsLocal(f.Name) }),
			schema.Field{Name: "agent", Doc: "The name that you work under, unless your token fixes it", Type: schema.Type{Kind: schema.String}})
		paths = paths.With("/api/v1/"+a.Name, object("post", object(
			"operationId", a.Tool(), "summary", a.Summary, "description", a.Description(), "tags", []string{string(a.Category)},
			"requestBody", object("content", json(input.JSON())),
			"responses", object("200", object("description", "It worked", "content", envelope), "default", object("description", "It did not, and error says why", "content", envelope)),
		)))
	}
	failure := object("type", "object", "required", []string{"code", "message"},
		"properties", object("code", typed("string"), "message", typed("string"), "hint", typed("string"), "retryable", typed("boolean"), "issues", object("type", "array", "items", typed("object"))))
	document, err := schema.Marshal(object(
		"openapi", "3.1.0", "info", object("title", "Belay", "version", app.Version()), "security", []schema.Object{object("token", []string{}), {}}, "paths", paths,
		"components", object("securitySchemes", object("token", object("type", "http", "scheme", "bearer")), "schemas", object("Envelope", object(
			"type", "object", "required", []string{"v", "ok"},
			"properties", object("v", typed("integer"), "ok", typed("boolean"), "data", typed("object"), "error", failure, "warnings", object("type", "array", "items", typed("string"))),
		))),
	))
	if err != nil {
		fail(w, err)
		return
	}
	send(w, http.StatusOK, document)
}
