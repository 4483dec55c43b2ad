package worktree

import (
	"bytes"
	"context"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// givenName is the file of a worktree's given, in its own part of git's folder. Git deletes it with the worktree.
const givenName = "belay-given"

// given is what a worktree has got so that it can run. None of that is anybody's work until it is changed.
type given struct {
	repo git.Repo

	Files   map[string]stamp // ignored files, as they were copied or as the set-up left them; none of a cache
	Private []string         // the copies that are searched for secrets

	Copying  []string // the files of a copying that has begun and not ended
	IsCopied bool

	IsSettingUp bool            // a set-up has begun and not ended
	Work        map[string]bool // the ignored files that were somebody's work when it began
	Setup       []string        // the command that has succeeded
}

// stamp changes with any write to a file, even one that sets its time back.
type stamp struct {
	Size, Modified, Changed int64
	Mode                    fs.FileMode
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{
		Size:     info.Size(),
		Modified: info.ModTime().UnixNano(),
		Changed:  fsx.Changed(info).UnixNano(),
		Mode:     info.Mode(),
	}
}

// loadGiven returns an empty one if there is none that can be read. Then all files count as work, and none is lost.
func loadGiven(repo git.Repo) *given {
	g := &given{repo: repo, Files: map[string]stamp{}}
	data, err := os.ReadFile(repo.Own(givenName))
	if err != nil {
		return g
	}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(g); err != nil {
		return &given{repo: repo, Files: map[string]stamp{}}
	}
	return g
}

func (g *given) save() error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(g); err != nil {
		return err
	}
	return fsx.Save(g.repo.Own(givenName), data.Bytes())
}

// note takes a file, as it is now, for a given one.
func (g *given) note(file string) {
	if info, err := os.Lstat(g.repo.Path(file)); err == nil {
		g.Files[file] = stampOf(info)
	}
}

// sort lists the files at or below an ignored path that are not as they were given, and says whether any are. What
// cannot be read may be work.
func (g *given) sort(ignored string) (work []string, hasGiven bool) {
	top := g.repo.Path(ignored)
	_ = filepath.Walk(top, func(name string, info fs.FileInfo, err error) error { // it never fails
		file := filepath.ToSlash(strings.TrimPrefix(name, g.repo.Root+string(filepath.Separator)))
		switch {
		case err != nil:
			work = append(work, file)
		case info.IsDir():
		case g.Files[file] == stampOf(info):
			hasGiven = true
		default:
			work = append(work, file)
		}
		return nil
	})
	return work, hasGiven
}

// workAt names the work at or below an ignored path. That is the path itself, unless it also has given files.
func (g *given) workAt(ignored string) []string {
	if len(g.Files) == 0 { // no need to see them all
		if holdsFiles(g.repo.Path(ignored)) {
			return []string{ignored}
		}
		return nil
	}

	work, hasGiven := g.sort(ignored)
	if hasGiven || len(work) == 0 {
		return work
	}
	return []string{ignored}
}

// otherFiles lists each ignored file that is not as it was given, apart from caches.
func (g *given) otherFiles(ctx context.Context) ([]string, error) {
	status, err := g.repo.Status(ctx, false)
	if err != nil {
		return nil, err
	}

	var files []string
	for _, ignored := range status.Ignored {
		if mayBeWork(g.repo, ignored) {
			work, _ := g.sort(ignored)
			files = append(files, work...)
		}
	}
	return files, nil
}
