package journal

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"io/fs"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fsx"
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

// All returns every version that is whole.
func (p *Pack) All() (versions []blob.Blob, err error) {
	if err := p.open(); err != nil {
		return nil, err
	}
	for sum := range p.entries {
		if data, err := p.read(sum); err == nil {
			versions = append(versions, blob.Blob{Sum: sum, Data: data})
		}
	}
	return versions, nil
}

func (p *Pack) open() error {
	if p.zip != nil {
		return nil
	}
	archive, err := zip.OpenReader(p.name)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable && !fsx.Missing(err) {
		return err
	}
	if err != nil {
		return blob.ErrLost
	}
	p.zip, p.entries = archive, map[string]*zip.File{}
	for _, entry := range archive.File {
		p.entries[entry.Name] = entry
	}
	return nil
}

func (p *Pack) read(sum string) ([]byte, error) {
	if err := p.open(); err != nil && !errors.Is(err, blob.ErrLost) {
		return nil, err
	}
	if p.entries[sum] == nil {
		return nil, blob.Lost(sum)
	}
	r, err := p.entries[sum].Open()
	if err != nil {
		return nil, blob.Lost(sum)
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, schema.MaxContent))
	if err != nil || fsx.Sum(data) != sum {
		return nil, blob.Lost(sum)
	}
	return data, nil
}

// Close releases the pack's file.
func (p *Pack) Close() {
	if p.zip != nil {
		_ = p.zip.Close() // it was only read
	}
}
