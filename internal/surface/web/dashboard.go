package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
)

// The style and the script are built from the folder dashboard, by `make dashboard`.
//
//go:embed ui/index.html ui/dashboard.css ui/dashboard.js
var uiFiles embed.FS

// dashboard is one HTML document with its style, and its script. They hold nothing of the project: the script fetches
// that, from the routes in views.go and pulse.go.
type dashboard struct {
	html   string
	script string
	policy string // the Content-Security-Policy, which lets just that style and that script run
}

func newDashboard() dashboard {
	style := readUI("dashboard.css")
	script := readUI("dashboard.js")
	html := strings.NewReplacer("{style}", style, "{script's hash}", hashOf(script)).Replace(readUI("index.html"))

	directives := []string{
		noSources,
		"style-src '" + hashOf(style) + "'",
		"script-src '" + hashOf(script) + "'",
		"connect-src 'self'",
		"img-src data:",
		"require-trusted-types-for 'script'",
		"trusted-types 'none'",
	}
	return dashboard{html: html, script: script, policy: strings.Join(directives, "; ")}
}

// readUI returns an embedded file, with the line ends that a browser hashes, whichever the checkout had.
func readUI(name string) string {
	data, _ := uiFiles.ReadFile("ui/" + name) // it is embedded
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// hashOf names a style or a script to a browser.
func hashOf(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// serveDocument gives an unknown caller the document too, since that is where a token is typed in.
func (d dashboard) serveDocument(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", d.policy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if !callerOf(r.Context()).isAuthenticated {
		writeStatus(w, http.StatusUnauthorized)
	}
	_, _ = io.WriteString(w, d.html) // the caller may have gone
}

func (d dashboard) serveScript(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	_, _ = io.WriteString(w, d.script) // the caller may have gone
}
