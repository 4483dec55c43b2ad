// Package ports gives out blocks of TCP ports, so that programs in different worktrees can listen side by side.
//
// A block is held for as long as its holder's file has its number. So it comes free with that file, and nothing is left
// to clean up after a crash.
package ports

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// The blocks end below the ports that systems use for outgoing connections, and below those of Kubernetes' nodes.
const (
	lowest    = 20000
	blockSize = 10
	blocks    = 1000
)

// holderName is a worktree's file, in its own part of git's folder. Git deletes it with the worktree.
const holderName = "belay-port"

// Variable returns the entry of an environment that tells a program the first of its ports.
func Variable(port int) string { return "BELAY_PORT=" + strconv.Itoa(port) }

// Of returns the first port of a worktree's block, or 0 if it has none.
func Of(repo git.Repo) int { return heldBy(repo.Own(holderName)) }

// Assign gives a worktree a block, unless it has one, and returns its first port.
func Assign(ctx context.Context, repo git.Repo) (int, error) {
	unlock, err := fsx.Lock(ctx, statedir.Of(repo).PortsLock(), fsx.Forever)
	if err != nil {
		return 0, err
	}
	defer unlock()

	if port := Of(repo); port != 0 {
		return port, nil
	}
	return Take(ctx, repo, repo.Own(holderName))
}

// Take finds a block that nobody holds or listens on, and writes its first port to the file holder.
func Take(ctx context.Context, repo git.Repo, holder string) (int, error) {
	register, unlock, err := openRegister(ctx)
	if err != nil {
		return 0, err
	}
	defer unlock()

	// The register is a cache, and may have been emptied.
	inClone := heldInClone(repo)

	// Each clone starts elsewhere, which keeps most of those apart that share no register, such as other users'.
	start := int(crc32.ChecksumIEEE([]byte(repo.CommonDir)) % blocks)
	for i := range blocks {
		port := lowest + (start+i)%blocks*blockSize
		entry := filepath.Join(register, strconv.Itoa(port))
		lastHolder, _ := os.ReadFile(entry) // most have never had one
		if inClone[port] || heldBy(string(lastHolder)) == port || isInUse(port) {
			continue
		}

		if err := os.WriteFile(entry, []byte(holder), 0o600); err != nil {
			return 0, err
		}
		return port, os.WriteFile(holder, []byte(strconv.Itoa(port)), 0o666)
	}

	const message = "no %d ports in a row are free from %d to %d"
	return 0, fault.New(fault.IO, message, blockSize, lowest, lowest+blocks*blockSize-1).
		WithHint("`belay dispatch clean` frees those of the lanes that have landed.")
}

func heldBy(holder string) int {
	data, _ := os.ReadFile(holder)        // then it holds none
	port, _ := strconv.Atoi(string(data)) // nor if it was cut short
	return port
}

func heldInClone(repo git.Repo) map[int]bool {
	dir := filepath.Join(repo.CommonDir, "worktrees")
	linked, _ := os.ReadDir(dir) // there may be none

	held := map[int]bool{}
	for _, worktree := range linked {
		held[heldBy(filepath.Join(dir, worktree.Name(), holderName))] = true
	}
	return held
}

// openRegister locks the folder that names each block's last holder, for all of the user's repositories. An agent's
// sandbox may leave only the temporary folder open.
func openRegister(ctx context.Context) (dir string, unlock func(), err error) {
	places := []string{filepath.Join(os.TempDir(), fmt.Sprint("belay-ports-", os.Getuid()))}
	if cache, err := os.UserCacheDir(); err == nil {
		places = []string{filepath.Join(cache, "belay-ports"), places[0]}
	}

	var failures []error
	for _, place := range places {
		unlock, err := lockFolder(ctx, place)
		if err == nil {
			return place, unlock, nil
		}
		failures = append(failures, err)
	}
	return "", nil, fmt.Errorf("there is no place to note which ports are taken: %w", errors.Join(failures...))
}

// lockFolder fails for a folder that is another's, or cannot be written.
func lockFolder(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() || !fsx.IsOwn(info) {
		return nil, fmt.Errorf("%s is not a folder of your own", dir)
	}

	lock := filepath.Join(dir, "lock")
	if err := os.WriteFile(lock+".probe", nil, 0o600); err != nil {
		return nil, err
	}
	return fsx.Lock(ctx, lock, fsx.Forever)
}

// isInUse reports whether something listens on a port of a block. An address on which nothing at all can listen, as
// without IPv6 or in a sandbox, says nothing.
func isInUse(first int) bool {
	for _, host := range []string{"127.0.0.1", "::1"} {
		for port := first; port < first+blockSize; port++ {
			if !canListen(host, port) && canListen(host, 0) {
				return true
			}
		}
	}
	return false
}

func canListen(host string, port int) bool {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return false
	}
	_ = listener.Close() // nothing was sent
	return true
}
