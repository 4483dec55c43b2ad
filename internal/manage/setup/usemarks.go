package setup

import (
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Several repositories may rely on what init has put into a harness's settings in the home folder. Each leaves a mark,
// and uninstall takes Belay out of those settings only with the last one.

// everyRepository is the owner of the mark that `init --user` leaves. Any other owner is a repository's .git folder.
const everyRepository = "user"

func useMarksDir(h *harness.Harness) string {
	dir, _ := config.UserDir() // there is a home, or userFiles has failed
	return filepath.Join(dir, "installed", h.Name)
}

func useMark(h *harness.Harness, owner string) string {
	return filepath.Join(useMarksDir(h), fsx.Sum([]byte(owner))[:20])
}

func (p *plan) addUseMark(h *harness.Harness, owner string) {
	p.setUnlisted(useMark(h, owner), []byte(owner+"\n"))
}

// removeOwnUseMark removes this repository's mark, and reports whether that was the last.
func (p *plan) removeOwnUseMark(h *harness.Harness) bool {
	own := useMark(h, p.repo.CommonDir)
	if !fsx.Exists(own) {
		return false
	}
	p.setUnlisted(own, nil)

	marks, _ := os.ReadDir(useMarksDir(h)) // if they cannot be counted, the settings stay
	return len(marks) == 1
}

func (p *plan) removeAllUseMarks(h *harness.Harness) {
	marks, _ := os.ReadDir(useMarksDir(h)) // usually there are none
	for _, mark := range marks {
		p.setUnlisted(filepath.Join(useMarksDir(h), mark.Name()), nil)
	}
}
