package watcher

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/sys/unix"

	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// answerWait is how long a look waits for the watcher, and the watcher for a look to take its answer.
const answerWait = 100 * time.Millisecond

// The names in the folder where the two meet.
const (
	lockName     = "lock"
	savedName    = "status"
	cookieFormat = "cookie-1 %s %d %s" // a position, and a random word. The number is the version of the answer
)

func meetingPlace(repo git.Repo) string { return statedir.Of(repo).Watcher(repo.Worktree) }

// position is a moment in the life of one watcher.
type position struct {
	Watcher string
	Answers int // that it has given
}

// answer is what may have changed since a position. A folder stands for all that is in it, and "." for everything.
type answer struct {
	Now      position
	Root     identity // of the folder that is watched
	Written  []string // files whose content or mode has changed
	Replaced []string // files and folders that have come or gone
	Unseen   []string // folders that are not watched
}

// ask drops a cookie where the watcher sees it. Events come in order, so the answer covers every earlier write.
// The cookie is a pipe, which carries that answer: unlike a socket it needs only the right to make a file.
func ask(dir string, since position, wait time.Duration) (answer, error) {
	word := rand.Text()
	draft := filepath.Join(dir, word)
	if err := unix.Mkfifo(draft, 0o600); err != nil {
		return answer{}, err
	}
	defer os.Remove(draft)

	pipe, err := os.OpenFile(draft, os.O_RDWR, 0) // to open it only for reading would wait for a writer
	if err != nil {
		return answer{}, err
	}
	defer pipe.Close()
	if err := pipe.SetReadDeadline(time.Now().Add(wait)); err != nil {
		return answer{}, err
	}

	cookie := filepath.Join(dir, fmt.Sprintf(cookieFormat, "@"+since.Watcher, since.Answers, word))
	if err := os.Rename(draft, cookie); err != nil {
		return answer{}, err
	}
	defer os.Remove(cookie)

	var a answer
	err = decode(pipe, &a)
	return a, err
}

// parseCookie returns the position that a cookie's name asks about.
func parseCookie(name string) (since position, isCookie bool) {
	var word string
	if _, err := fmt.Sscanf(name, cookieFormat, &since.Watcher, &since.Answers, &word); err != nil {
		return position{}, false
	}
	since.Watcher = since.Watcher[len("@"):]
	return since, true
}

// reply writes an answer to a cookie. It fails if the look has given up.
func reply(cookie string, a answer) error {
	pipe, err := os.OpenFile(cookie, os.O_WRONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer pipe.Close()

	if err := pipe.SetWriteDeadline(time.Now().Add(answerWait)); err != nil { // as for what is no pipe
		return err
	}
	return cbor.NewEncoder(pipe).Encode(a)
}

// decode reads one value, whose paths need not be UTF-8.
func decode(from io.Reader, value any) error {
	mode, err := cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32}.DecMode()
	if err != nil {
		return err
	}
	return mode.NewDecoder(bufio.NewReaderSize(from, 64<<10)).Decode(value)
}
