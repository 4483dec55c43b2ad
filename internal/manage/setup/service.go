package setup

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/term"
)

// manager is input that names what keeps services running.
type manager string

// Choices implements schema.Chooser.
func (manager) Choices() []string { return []string{"systemd", "launchd"} }

type serviceInput struct {
	Format   manager  `json:"format" doc:"Default: launchd on macOS, and else systemd"`
	Addr     string   `json:"addr" is:"word default=127.0.0.1:8765" doc:"As for serve"`
	Host     []string `json:"host" is:"word" doc:"As for serve"`
	ReadOnly bool     `json:"read_only" doc:"As for serve"`
	Remove   bool     `json:"remove" doc:"Delete the unit instead"`
}

// Check implements action.Checker.
func (in *serviceInput) Check(issues *fault.Issues) {
	_, port, err := net.SplitHostPort(in.Addr)
	if _, portErr := strconv.ParseUint(port, 10, 16); cmp.Or(err, portErr) != nil {
		issues.Add("addr", "must be like 127.0.0.1:8765")
	}
}

type unit struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Next    string `json:"next"`
}

func (u unit) Print(p *term.Page) {
	p.Field("unit", u.Path)
	p.Field("now run", u.Next)
}

// service starts nothing, and puts no secret in the unit.
func service(c *action.Call, in serviceInput) (u unit, err error) {
	home, err := os.UserHomeDir()
	self, selfErr := os.Executable()
	if err := cmp.Or(err, selfErr); err != nil {
		return u, err
	}
	name, command := "belay-"+fsx.Sum([]byte(c.Repo.Root))[:8], []string{self, "-C", c.Repo.Root, "serve", "--addr=" + in.Addr}
	for _, host := range in.Host {
		command = append(command, "--host="+host)
	}
	if in.ReadOnly {
		command = append(command, "--read-only")
	}
	stop := "systemctl --user disable --now " + name
	if in.Format == "launchd" || in.Format == "" && runtime.GOOS == "darwin" {
		u = unit{filepath.Join(home, "Library/LaunchAgents", name+".plist"), launchdUnit(name, command), "launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/" + name + ".plist"}
		stop = "launchctl bootout gui/$(id -u)/" + name
	} else {
		dir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		u = unit{filepath.Join(dir, "systemd/user", name+".service"), systemdUnit(command), "systemctl --user daemon-reload && systemctl --user enable --now " + name}
	}
	if _, absent := os.Stat(u.Path); in.Remove && absent != nil {
		return u, fault.New(fault.NotFound, "there is no unit %s", u.Path)
	} else if in.Remove {
		u.Content, u.Next = "", stop
	} else if os.Getenv("BELAY_TOKEN") != "" || c.Home.URL != "" {
		c.Warn("the unit holds none of your variables; use `belay token add` for callers, and ~/.pgpass for a server's password")
	}
	switch {
	case c.DryRun:
		return u, nil
	case in.Remove:
		return u, os.Remove(u.Path)
	}
	return u, fsx.Save(u.Path, []byte(u.Content))
}

func systemdUnit(command []string) string {
	quote := func(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }
	words := []string{quote(command[0])}
	for _, word := range command[1:] {
		words = append(words, strings.ReplaceAll(quote(word), "$", "$$"))
	}
	return fmt.Sprintf("[Unit]\nDescription=Belay's dashboard, API and webhooks\n\n[Service]\nExecStart=%s\nEnvironment=%s\nRestart=on-failure\nRestartSec=5\n\n[Install]\nWantedBy=default.target\n",
		strings.Join(words, " "), quote("PATH="+os.Getenv("PATH")))
}

func launchdUnit(name string, command []string) string {
	texts := func(words ...string) string {
		var b strings.Builder
		for _, word := range words {
			b.WriteString("<string>")
			_ = xml.EscapeText(&b, []byte(word)) // a builder never fails
			b.WriteString("</string>")
		}
		return b.String()
	}
	return xml.Header + fmt.Sprintf(`<plist version="1.0"><dict>
  <key>Label</key>%s
  <key>ProgramArguments</key><array>%s</array>
  <key>EnvironmentVariables</key><dict><key>PATH</key>%s</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict></plist>
`, texts(name), texts(command...), texts(os.Getenv("PATH")))
}
