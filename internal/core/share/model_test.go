package share

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var seeds = flag.Uint64("seeds", 3, "how many stories the model test plays")

// declaration is a function in the model of a file. Functions differ only in their names and one statement, so that a
// diff has every chance to confuse them.
type declaration struct {
	name        string
	inHead, now string // its statement; "" if it is not there
	owner       string // of the difference
}

func render(file []declaration, statement func(declaration) string) string {
	text := "package p\n"
	for _, d := range file {
		if body := statement(d); body != "" {
			text += function(d.name, body+"\n\tif err != nil {\n\t\treturn\n\t}")
		}
	}
	return text
}

func inHead(d declaration) string { return d.inHead }

func inTree(d declaration) string { return d.now }

func TestAgentsCommitInAnyOrder(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			playStory(t, rand.New(rand.NewPCG(seed, 0)))
		})
	}
}

func playStory(t *testing.T, random *rand.Rand) {
	var file []declaration
	for n := range 5 {
		file = append(file, declaration{name: fmt.Sprint("old", n), inHead: "start()", now: "start()"})
	}
	s := newScene(t, map[string]string{"f.go": render(file, inHead)})
	agents := []string{"red", "blue", "green", "grey"}

	var story []string
	defer func() { t.Log(strings.Join(story, "\n")) }()
	commit := func(name string) {
		story = append(story, name+" commits")
		s.commit(name)
		for i, d := range file {
			if d.owner == name {
				file[i].inHead, file[i].owner = d.now, ""
			}
		}
		got, want := sorted(s.git("show", "HEAD:f.go")), sorted(render(file, inHead))
		if got != want {
			t.Fatal(udiff.Unified("want", "HEAD", want, got))
		}
	}

	for turn := range 30 {
		name := agents[random.IntN(len(agents))]
		at := random.IntN(len(file))
		isFree := file[at].now != "" && (file[at].owner == "" || file[at].owner == name)
		kind := random.IntN(6)
		switch {
		case kind == 0:
			commit(name)
			continue
		case kind == 1 && isFree:
			file[at].now, file[at].owner = "", name
		case kind <= 3 && isFree:
			file[at].now, file[at].owner = fmt.Sprintf("%s(%d)", name, turn), name
		default:
			file = slices.Insert(file, at, declaration{name: fmt.Sprint(name, turn), now: "start()", owner: name})
		}
		story = append(story, fmt.Sprintf("%s: %+v at %d", name, file[at], at))
		s.write(name, "f.go", render(file, inTree))
	}

	for _, i := range random.Perm(len(agents)) {
		commit(agents[i])
	}
	if status := s.git("status", "--porcelain"); status != "" {
		t.Errorf("in the end git's status is %q", status)
	}
}

// sorted puts a file's functions in order, since the tree does not show on which side of a deleted one a new one is.
func sorted(text string) string {
	const start = "\nfunc "
	return strings.Join(slices.Sorted(strings.SplitSeq(text, start)), start)
}
