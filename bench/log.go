package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// Starting 100,000 commands would take most of an hour, so their ops are written here, as docs/log.md has them.

const opsPerSegment = 200

// publishLog puts some ops on the project's remote. Two in three make a task or a note, and the third ends that task.
func (p project) publishLog(ops int) error {
	id, err := p.id()
	if err != nil {
		return err
	}

	tree := p
	tree.dir += "-log"
	if err := tree.write("BELAY", "A log.\n"); err != nil {
		return err
	}

	w := logWriter{project: id, words: newProse(1)}
	for w.count < ops {
		var segment strings.Builder
		for end := min(w.count+opsPerSegment, ops); w.count < end; {
			segment.WriteString(w.next())
		}
		name := sum(segment.String())
		if err := tree.write(filepath.Join("ops", name[:2], name+".jsonl"), segment.String()); err != nil {
			return err
		}
	}

	if err := succeed(tree.command("git", "init", "--quiet")); err != nil {
		return err
	}
	if err := tree.commit(); err != nil {
		return err
	}
	return succeed(tree.command("git", "push", "--quiet", p.remoteDir(), "HEAD:refs/belay/log"))
}

func (p project) id() (string, error) {
	data, err := os.ReadFile(filepath.Join(p.dir, ".belay", "config.toml"))
	if err != nil {
		return "", err
	}

	var config struct{ Project string }
	err = toml.Unmarshal(data, &config)
	return config.Project, err
}

// logWriter spells ops. Their text is plain ASCII, which %q quotes as JSON does.
type logWriter struct {
	project string
	words   prose
	count   int

	bodies       []string // of the op that is being made
	lastOp       string
	task, taskOp string // the latest task, and the op that made it
}

// next returns the line of one more op.
func (w *logWriter) next() string {
	switch w.count % 3 {
	case 0:
		w.task = w.hex(20)
		line := w.op("task.add", 1, w.creation(w.task, "task"))
		w.taskOp = w.lastOp
		return line
	case 1:
		return w.op("remember", 1, w.creation(w.hex(20), "fact"))
	default:
		const ending = `{"record":%q,"saw":[%q],"writes":[{"field":"status","value":"done"}]}`
		return w.op("task.done", 2, fmt.Sprintf(ending, w.task, w.taskOp))
	}
}

func (w *logWriter) creation(id, kind string) string {
	const change = `{"record":%q,"writes":[{"field":"kind","value":%q},{"field":"title","body":%q},` +
		`{"field":"body","body":%q}]}`
	return fmt.Sprintf(change, id, kind, w.body(w.words.text(7)), w.body(w.words.text(60)))
}

func (w *logWriter) op(action string, clock int, change string) string {
	const layout = `{"v":1,"project":%q,"nonce":%q,"clock":%d,"time":%q,"action":%q,` +
		`"actor":{"id":"bench","name":%q},"changes":[%s]}`

	at := time.Unix(1_700_000_000+60*int64(w.count), 0).UTC().Format(time.RFC3339)
	header := fmt.Sprintf(layout, w.project, w.hex(32), clock, at, action, w.body("bench"), change)
	line := fmt.Sprintf(`{"header":%s,"bodies":[%s]}`+"\n", header, strings.Join(w.bodies, ","))

	w.bodies = nil
	w.lastOp = sum(header)
	w.count++
	return line
}

// body keeps a text for the op, and returns its digest.
func (w *logWriter) body(text string) string {
	salt := w.hex(32)
	w.bodies = append(w.bodies, fmt.Sprintf(`{"salt":%q,"text":%q}`, salt, text))
	return sum(salt + text)
}

func (w *logWriter) hex(length int) string {
	return fmt.Sprintf("%016x%016x", w.words.Uint64(), w.words.Uint64())[:length]
}

func sum(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }
