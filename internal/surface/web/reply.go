package web

import (
	"net/http"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Status returns the HTTP status of a failure. With two exceptions, it follows from the command line's exit status.
func Status(code fault.Code) int {
	switch code {
	case fault.Unauthorized:
		return http.StatusUnauthorized
	case fault.Unreachable:
		return http.StatusServiceUnavailable
	}

	switch code.Exit() {
	case fault.Invalid.Exit():
		return http.StatusBadRequest
	case fault.NotFound.Exit():
		return http.StatusNotFound
	case fault.Conflict.Exit():
		return http.StatusConflict
	case fault.Refused.Exit():
		return http.StatusForbidden
	default:
		return http.StatusInternalServerError
	}
}

func writeReply(w http.ResponseWriter, reply action.Reply) {
	status := http.StatusOK
	if !reply.OK {
		status = Status(reply.Error.Code)
	}
	writeJSON(w, status, reply.JSON())
}

func writeError(w http.ResponseWriter, err error) { writeReply(w, action.Failure(err, nil)) }

// writeObject answers with JSON that is not in an action's envelope.
func writeObject(w http.ResponseWriter, object schema.Object) {
	body, err := schema.Marshal(object)
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	writeStatus(w, status)
	_, _ = w.Write(append(body, '\n')) // the caller may have gone
}

func writeStatus(w http.ResponseWriter, status int) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
}
