package osv

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/platform/text"
)

// Finding is a vulnerability of one package.
type Finding struct {
	Package
	ID       string   `json:"id"`
	Aliases  []string `json:"aliases,omitempty"`
	Summary  string   `json:"summary"`
	Severity string   `json:"severity,omitempty"`
	Fixed    string   `json:"fixed,omitempty"`
}

func (f Finding) String() string {
	s := fmt.Sprintf("%s has %s: %s", f.Package, f.ID, f.Summary)
	if f.Fixed != "" {
		s += " (fixed in " + f.Fixed + ")"
	}
	return s
}

// Report is what a source knows of some packages. Only those in neither list are clean.
type Report struct {
	Findings []Finding
	Unknown  map[Package]string // and why
}

func (r *Report) add(p Package, a Advisory, fixed string) {
	isSame := func(f Finding) bool {
		return f.Package == p && (f.ID == a.ID || slices.Contains(f.Aliases, a.ID) || slices.Contains(a.Aliases, f.ID))
	}
	if a.Withdrawn == "" && !slices.ContainsFunc(r.Findings, isSame) {
		r.Findings = append(r.Findings, Finding{p, a.ID, a.Aliases, text.Clip(text.Line(cmp.Or(a.Summary, a.Details)), 200), strings.ToLower(a.Specific.Severity), fixed})
	}
}

// IsURL reports whether a source is an endpoint, and not a folder.
func IsURL(source string) bool {
	return strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
}

// Look asks a source about packages. Whatever fails leaves them unknown.
func Look(ctx context.Context, source string, packages []Package) Report {
	r := Report{Unknown: map[Package]string{}}
	var pinned []Package
	for _, p := range packages {
		if p.Version == "" {
			r.Unknown[p] = "it is not pinned to one version"
		} else if !slices.Contains(pinned, p) {
			pinned = append(pinned, p)
		}
	}
	var err error
	switch {
	case len(pinned) == 0:
	case source == "":
		err = errors.New("no source of advisories is set")
	case IsURL(source):
		err = r.ask(ctx, strings.TrimSuffix(strings.TrimRight(source, "/"), "/v1")+"/v1/", pinned)
	default:
		err = r.read(ctx, source, pinned)
	}
	if err != nil {
		for _, p := range pinned {
			r.Unknown[p] = err.Error()
		}
	}
	return r
}

type query struct {
	Package struct {
		Ecosystem string `json:"ecosystem"`
		Name      string `json:"name"`
	} `json:"package"`
	Version   string `json:"version"`
	PageToken string `json:"page_token,omitempty"`
}

func (r *Report) ask(ctx context.Context, endpoint string, packages []Package) error {
	const perBatch, maxBatches = 1000, 200
	queries := make([]query, len(packages))
	for i, p := range packages {
		queries[i].Package.Ecosystem, queries[i].Package.Name, queries[i].Version = p.Ecosystem, p.Name, p.Version
	}
	known := map[string]Advisory{}
	for n := 0; len(queries) > 0; n++ {
		batch := queries[:min(len(queries), perBatch)]
		var answer struct {
			Results []struct {
				Vulns []Advisory `json:"vulns"`
				Next  string     `json:"next_page_token"`
			} `json:"results"`
		}
		body, _ := json.Marshal(map[string][]query{"queries": batch}) // text always encodes
		if err := request(ctx, endpoint+"querybatch", body, &answer); err != nil {
			return err
		} else if len(answer.Results) != len(batch) || n == maxBatches {
			return fmt.Errorf("the endpoint gave %s for %s, or no last page", text.Count(len(answer.Results), "answer"), text.Count(len(batch), "package"))
		}
		queries = queries[len(batch):]
		for i, result := range answer.Results {
			q := batch[i]
			p := Package{q.Package.Ecosystem, q.Package.Name, q.Version}
			for _, a := range result.Vulns {
				if _, has := known[a.ID]; !has { // a batch gives only ids, and one without its details still counts
					whole := a
					_ = request(ctx, endpoint+"vulns/"+url.PathEscape(a.ID), nil, &whole)
					known[a.ID] = whole
				}
				_, fixed, _ := known[a.ID].hits(p)
				r.add(p, known[a.ID], fixed)
			}
			if q.PageToken = result.Next; result.Next != "" {
				queries = append(queries, q)
			}
		}
	}
	return nil
}

func request(ctx context.Context, address string, body []byte, into any) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == nil], address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the endpoint's address is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return fmt.Errorf("the endpoint cannot be reached: %w", cmp.Or(errors.Unwrap(err), err)) // without its address, which may hold a key
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the endpoint answered %s", resp.Status)
	}
	if err := decode(resp.Body, into); err != nil {
		return fmt.Errorf("the endpoint's answer cannot be read: %w", err)
	}
	return nil
}

// decode passes over a field of another shape, since each database fills some in its own way.
func decode(r io.Reader, into any) error {
	err := json.NewDecoder(io.LimitReader(text.NewReader(r), 64<<20)).Decode(into)
	if shape, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && strings.Contains(shape.Field, "database_specific") {
		return nil
	}
	return err
}

// read goes through a folder of advisories, which may be in zip files as OSV publishes them.
func (r *Report) read(ctx context.Context, folder string, packages []Package) error {
	covered, byName := map[string]bool{}, map[string][]Package{}
	for _, p := range packages {
		byName[pythonName(p.Name)] = append(byName[pythonName(p.Name)], p)
	}
	err := advisories(ctx, os.DirFS(folder), func(a Advisory) {
		for _, entry := range a.Affected {
			covered[entry.Package.Ecosystem] = true
			for _, p := range byName[pythonName(entry.Package.Name)] {
				if hit, fixed, known := a.hits(p); hit {
					r.add(p, a, fixed)
				} else if !known {
					r.Unknown[p] = "its version cannot be compared with those of " + a.ID
				}
			}
		}
	})
	for _, p := range packages {
		if !covered[p.Ecosystem] {
			r.Unknown[p] = "the folder has no advisory for " + p.Ecosystem
		}
	}
	if err != nil {
		return fmt.Errorf("the advisories in %s cannot be read: %w", folder, err)
	}
	return nil
}

func advisories(ctx context.Context, folder fs.FS, visit func(Advisory)) error {
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		ext := strings.ToLower(path.Ext(name))
		if err = cmp.Or(err, ctx.Err()); err != nil || entry.IsDir() || ext != ".json" && ext != ".zip" {
			return err
		}
		f, err := folder.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		var a Advisory
		if file, ok := f.(*os.File); ok && ext == ".zip" {
			var archive *zip.ReadCloser
			if archive, err = zip.OpenReader(file.Name()); err == nil {
				err = errors.Join(advisories(ctx, archive, visit), archive.Close())
			}
		} else if err = decode(f, &a); err == nil {
			visit(a)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}
