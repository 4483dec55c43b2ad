package mission

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxFiled bounds the tasks that one phase files.
const maxFiled = 200

// scan files what it finds as tasks. It fails only if it could not look at everything.
func (a *attempt) scan() (string, error) {
	there := a.c.Copy(a.ctx)
	there.Repo = a.repo
	audit, err := gate.AuditDeps(there.Ctx, there.Repo, there.Config, "", nil)
	findings, secretsErr := a.credentials()
	own, scannerErr := a.scanner()
	if err := cmp.Or(err, secretsErr, scannerErr, audit.Doubts()); err != nil {
		return "", fmt.Errorf("the scan is not whole: %w", err)
	}
	for _, f := range audit.Findings {
		findings = append(findings, f.File+": "+f.String())
	}
	findings = append(findings, own...)
	detail := "the scan has " + text.Count(len(findings), "finding")
	if len(findings) > maxFiled {
		detail += fmt.Sprintf(", of which the first %d are filed", maxFiled)
	}
	return detail, a.save(record.Running, func(tx *store.Tx) error {
		err := a.file(tx, findings, "Found by the scan", "security")
		a.phase.Answer = text.Clip(worker.Clean(strings.Join(findings, "\n")), 32<<10)
		a.phase.Proofs = append(a.phase.Proofs, Proof{string(scan), true, detail}) // with its tasks, so that it never runs twice
		return err
	})
}

func (a *attempt) credentials() (findings []string, err error) {
	files, err := a.repo.Files(a.ctx, ".")
	for _, file := range files {
		if info, missing := os.Lstat(a.repo.Path(file)); missing == nil && info.Mode().IsRegular() && info.Size() <= 16*schema.MaxText {
			data, readErr := os.ReadFile(a.repo.Path(file))
			for _, found := range secret.Find(string(data)) {
				findings = append(findings, fmt.Sprintf("%s:%d holds what looks like a credential (%s)", file, found.Line, found.Kind))
			}
			err = cmp.Or(err, readErr)
		}
	}
	return findings, err
}

// scanner runs the project's own. Many end with the status 1 when they find something.
func (a *attempt) scanner() (findings []string, err error) {
	command := a.c.Config.Mission.Scan
	if len(command) == 0 {
		return nil, nil
	}
	var stdout strings.Builder
	exit, said, err := a.exec(command, &stdout)
	findings = slices.DeleteFunc(strings.Split(stdout.String(), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if err == nil && (exit > 1 || exit == 1 && len(findings) == 0) {
		err = fmt.Errorf("%s ended with status %d: %s", guard.Spell(command), exit, said)
	}
	return findings, err
}

// measure runs the project's benchmark, for a baseline or against it.
func (a *attempt) measure() (string, error) {
	var stdout strings.Builder
	command := a.c.Config.Mission.Benchmark
	exit, said, err := a.exec(command, &stdout)
	m := regexp.MustCompile(`(?:^|[\s=:])(\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)([^\d\n]*)\s*$`).FindStringSubmatch(stdout.String())
	switch {
	case err != nil:
		return "", err
	case exit != 0:
		return "", fmt.Errorf("%s ended with status %d: %s", guard.Spell(command), exit, said)
	case m == nil:
		return "", fmt.Errorf("the last line that %s prints has no number", guard.Spell(command))
	}
	now, err := strconv.ParseFloat(m[1], 64)
	if err != nil {
		return "", err
	}
	if a.phase.Measure, a.phase.Unit = &now, strings.TrimSpace(m[2]); a.step.DoneWhen.Engine == baseline {
		a.phase.Answer = fmt.Sprintf("%s measures %g, and less is better.", guard.Spell(command), now)
		return fmt.Sprintf("the baseline is %g", now), nil
	}
	was, by := a.m.chore(baseline).Measure, cmp.Or(a.step.DoneWhen.By, 2)
	if was == nil {
		return "", errors.New("there is no baseline")
	} else if unit := a.m.chore(baseline).Unit; unit != a.phase.Unit {
		return "", fmt.Errorf("the benchmark measures %g %s, and the baseline is in another unit: %g %s", now, a.phase.Unit, *was, unit)
	} else if now >= *was || now*100 > *was*float64(100-by) {
		return "", fmt.Errorf("the benchmark measures %g, which is not %d%% below the baseline of %g", now, by, *was)
	}
	return fmt.Sprintf("the benchmark went from %g to %g", *was, now), nil
}

// markers returns the tasks that an answer asks for. One in a block of code is only quoted.
func markers(answer string) (titles []string) {
	marker, quoting := regexp.MustCompile(`^\s*(?:[-*]\s+|\d+\.\s+)?(?:\[ \]\s+)?(?:\*\*)?TASK(?:\*\*)?:(?:\*\*)?\s*(\S.*)`), false
	for line := range strings.Lines(answer) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			quoting = !quoting
		} else if m := marker.FindStringSubmatch(line); m != nil && !quoting {
			titles = append(titles, m[1])
		}
	}
	return titles
}

func (a *attempt) fileMarkers(tx *store.Tx) error { return a.file(tx, a.notes, "Asked for", "") }

// file makes a task of each title, unless the mission has filed it already or it is still open from another.
func (a *attempt) file(tx *store.Tx, titles []string, how, tag string) error {
	for _, title := range titles {
		title = text.Clip(text.Line(worker.Clean(title)), record.TitleLength)
		id, ref, err := filedBefore(tx, a.m.ID, title)
		if err != nil {
			return err
		} else if len(a.phase.Filed) == maxFiled {
			a.c.Warn("the phase %s files only its first %d tasks", a.step.Name, maxFiled)
			return nil
		}
		if id == "" {
			d := tx.Create(record.Task)
			d.Set(record.Title, title)
			d.Set(record.Body, fmt.Sprintf("%s in the phase %s of mission %s.", how, a.step.Name, a.m.Item))
			d.Set(record.Ref, ref)
			d.Add(record.Tags, tag)
			d.Add(record.Related, a.m.ID)
			id = d.Base.ID
			if err := tx.Seal(); err != nil { // so that a repeat finds it
				return err
			}
		}
		if !slices.Contains(a.phase.Filed, id) {
			a.phase.Filed = append(a.phase.Filed, id)
		}
	}
	return nil
}

func filedBefore(tx *store.Tx, mission, title string) (id, freeRef string, err error) {
	for _, key := range []string{"", mission} {
		ref := "filed-" + fsx.Sum([]byte(key + fsx.Fold(strings.TrimRight(title, "."))))[:12]
		task, err := tx.First(store.Query{Where: "ref = ?", Args: []any{ref}})
		if task == nil {
			return "", ref, err
		} else if id = task.ID; !record.Task.Finished(task.Standing()) || slices.Contains(task.List(record.Related), mission) {
			break
		}
	}
	return id, "", nil
}
