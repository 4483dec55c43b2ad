package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/belay-dev/belay/internal/orchestrate/runner/netns"
	"github.com/belay-dev/belay/internal/orchestrate/runner/vm"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
)

const guestPath = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// microVM is a QEMU machine for each command. It shares no folder: the worktree is copied in, and what has changed is
// copied back.
type microVM struct {
	settings config.Runners
	cacheDir string
}

func (m microVM) Lacks(ctx context.Context) []Lack {
	var lacks []Lack
	if !isOnPath(vm.QEMU) {
		lacks = append(lacks, programLack(vm.QEMU, "the package qemu-system-x86"))
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		lacks = append(lacks, fatalLack("Linux on x86-64"))
	}
	if !isPortable() {
		lacks = append(lacks, fatalLack(portableBuild))
	}
	if !canOpen(m.kernel(), os.O_RDONLY) {
		lacks = append(lacks,
			fatalLack("a kernel that you can read, in /boot or as kernel under [runner.vm] in your own settings"))
	}
	if !canOpen(m.settings.VM.Root, os.O_RDONLY) {
		lacks = append(lacks,
			fatalLack("a root file system as a tar file, as root under [runner.vm] in your own settings"))
	}
	if m.settings.Network {
		lacks = slices.Concat(lacks, bwrapLacks(ctx, aroundQEMU()), networkLacks())
	}
	if missing, hasKVM := m.checkKVM(); !hasKVM {
		lacks = append(lacks, Lack{What: missing, Prevents: "full speed: the processor is emulated"})
	}
	return lacks
}

func (m microVM) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	cmd := j.Command
	cmd.Env = slices.Concat([]string{"HOME=" + vm.Home, guestPath}, allowedVariables(m.settings.Env, j.Host), j.Env)

	network := netns.Network{
		Bwrap:   aroundQEMU(),
		Ports:   openPorts(m.settings.Ports, nil),
		Self:    Self(),
		Scratch: j.Scratch,
	}
	_, hasKVM := m.checkKVM()
	machine := vm.Machine{
		Kernel:  m.kernel(),
		Root:    m.settings.VM.Root,
		Memory:  m.settings.VM.Memory,
		Network: m.settings.Network,
		Online:  network.Run,
		KVM:     hasKVM,
		Self:    Self(),
		Scratch: j.Scratch,
		Socket:  j.Socket,

		Followed: j.Followed,
		HomeCopy: OwnHome(j.Scratch),
	}
	out, err := machine.Run(ctx, cmd)
	if hasKVM && errors.Is(err, vm.ErrNotStarted) {
		return m.retryWithoutKVM(ctx, machine, cmd)
	}
	return out, err
}

// aroundQEMU is the bubblewrap that takes this machine's loopback away from QEMU, which always lets a guest reach its own.
func aroundQEMU() []string {
	return []string{"bwrap", "--die-with-parent", "--unshare-user", "--unshare-net", "--dev-bind", "/", "/"}
}

// retryWithoutKVM emulates the processor. If the guest starts that way, KVM was at fault, and later runs leave it out.
func (m microVM) retryWithoutKVM(ctx context.Context, machine vm.Machine, cmd proc.Command) (proc.Outcome, error) {
	machine.KVM = false
	out, err := machine.Run(ctx, cmd)
	if !errors.Is(err, vm.ErrNotStarted) {
		_ = fsx.Save(m.brokenKVMMark(), nil) // it only saves time
	}
	return out, err
}

// kernel returns the one that the settings name, or else the last one that is installed.
func (m microVM) kernel() string {
	if m.settings.VM.Kernel != "" {
		return m.settings.VM.Kernel
	}

	installed, _ := filepath.Glob("/boot/vmlinuz-*") // the pattern is sound
	if len(installed) == 0 {
		return ""
	}
	return installed[len(installed)-1]
}

// brokenKVMMark is the file that is there once KVM has opened but run no guest, as inside some other VMs.
func (m microVM) brokenKVMMark() string { return filepath.Join(m.cacheDir, "kvm-does-not-work") }

// checkKVM reports whether KVM can be used and, if not, what is missing.
func (m microVM) checkKVM() (missing string, ok bool) {
	if !canOpen("/dev/kvm", os.O_RDWR) {
		return "access to /dev/kvm", false
	}
	if _, err := os.Stat(m.brokenKVMMark()); err == nil {
		return "a KVM that runs guests; delete " + m.brokenKVMMark() + " to try it again", false
	}
	return "", true
}

func canOpen(name string, flag int) bool {
	f, err := os.OpenFile(name, flag, 0)
	if err != nil {
		return false
	}
	_ = f.Close() // nothing was written
	return true
}
