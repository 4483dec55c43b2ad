package journal

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// Pack holds the bytes of one change's files, before and after. It is a zip
// file whose entries are named by their SHA-256, so that a change costs one
// sync however many files it has, and people can open it without Belay.
type Pack struct {
	name    string
	zip     *zip.ReadCloser
	entries map[string]*zip.File
}

// ErrLost means that a version cannot be had from a pack, now or later.
var ErrLost = errors.New("was pruned or is damaged")

func lost(sum string) error { return fmt.Errorf("the copy of version %.12s %w", sum, ErrLost) }

// KeptDir is where the packs of finished changes are.
func KeptDir(repo git.Repo) string { return filepath.Dir(keptPack(repo.StateDir(), "any")) }

func keptPack(state, change string) string {
	return filepath.Join(state, "images", filepath.Base(change)+".zip")
}

// Kept returns the pack of a finished change. It is opened on first use.
func Kept(repo git.Repo, change string) *Pack { return &Pack{name: keptPack(repo.StateDir(), change)} }

// PackAt returns the pack in a file. It is opened on first use.
func PackAt(name string) *Pack { return &Pack{name: name} }

// WritePack makes a new, durable pack of both sides of some steps.
func WritePack(name string, steps []tree.Step) error {
	return fsx.Create(name, 0o600, func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 32<<10)
		archive := zip.NewWriter(buffer)
		packed := map[string]bool{"": true}
		for _, s := range steps {
			for _, file := range []tree.File{s.Before, s.After} {
				if packed[file.SHA256] {
					continue
				}
				packed[file.SHA256] = true
				entry, err := archive.CreateHeader(&zip.FileHeader{Name: file.SHA256, Method: zip.Store})
				if err == nil {
					_, err = entry.Write(file.Data)
				}
				if err != nil {
					return err
				}
			}
		}
		return errors.Join(archive.Close(), buffer.Flush())
	})
}

// File returns a version, once it has checked its bytes.
func (p *Pack) File(image record.Image) (file tree.File, err error) {
	if file.Image = image; image.Exists() {
		file.Data, err = p.read(image.SHA256)
	}
	return file, err
}

func (p *Pack) read(sum string) ([]byte, error) {
	if p.zip == nil {
		archive, err := zip.OpenReader(p.name)
		if _, unreadable := errors.AsType[*fs.PathError](err); unreadable && !fsx.Missing(err) {
			return nil, err
		} else if err != nil {
			return nil, lost(sum)
		}
		p.zip, p.entries = archive, map[string]*zip.File{}
		for _, entry := range archive.File {
			p.entries[entry.Name] = entry
		}
	}
	if p.entries[sum] == nil {
		return nil, lost(sum)
	}
	r, err := p.entries[sum].Open()
	if err != nil {
		return nil, lost(sum)
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, schema.MaxContent))
	if err != nil || fsx.Sum(data) != sum {
		return nil, lost(sum)
	}
	return data, nil
}

// Close releases the pack's file.
func (p *Pack) Close() {
	if p.zip != nil {
		_ = p.zip.Close() // it was only read
	}
}
