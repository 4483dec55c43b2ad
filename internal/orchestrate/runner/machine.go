package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/belay-dev/belay/internal/orchestrate/runner/vm"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// machine is a QEMU microVM for each command. It shares no folder: the worktree is copied in, and what has changed is copied back.
type machine struct {
	config.Runners
	memory string
}

func (m machine) kernel() string {
	installed, _ := filepath.Glob("/boot/vmlinuz-*") // the pattern is sound
	return cmp.Or(m.VM.Kernel, append([]string{""}, installed...)[len(installed)])
}

// kvmMark is there once KVM has opened, but run no guest, as inside some other VMs.
func (m machine) kvmMark() string { return filepath.Join(m.memory, "kvm-does-not-work") }

func (m machine) lacksKVM() string {
	f, err := os.OpenFile("/dev/kvm", os.O_RDWR, 0)
	if err != nil {
		return "access to /dev/kvm"
	}
	_ = f.Close() // nothing was written
	if _, err := os.Stat(m.kvmMark()); err == nil {
		return "a KVM that runs guests; delete " + m.kvmMark() + " to try it again"
	}
	return ""
}

func (m machine) Lacks(context.Context) (lacks []Lack) {
	need := func(missing bool, what string) {
		if missing {
			lacks = append(lacks, Lack{what, everything, true})
		}
	}
	unreadable := func(name string) bool {
		f, err := os.Open(name)
		return err != nil || f.Close() != nil
	}
	lacks = lacksProgram(vm.QEMU, "the package qemu-system-x86")
	need(runtime.GOOS != "linux" || runtime.GOARCH != "amd64", "Linux on x86-64")
	need(!isPortable(), portableBuild)
	need(unreadable(m.kernel()), "a kernel that you can read, in /boot or as kernel under [runner.vm] in your own settings")
	need(unreadable(m.VM.Root), "a root file system as a tar file, as root under [runner.vm] in your own settings")
	if why := m.lacksKVM(); why != "" {
		lacks = append(lacks, Lack{why, "full speed: the processor is emulated", false})
	}
	return lacks
}

func (m machine) Run(ctx context.Context, j Job) (proc.Outcome, error) {
	j.Env = slices.Concat([]string{"HOME=/root", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}, passed(m.Runners, j.Host), j.Env)
	guest := vm.Machine{Kernel: m.kernel(), Root: m.VM.Root, Memory: m.VM.Memory, Network: m.Network, KVM: m.lacksKVM() == "", Self: Self(), Scratch: j.Scratch, Socket: j.Socket}
	out, err := guest.Run(ctx, j.Command)
	if guest.KVM && errors.Is(err, vm.ErrSilent) {
		guest.KVM = false
		if out, err = guest.Run(ctx, j.Command); !errors.Is(err, vm.ErrSilent) {
			_ = fsx.Save(m.kvmMark(), nil) // it only saves time
		}
	}
	return out, err
}
