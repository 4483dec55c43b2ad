package harness

import (
	"cmp"
	"encoding/json"
	"io"
	"io/fs"
	"path"
	"path/filepath"
)

// maxCodexHeader bounds the first line of a transcript, which has all of Codex's instructions.
const maxCodexHeader = 4 << 20

func (codexDialect) transcriptDir(getenv func(string) string, home string) string {
	return filepath.Join(cmp.Or(getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "sessions")
}

// transcripts finds a subagent's by its first line, since its name has only its own thread. It opens none that was
// begun before the session: both the folders' dates and the threads' ids grow with time.
func (codexDialect) transcripts(dir fs.FS, session string) []string {
	names := glob(dir, "*/*/*/rollout-*-"+session+".jsonl")
	if len(names) == 0 {
		return nil
	}

	firstDay := path.Dir(names[0])
	for _, day := range glob(dir, "*/*/*") {
		if day < firstDay {
			continue
		}
		for _, name := range glob(dir, day+"/rollout-*.jsonl") {
			thread := name[max(len(name)-len(session+".jsonl"), 0):]
			if thread > session+".jsonl" && codexSessionOf(dir, name) == session {
				names = append(names, name)
			}
		}
	}
	return names
}

// codexSessionOf returns the topmost thread of a transcript, or "" if its first line cannot be read yet.
func codexSessionOf(dir fs.FS, name string) string {
	info, err := fs.Lstat(dir, name)
	if err != nil || !info.Mode().IsRegular() { // a pipe would never open
		return ""
	}
	file, err := dir.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()

	var header struct {
		Payload struct {
			Session string `json:"session_id"`
		}
	}
	if err := json.NewDecoder(io.LimitReader(file, maxCodexHeader)).Decode(&header); err != nil {
		return ""
	}
	return header.Payload.Session
}

// readTranscript adds up the threads' own records. A token_count is only a least for the whole, since a subagent's may
// include its parent's.
func (codexDialect) readTranscript(line []byte, r *Report) {
	var event struct {
		Type    string
		Payload struct {
			Type     string
			Thread   string     `json:"thread_id"`
			OfThread codexUsage `json:"thread_token_usage"`
			Info     struct {
				Total codexUsage `json:"total_token_usage"`
			}
		}
	}
	if err := decodeLeniently(line, &event); err != nil {
		return
	}

	switch {
	case event.Type == "token_usage_record":
		r.countMessage(event.Payload.Thread, event.Payload.OfThread.usage())
	case event.Payload.Type == "token_count":
		r.countTotal(event.Payload.Info.Total.usage())
	}
}
