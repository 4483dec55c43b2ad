package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ErrTooLarge means that a bundle would be past its limit.
var ErrTooLarge = errors.New("the bundle is too large")

// Unpushed returns the latest of the commits of HEAD and the branches that no remote is known to have.
func (r Repo) Unpushed(ctx context.Context, most int) ([]string, error) {
	return r.runWords(ctx, "rev-list", "--ignore-missing", fmt.Sprint("-", most), "--branches", "HEAD",
		"--not", "--remotes", "--")
}

// Bundle packs HEAD, the branches and the tags. Unless the repository is small, it leaves out what a remote has.
func (r Repo) Bundle(ctx context.Context, limit int64) ([]byte, error) {
	args := []string{"bundle", "create", "--quiet", "-", "--ignore-missing", "--branches", "--tags", "HEAD"}
	if exists(filepath.Join(r.CommonDir, "shallow")) || r.objectBytes(ctx) > limit/2 {
		// Without deltas, its objects can be read without those of the remote.
		args = slices.Concat([]string{"-c", "pack.depth=0", "-c", "pack.window=0"}, args, []string{"--not"})
	}

	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := command(running, r.Root, append(args, "--remotes")...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}

	data, readErr := io.ReadAll(io.LimitReader(out, limit+1))
	if int64(len(data)) > limit {
		stop()
		_ = cmd.Wait() // it was killed
		return nil, ErrTooLarge
	}
	if err := errors.Join(readErr, cmd.Wait()); err != nil {
		return nil, fmt.Errorf("git bundle: %w", err)
	}
	return data, nil
}

// objectBytes returns the room that the objects take, or 0 if git cannot say.
func (r Repo) objectBytes(ctx context.Context) (size int64) {
	counts, _ := r.runLine(ctx, "count-objects", "-v")
	for line := range strings.SplitSeq(counts, "\n") {
		name, value, _ := strings.Cut(line, ": ")
		if name == "size" || name == "size-pack" {
			kib, _ := strconv.ParseInt(value, 10, 64) // git wrote it
			size += kib << 10
		}
	}
	return size
}

// BundleHeader is what a bundle says of itself.
type BundleHeader struct {
	Refs   map[string]string // commits by their refs' full names, and HEAD
	Needs  []string          // the commits that it builds on, and lacks
	Format string            // of its objects' ids
}

// ReadBundleHeader reads the lines before a bundle's pack.
func ReadBundleHeader(bundle []byte) BundleHeader {
	h := BundleHeader{Refs: map[string]string{}, Format: "sha1"}
	header, _, _ := bytes.Cut(bundle, []byte("\n\n"))
	for line := range strings.SplitSeq(string(header), "\n") {
		id, name, _ := strings.Cut(line, " ")
		format, isFormat := strings.CutPrefix(line, "@object-format=")
		switch {
		case isFormat:
			h.Format = format
		case strings.HasPrefix(id, "-"):
			h.Needs = append(h.Needs, id[1:])
		case id != "#" && name != "":
			h.Refs[name] = id
		}
	}
	return h
}

// BundleSign ends the first line of every bundle.
const BundleSign = " git bundle\n"

// IsBundle tells a bundle from a file that only mentions one.
func IsBundle(data []byte) bool {
	return bytes.HasPrefix(data, []byte("# v2"+BundleSign)) || bytes.HasPrefix(data, []byte("# v3"+BundleSign))
}

// BundleHolds reports whether any object in a bundle has a text. It unpacks them in a new folder inside another.
func BundleHolds(ctx context.Context, inside string, bundle []byte, text string) (bool, error) {
	dir, err := os.MkdirTemp(inside, "bundle-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)

	if _, err := Run(ctx, dir, "init", "--quiet", "--object-format="+ReadBundleHeader(bundle).Format); err != nil {
		return false, err
	}
	r := Repo{Root: dir}
	if err := r.Unbundle(ctx, bundle, nil); err != nil {
		return false, err
	}
	ids, err := r.runWords(ctx, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
	if err != nil {
		return false, err
	}

	objects := r.Objects(ctx)
	defer objects.Close()
	for _, id := range ids {
		data, err := objects.Read(id, math.MaxInt32-1)
		if err != nil {
			return false, err
		}
		if bytes.Contains(data, []byte(text)) {
			return true, nil
		}
	}
	return false, nil
}

// Unbundle adds a bundle's objects, and points some refs at them.
func (r Repo) Unbundle(ctx context.Context, bundle []byte, refs map[string]string) error {
	_, pack, _ := bytes.Cut(bundle, []byte("\n\n"))
	if _, err := r.runWithInput(ctx, pack, "index-pack", "--stdin", "--fix-thin"); err != nil {
		return err
	}

	var updates []byte
	for name, id := range refs {
		updates = fmt.Appendf(updates, "update %s %s\n", name, id)
	}
	_, err := r.runWithInput(ctx, updates, "-c", "core.hooksPath="+os.DevNull, "update-ref", "--stdin")
	return err
}

// FromBundle makes a repository in a folder, on a branch or, for "", on none. Files that are there already stay.
func FromBundle(ctx context.Context, dir string, bundle []byte, branch string) error {
	header := ReadBundleHeader(bundle)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if _, err := Run(ctx, dir, "init", "--quiet", "--object-format="+header.Format); err != nil {
		return err
	}

	r := Repo{Root: dir}
	head := header.Refs["HEAD"]
	delete(header.Refs, "HEAD")
	if err := r.Unbundle(ctx, bundle, header.Refs); err != nil {
		return err
	}
	setHead := []string{"symbolic-ref", "HEAD", "refs/heads/" + branch}
	if branch == "" {
		setHead = []string{"update-ref", "--no-deref", "HEAD", head}
	}
	if _, err := r.runUnhooked(ctx, nil, setHead...); err != nil {
		return err
	}
	if head == "" { // its branch has no commit yet
		return nil
	}

	if _, err := r.runUnhooked(ctx, nil, "read-tree", "HEAD"); err != nil {
		return err
	}
	missing, err := Run(ctx, dir, "ls-files", "-z", "--deleted")
	if err != nil {
		return err
	}
	_, err = r.runWithInput(ctx, missing, "checkout-index", "-z", "--stdin")
	return err
}
