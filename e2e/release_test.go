package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Each way installs into an empty home folder, far from the checkout.
func TestReleaseRunsTheDemo(t *testing.T) {
	needsRelease(t)
	root, err := filepath.Abs("..")
	check(t, err)
	tools, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS").Output()
	check(t, err)

	for way, install := range map[string]string{
		"archive": `
			(cd "$ROOT/dist" && sha256sum --check SHA256SUMS && test "$(ls | wc -l)" = $(($(wc -l <SHA256SUMS) + 1)))
			tar -xzf "$ROOT"/dist/belay-*-linux-amd64.tar.gz --strip-components 1
			test -s LICENSE && test -s licences/std/LICENSE && test -s licences/github.com/spf13/cobra/LICENSE.txt
			bash -n completions/belay.bash && test -s completions/belay.zsh && test -s completions/belay.fish
			PATH=$HOME:$PATH`,
		"deb": `
			dpkg-deb --extract "$ROOT"/dist/belay_*.deb .
			dpkg --compare-versions "$(dpkg-deb --field "$ROOT"/dist/belay_*.deb Version)" lt 1000
			test -s usr/share/doc/belay/copyright && test -s usr/share/bash-completion/completions/belay
			PATH=$HOME/usr/bin:$PATH`,
		// As the README says.
		"go run": `
			git clone --quiet "$ROOT" clone
			{ read -r goroot; read -r cache; read -r modules; read -r flags; } <tools
			export GOPROXY=off GOMODCACHE=$modules GOCACHE=$cache GOFLAGS=$flags
			(cd clone && "$goroot/bin/go" run ./cmd/belay demo)
			exit`,
		// The modules that Belay needs come from this machine's cache, and Belay itself from git.
		"go install": `
			git clone --quiet --bare "$ROOT" belay.git && git -C belay.git tag v0.999.0
			git config --global url."file://$HOME/belay.git".insteadOf https://github.com/belay-dev/belay
			{ read -r goroot; read -r cache; read -r modules; read -r flags; } <tools
			GIT_ALLOW_PROTOCOL=file GOPRIVATE=github.com/belay-dev GOPROXY=file://$modules/cache/download GOSUMDB=off GOCACHE=$cache GOFLAGS="$flags -modcacherw" \
				"$goroot/bin/go" install github.com/belay-dev/belay/cmd/belay@latest
			PATH=$HOME/go/bin:$PATH
			belay --version | grep -F v0.999.0`,
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			p := project{
				t:    t,
				home: home,
				dir:  home,
				env:  []string{"PATH=/usr/bin:/bin", "HOME=" + home, "ROOT=" + root},
			}

			p.write("tools", string(tools))
			p.says(p.sh("set -eux\n"+install+`
				case $(command -v belay) in "$HOME"/*) ;; *) exit 1 ;; esac
				belay --version | grep -v 0.0.0-dev
				belay demo`), "is leased by", "since your base")
		})
	}
}
