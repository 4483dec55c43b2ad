//go:build !linux

package watcher

import (
	"context"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Run does nothing on this system.
func Run(context.Context, string) {}

// Exists finds no watcher on this system.
func Exists(git.Repo) bool { return false }

// Forget has nothing to drop on this system.
func Forget(git.Repo) bool { return true }

// Status finds no watcher on this system.
func Status(context.Context, git.Repo, []string) (status git.Status, isWatched bool, err error) {
	return git.Status{}, false, nil
}
