package exchange

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/session/review"
)

// These types are Agent Trace 0.1.0, whose specification is at https://agent-trace.dev.

const (
	traceVersion = "0.1.0"
	traceTool    = "belay"
	maxModelID   = 250
)

type traceRecord struct {
	Version   string    `json:"version"`
	ID        string    `json:"id"`
	Timestamp time.Time `json:"timestamp"`
	VCS       struct {
		Type     string `json:"type"`
		Revision string `json:"revision"`
	} `json:"vcs"`
	Tool struct {
		Name string `json:"name"`
	} `json:"tool"`
	Files []traceFile `json:"files"`
}

type traceFile struct {
	Path          string         `json:"path"`
	Conversations []conversation `json:"conversations"`
}

// conversation is one writer's lines in a file.
type conversation struct {
	writer
	Ranges []lineRange `json:"ranges"`
}

type writer struct {
	Contributor contributor `json:"contributor"`
	Metadata    struct {
		Belay struct {
			Agent     string             `json:"agent"`
			Certainty timeline.Certainty `json:"certainty"`
		} `json:"dev.belay,omitzero"`
	} `json:"metadata,omitzero"`
}

type contributor struct {
	Type    string `json:"type"`
	ModelID string `json:"model_id,omitempty"`
}

// The types of contributor.
const (
	byAI      = "ai"
	byHuman   = "human"
	byBoth    = "mixed"
	byUnknown = "unknown"
)

type lineRange struct {
	Start int `json:"start_line"`
	End   int `json:"end_line"`
}

// traceOf describes a commit. isClaimed reports whether an agent has called a version of a file its own work.
func traceOf(m timeline.Made, isClaimed func(timeline.MadeFile) bool) traceRecord {
	r := traceRecord{Version: traceVersion, ID: traceID(m.ID), Timestamp: m.Committed.UTC(), Files: []traceFile{}}
	r.VCS.Type, r.VCS.Revision = "git", m.ID
	r.Tool.Name = traceTool

	for _, f := range m.Files {
		if len(f.Added) > 0 {
			mayBeUnhooked := m.IsBelays() || isClaimed(f)
			r.Files = append(r.Files, traceFile{f.Path, conversationsOf(f.Added, mayBeUnhooked)})
		}
	}
	return r
}

// traceID makes a UUID of version 8 that is the same for a commit in any clone.
func traceID(commit string) string {
	sum := sha256.Sum256([]byte("agent-trace\x00" + commit))
	sum[6] = sum[6]&0x0f | 0x80
	sum[8] = sum[8]&0x3f | 0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func conversationsOf(added []timeline.AddedLine, mayBeUnhooked bool) (all []conversation) {
	current := 0
	for i, line := range added {
		if i == 0 || line.Owner != added[i-1].Owner || line.IsReworked != added[i-1].IsReworked {
			w := writerOf(line, mayBeUnhooked)
			current = slices.IndexFunc(all, func(c conversation) bool { return c.writer == w })
			if current < 0 {
				current = len(all)
				all = append(all, conversation{writer: w})
			}
		}
		all[current].add(line.Number)
	}
	return all
}

func (c *conversation) add(line int) {
	if last := len(c.Ranges) - 1; last >= 0 && c.Ranges[last].End == line-1 {
		c.Ranges[last].End = line
		return
	}
	c.Ranges = append(c.Ranges, lineRange{line, line})
}

// writerOf says no more of a line than is known. An agent without hooks writes as a person does, from outside.
func writerOf(line timeline.AddedLine, mayBeUnhooked bool) (w writer) {
	owner := line.Owner
	switch {
	case owner == nil, owner.Cosmetic, owner.IsOutside() && mayBeUnhooked:
		w.Contributor.Type = byUnknown
	case line.IsReworked:
		w.Contributor.Type = byBoth
	case owner.IsPersons():
		w.Contributor.Type = byHuman
	case owner.IsAgents():
		w.Contributor.Type = byAI
		w.Metadata.Belay.Agent, w.Metadata.Belay.Certainty = owner.Name(), owner.Certainty
		if agent, isKnown := owner.One(); isKnown {
			w.Contributor.ModelID = modelID(agent.Model)
		}
	default:
		w.Contributor.Type = byUnknown
	}
	return w
}

// modelID puts a model's maker before its name, where the harness did not and the name tells.
func modelID(model string) string {
	if vendor := review.Vendor(model); vendor != "" && !strings.Contains(model, "/") {
		model = vendor + "/" + model
	}
	isChosenLater := model == "auto" || model == "default"
	if isChosenLater || len(model) > maxModelID {
		return ""
	}
	return model
}
