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

// serviceManager is input that names what keeps services running.
type serviceManager string

const (
	systemd serviceManager = "systemd"
	launchd serviceManager = "launchd"
)

// Choices implements schema.Chooser.
func (serviceManager) Choices() []string { return []string{string(systemd), string(launchd)} }

func defaultServiceManager() serviceManager {
	if runtime.GOOS == "darwin" {
		return launchd
	}
	return systemd
}

type serviceInput struct {
	Format   serviceManager `json:"format" doc:"Default: launchd on macOS, and else systemd"`
	Addr     string         `json:"addr" is:"word default=127.0.0.1:8765" doc:"As for serve"`
	Host     []string       `json:"host" is:"word" doc:"As for serve"`
	ReadOnly bool           `json:"read_only" doc:"As for serve"`
	Remove   bool           `json:"remove" doc:"Delete the unit instead"`
}

// Check implements action.Checker.
func (in *serviceInput) Check(issues *fault.Issues) {
	if !isHostAndPort(in.Addr) {
		issues.Add("addr", "must be like 127.0.0.1:8765")
	}
}

func isHostAndPort(addr string) bool {
	_, port, err := net.SplitHostPort(addr)
	if err != nil {
		return false
	}
	_, err = strconv.ParseUint(port, 10, 16)
	return err == nil
}

type unitReport struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
	Next    string `json:"next"`
}

func (u unitReport) Print(p *term.Page) {
	p.Field("unit", u.Path)
	p.Field("now run", u.Next)
}

// unit is a service manager's file, with the commands that the user runs to start and stop it.
type unit struct {
	path, content string
	start, stop   string
}

// service starts nothing, and puts no secret in the unit.
func service(c *action.Call, in serviceInput) (unitReport, error) {
	u, err := unitFor(c.Repo.Root, in)
	if err != nil {
		return unitReport{}, err
	}
	if in.Remove {
		return removeUnit(u, c.DryRun)
	}

	if os.Getenv("BELAY_TOKEN") != "" || c.Home.URL != "" {
		c.Warn("the unit holds none of your variables; " +
			"use `belay token add` for callers, and ~/.pgpass for a server's password")
	}

	out := unitReport{Path: u.path, Content: u.content, Next: u.start}
	if c.DryRun {
		return out, nil
	}
	return out, fsx.Save(u.path, []byte(u.content))
}

func removeUnit(u unit, dryRun bool) (unitReport, error) {
	if _, err := os.Stat(u.path); err != nil {
		return unitReport{}, fault.New(fault.NotFound, "there is no unit %s", u.path)
	}

	out := unitReport{Path: u.path, Next: u.stop}
	if dryRun {
		return out, nil
	}
	return out, os.Remove(u.path)
}

// unitFor returns the unit that serves the worktree at root.
func unitFor(root string, in serviceInput) (unit, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return unit{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return unit{}, err
	}

	command := []string{self, "-C", root, "serve", "--addr=" + in.Addr}
	for _, host := range in.Host {
		command = append(command, "--host="+host)
	}
	if in.ReadOnly {
		command = append(command, "--read-only")
	}

	name := "belay-" + fsx.Sum([]byte(root))[:8]
	if cmp.Or(in.Format, defaultServiceManager()) == launchd {
		return launchdUnit(home, name, command), nil
	}
	return systemdUnit(home, name, command), nil
}

const systemdFormat = `[Unit]
Description=Belay's dashboard, API and webhooks

[Service]
ExecStart=%s
Environment=%s
Restart=on-failure
RestartSec=5

[Install]
WantedBy=default.target
`

func systemdUnit(home, name string, command []string) unit {
	words := []string{systemdQuote(command[0])}
	for _, arg := range command[1:] { // systemd expands variables only in the arguments
		words = append(words, strings.ReplaceAll(systemdQuote(arg), "$", "$$"))
	}

	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	return unit{
		path:    filepath.Join(configDir, "systemd/user", name+".service"),
		content: fmt.Sprintf(systemdFormat, strings.Join(words, " "), systemdQuote("PATH="+os.Getenv("PATH"))),
		start:   "systemctl --user daemon-reload && systemctl --user enable --now " + name,
		stop:    "systemctl --user disable --now " + name,
	}
}

func systemdQuote(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }

const launchdFormat = xml.Header + `<plist version="1.0"><dict>
  <key>Label</key>%s
  <key>ProgramArguments</key><array>%s</array>
  <key>EnvironmentVariables</key><dict><key>PATH</key>%s</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict></plist>
`

func launchdUnit(home, name string, command []string) unit {
	content := fmt.Sprintf(launchdFormat, plistStrings(name), plistStrings(command...), plistStrings(os.Getenv("PATH")))
	return unit{
		path:    filepath.Join(home, "Library/LaunchAgents", name+".plist"),
		content: content,
		start:   "launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/" + name + ".plist",
		stop:    "launchctl bootout gui/$(id -u)/" + name,
	}
}

func plistStrings(words ...string) string {
	var b strings.Builder
	for _, word := range words {
		b.WriteString("<string>")
		_ = xml.EscapeText(&b, []byte(word)) // a builder never fails
		b.WriteString("</string>")
	}
	return b.String()
}
