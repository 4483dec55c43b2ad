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

// Pack holds the bytes of one change's files, before and after. It is a zip file whose entries are named by their
// SHA-256, so that a change costs one sync however many files it has, and people can open it without Belay.
type Pack struct {
	name    string
	archive *zip.ReadCloser
	entries map[string]*zip.File
}

// WritePack makes a new, durable pack of both sides of some steps.
func WritePack(name string, steps []tree.Step) error {
	return fsx.Create(name, packMode, packOf(steps))
}

const packMode = 0o600

func packOf(steps []tree.Step) func(io.Writer) error {
	return func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 32<<10)
		if err := writeArchive(buffer, steps); err != nil {
			return err
		}
		return buffer.Flush()
	}
}

func writeArchive(w io.Writer, steps []tree.Step) error {
	archive := zip.NewWriter(w)
	packed := map[string]bool{}

	for _, s := range steps {
		for _, file := range []tree.File{s.Before, s.After} {
			if !file.Exists() || packed[file.SHA256] {
				continue
			}
			packed[file.SHA256] = true

			entry, err := archive.CreateHeader(&zip.FileHeader{Name: file.SHA256, Method: zip.Store})
			if err != nil {
				return err
			}
			if _, err := entry.Write(file.Data); err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

// PackAt returns the pack in a file. It is opened on first use, and the caller closes it.
func PackAt(name string) *Pack { return &Pack{name: name} }

// File returns a version, once it has checked its bytes. One that is missing or damaged is blob.ErrLost.
func (p *Pack) File(image record.Image) (tree.File, error) {
	if !image.Exists() {
		return tree.File{Image: image}, nil
	}

	data, err := p.read(image.SHA256)
	if err != nil {
		return tree.File{}, err
	}
	return tree.File{Image: image, Data: data}, nil
}

// All returns every version that is whole.
func (p *Pack) All() ([]blob.Blob, error) {
	if err := p.open(); err != nil {
		return nil, err
	}

	var versions []blob.Blob
	for sum := range p.entries {
		if data, err := p.read(sum); err == nil {
			versions = append(versions, blob.Blob{Sum: sum, Data: data})
		}
	}
	return versions, nil
}

// Close releases the pack's file.
func (p *Pack) Close() {
	if p.archive != nil {
		_ = p.archive.Close() // it was only read
	}
}

// open fails with blob.ErrLost if the pack is missing or damaged. Any other failure may go away.
func (p *Pack) open() error {
	if p.archive != nil {
		return nil
	}

	archive, err := zip.OpenReader(p.name)
	if err != nil {
		_, isSystems := errors.AsType[*fs.PathError](err)
		if isSystems && !fsx.Missing(err) {
			return err
		}
		return blob.ErrLost
	}

	p.archive = archive
	p.entries = map[string]*zip.File{}
	for _, entry := range archive.File {
		p.entries[entry.Name] = entry
	}
	return nil
}

func (p *Pack) read(sum string) ([]byte, error) {
	err := p.open()
	if errors.Is(err, blob.ErrLost) {
		return nil, blob.Lost(sum)
	}
	if err != nil {
		return nil, err
	}

	entry, ok := p.entries[sum]
	if !ok {
		return nil, blob.Lost(sum)
	}
	r, err := entry.Open()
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
