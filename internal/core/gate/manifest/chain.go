package manifest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// Chain holds the versions of one file to which some changes lead from a first one.
type Chain map[version]bool

// version is a file as far as git keeps it.
type version struct {
	sum  string
	mode string
}

// Follow takes every change that starts where the first version is, or where another that it took ends. Their order
// does not matter.
func Follow(first tree.File, changes []record.File) Chain {
	startingAt := map[version][]record.File{}
	for _, f := range changes {
		for _, v := range versionsOf(f.Before, f.BeforeLF) {
			startingAt[v] = append(startingAt[v], f)
		}
	}

	chain := Chain{}
	queue := versionsInGit(first)
	for len(queue) > 0 {
		v := queue[0]
		queue = queue[1:]
		if chain[v] {
			continue
		}

		chain[v] = true
		for _, f := range startingAt[v] {
			queue = append(queue, versionsOf(f.After, f.AfterLF)...)
		}
	}
	return chain
}

// Reaches reports whether the chain leads to a file.
func (c Chain) Reaches(file tree.File) bool { return slices.ContainsFunc(versionsInGit(file), c.has) }

// Takes reports whether a change is part of the chain.
func (c Chain) Takes(f record.File) bool {
	return slices.ContainsFunc(versionsOf(f.Before, f.BeforeLF), c.has)
}

func (c Chain) has(v version) bool { return c[v] }

// versionsOf returns an image's version and, if otherSum is set, the one that git may hold in its place.
func versionsOf(image record.Image, otherSum string) []version {
	mode := tree.GitMode(image)
	all := []version{{sum: image.SHA256, mode: mode}}
	if otherSum != "" {
		all = append(all, version{sum: otherSum, mode: mode})
	}
	return all
}

// versionsInGit returns what a file in git stands for: itself, and what it points to in Git LFS.
func versionsInGit(file tree.File) []version { return versionsOf(file.Image, lfsSum(file.Data)) }

// lfsSum returns the hash in a Git LFS pointer, or "" if the data is none.
func lfsSum(data []byte) string {
	const (
		header  = "version https://git-lfs.github.com/spec/v1\n"
		longest = 1024
	)
	if len(data) >= longest || !bytes.HasPrefix(data, []byte(header)) {
		return ""
	}

	_, rest, _ := strings.Cut(string(data), "\noid sha256:")
	sum, _, _ := strings.Cut(rest, "\n")
	return sum
}
