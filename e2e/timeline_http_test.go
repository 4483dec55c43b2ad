package e2e

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"
)

// loses has red write a line in each of some files, and blue destroy them all. It returns blue's step.
func (p project) loses(red, blue hooked, paths ...string) string {
	p.t.Helper()
	var commands []string
	for _, path := range paths {
		red.edits(path, "two\n", "two\nprecious line\n")
		commands = append(commands, "git checkout -q -- "+path)
	}
	return p.lossIn(blue.runs(unnamed(strings.Join(commands, "; "))).context, paths[0])
}

// previewOf returns the input that restores a step as it is previewed now.
func (s site) previewOf(id string) string {
	s.t.Helper()
	var shown struct {
		Data struct{ Restore struct{ Digest string } }
	}
	body := s.gives(200, "POST /api/v1/timeline.show", string(encode(args{"id": id, "restore": true})))
	check(s.t, json.Unmarshal([]byte(body), &shown))
	return string(encode(args{"id": id, "digest": shown.Data.Restore.Digest}))
}

func TestTheTimelineKeepsSecretsOffHTTP(t *testing.T) {
	p, red, blue := twoAgents(t)
	p.write(".gitignore", "*.log\nkeys/\n.env\n")
	p.commit()
	p.sh("mkdir keys && git init -q nested && echo inner.txt > nested/.gitignore")
	red.writes("keys/prod.txt", "hunter2 of a folder\n")
	red.writes(".env", "A=hunter2\n")
	red.writes("nested/inner.txt", "hunter2 of a nested repository\n")
	blue.runs("true -phunter2; echo plain line >> a.txt")
	p.says(p.ok("timeline").raw, "-phunter2")
	change := p.apply(file{Path: "applied.log", Content: "hunter2\n"}).Data.ID
	s := p.site()

	said := s.gives(200, "POST /api/v1/timeline", "{}") +
		s.gives(200, "POST /api/v1/why", `{"path": "a.txt"}`) +
		s.gives(200, "POST /api/v1/audit", "{}") +
		s.gives(200, "POST /api/v1/change.show", string(encode(args{"digest": change})))
	for _, step := range p.steps() {
		for _, isPreview := range []bool{false, true} {
			said += s.gives(
				200,
				"POST /api/v1/timeline.show",
				string(encode(args{"id": step.ID, "restore": isPreview})),
			)
		}
	}
	p.write("unignored.local", "hunter2\n")
	for _, path := range []string{"keys/prod.txt", ".env", "unignored.local"} {
		said += s.gives(403, "POST /api/v1/file.read", string(encode(args{"path": path})))
	}
	for _, path := range []string{"keys/prod.txt", ".env", "nested/inner.txt"} {
		said += s.gives(403, "POST /api/v1/timeline.owners", string(encode(args{"path": path})))
	}
	p.sh("echo hunter2 > ../outside.txt && ln -s ../outside.txt link && ln -s .. up")
	for _, path := range []string{"../outside.txt", "link", ".git/config"} {
		said += s.gives(400, "POST /api/v1/timeline.owners", string(encode(args{"path": path})))
	}
	said += s.gives(403, "POST /api/v1/timeline.owners", `{"path": "up/outside.txt"}`)

	p.says(said, "+plain line", "keys/prod.txt", "nested/inner.txt", "true …")
	if at := strings.Index(said, "hunter2"); at >= 0 {
		t.Errorf("a secret is served: %s", said[max(at-200, 0):at+7])
	}
}

func TestOnlyAPersonRestoresOverHTTPAndOnlyAsPreviewed(t *testing.T) {
	p, _, _ := twoAgents(t)
	lane := p.worktree("lane")
	id := lane.loses(lane.session("red"), lane.session("blue"), "a.txt")
	person, agent, viewer := p.token("ann", "person"), p.token("bot", "agent"), p.token("vic", "viewer")
	s := p.site().as(person)

	seen := s.as(viewer).previewOf(id)
	justID := string(encode(args{"id": id}))
	for _, token := range []string{agent, viewer} {
		s.as(token).gives(403, "POST /api/v1/restore", seen)
		s.as(token).gives(403, "POST /api/v1/timeline.dismiss", justID)
	}
	s.gives(400, "POST /api/v1/restore", justID)
	s.gives(403, "POST /api/v1/restore", string(encode(args{"id": id, "to": "old"})))
	s.gives(403, "GET /view/restore?input="+url.QueryEscape(seen), "")
	lane.holds("a.txt", committedText)

	lane.write("a.txt", committedText+"four\n")
	p.says(s.gives(409, "POST /api/v1/restore", seen), "since the preview")
	lane.holds("a.txt", committedText+"four\n")

	if reply := s.gives(200, "POST /api/v1/restore", s.previewOf(id)); strings.Contains(reply, lane.dir) {
		t.Errorf("the machine's folders are named in %s", reply)
	}
	lane.holds("a.txt", precious+"four\n")
	p.holds("a.txt", committedText)
	p.noLoss()
}

func TestThePulseFollowsWhatIsNoOp(t *testing.T) {
	p, red, blue := twoAgents(t)
	id := p.loses(red, blue, "a.txt")
	s := p.site()
	pulse := func() string { return s.gives(200, "GET /pulse", "") }
	settled := func() string {
		time.Sleep(1300 * time.Millisecond) // the server looks once a second
		return pulse()
	}

	before := settled()
	for action, input := range map[string]args{
		"status": {}, "timeline": {}, "why": {"path": "a.txt"},
		"timeline.show": {"id": id, "restore": true}, "timeline.owners": {"path": "a.txt"},
	} {
		s.gives(200, "GET /view/"+action+"?input="+url.QueryEscape(string(encode(input))), "")
	}
	if settled() != before {
		t.Error("the dashboard's own reads change the pulse")
	}

	for what, do := range map[string]func(){
		"a step":        func() { blue.runs("echo more >> b.txt") },
		"a closed loss": func() { p.person().ok("timeline", "dismiss", id) },
		"a pause":       func() { p.write(".git/belay/pauses.json", "[]") },
		"a queue":       func() { p.write(".git/belay/merges/main.json", "{}") },
	} {
		before := pulse()
		do()
		for deadline := time.Now().Add(10 * time.Second); pulse() == before; time.Sleep(25 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s does not change the pulse", what)
			}
		}
	}
}
