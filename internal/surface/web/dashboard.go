package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
)

//go:embed ui
var uiFiles embed.FS

// dashboard is one HTML document with its style and its script. It holds nothing of the project: the script fetches
// that, from the routes in pages.go.
type dashboard struct {
	html   string
	policy string // its Content-Security-Policy, which lets just that style and that script run
}

func newDashboard() dashboard {
	style := readUI("style.css")
	script := readUI("dom.js", "markdown.js", "draw.js", "decide.js", "pages.js", "main.js")
	html := strings.NewReplacer("{style}", style, "{script}", script).Replace(readUI("index.html"))

	directives := []string{
		noSources,
		"style-src " + hashSource(style),
		"script-src " + hashSource(script),
		"connect-src 'self'",
		"img-src data:",
		"require-trusted-types-for 'script'",
		"trusted-types 'none'",
	}
	return dashboard{html: html, policy: strings.Join(directives, "; ")}
}

// readUI joins some of the embedded files. It gives them the line ends that a browser hashes, whichever the checkout
// had.
func readUI(names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		data, _ := uiFiles.ReadFile("ui/" + name) // it is embedded
		joined.WriteString(strings.ReplaceAll(string(data), "\r\n", "\n"))
	}
	return joined.String()
}

// hashSource names an inline style or script in a Content-Security-Policy.
func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// ServeHTTP gives an unknown caller the document too, since that is where a token is typed in.
func (d dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", d.policy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if !callerOf(r.Context()).isAuthenticated {
		writeStatus(w, http.StatusUnauthorized)
	}
	_, _ = io.WriteString(w, d.html) // the caller may have gone
}
