package osv

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

var installed = Package{Ecosystem: npm, Name: "x", Version: "1.0.0"}

// serve starts an endpoint that answers each batch with the next of some pages.
func serve(t *testing.T, status int, pages []string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		switch r.URL.Path {
		case "/v1/querybatch":
			fmt.Fprint(w, pages[0])
			pages = pages[1:]
		case "/v1/vulns/A":
			fmt.Fprint(w, `{"id":"A","summary":"Bad","aliases":["SAME"]}`)
		case "/v1/vulns/GONE":
			fmt.Fprint(w, `{"id":"GONE","withdrawn":"2020-01-01"}`)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAnEndpointIsBelievedOnlyWhenItAnswersInFull(t *testing.T) {
	tests := []struct {
		name              string
		status            int
		pages             []string
		findings, unknown int
	}{
		{name: "clean", status: 200, pages: []string{`{"results":[{}]}`}},
		{name: "empty", status: 200, pages: []string{`{}`}, unknown: 1},
		{name: "a login", status: 200, pages: []string{`<html>`}, unknown: 1},
		{name: "overwhelmed", status: 503, pages: []string{`{"results":[{}]}`}, unknown: 1},
		{name: "no details", status: 200, pages: []string{`{"results":[{"vulns":[{"id":"B"}]}]}`}, findings: 1},
		{
			name:   "paged, with one withdrawn and one under two names",
			status: 200,
			pages: []string{
				`{"results":[{"next_page_token":"t"}]}`,
				`{"results":[{"vulns":[{"id":"A"},{"id":"GONE"},{"id":"SAME"}]}]}`,
			},
			findings: 1,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := Look(t.Context(), serve(t, tt.status, tt.pages), []Package{installed})
			if len(r.Findings) != tt.findings || len(r.Unknown) != tt.unknown {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func zipped(t *testing.T, content string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	if err := archive.AddFS(fstest.MapFS{"a.json": {Data: []byte(content)}}); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestAFolderIsBelievedOnlyWhenItCoversTheEcosystem(t *testing.T) {
	const always = `{"introduced":"0"}`

	tests := []struct {
		name, file, content string
		findings            int
		whyUnknown          string
	}{
		{name: "affected", file: "a.json", content: advisoryJSON(npm, always), findings: 1},
		{name: "in a zip file", file: "all.zip", content: zipped(t, advisoryJSON(npm, always)), findings: 1},
		{name: "clean", file: "a.json", content: advisoryJSON(npm, `{"introduced":"2.0.0"}`)},
		{name: "another ecosystem", file: "a.json", content: advisoryJSON(pypi, always), whyUnknown: "no advisory"},
		{name: "a broken file", file: "a.json", content: "{", whyUnknown: "cannot be read: a.json"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(folder, fstest.MapFS{tt.file: {Data: []byte(tt.content)}}); err != nil {
				t.Fatal(err)
			}

			r := Look(t.Context(), folder, []Package{installed})

			why, isUnknown := r.Unknown[installed]
			if isUnknown != (tt.whyUnknown != "") || !strings.Contains(why, tt.whyUnknown) {
				t.Errorf("it is unknown because %q, want %q", why, tt.whyUnknown)
			}
			if len(r.Findings) != tt.findings {
				t.Errorf("the findings are %v", r.Findings)
			}
		})
	}
}
