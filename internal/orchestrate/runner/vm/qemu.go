package vm

import (
	"fmt"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/platform/proc"
)

// QEMU is the program that runs a machine.
const QEMU = "qemu-system-x86_64"

// qemu returns the process of a machine for a command. Its output is the guest's console.
func (m Machine) qemu(port, initrd string, c proc.Command) proc.Command {
	return proc.Command{
		Args:    m.qemuArguments(port, initrd),
		Env:     append(os.Environ(), "TMPDIR="+m.Scratch),
		Timeout: c.Timeout,
		Keep:    400,
		Started: c.Started,
	}
}

func (m Machine) qemuArguments(port, initrd string) []string {
	args := []string{
		QEMU, "-machine", "microvm,rtc=on", "-nodefaults", "-no-user-config", "-nographic", "-no-reboot",
		"-serial", "stdio",
		"-device", "virtio-serial-device",
		"-device", "virtserialport,chardev=port",
		"-chardev", "socket,id=port,path=" + strings.ReplaceAll(port, ",", ",,"),
		"-m", fmt.Sprint(m.Memory),
		"-kernel", m.Kernel,
		"-initrd", initrd,
		"-append", m.kernelArguments(),
	}

	if m.KVM {
		args = append(args, "-accel", "kvm", "-cpu", "host", "-smp", "2")
	} else {
		args = append(args, "-accel", "tcg", "-cpu", "max")
	}
	if m.Network {
		args = append(args, "-netdev", "user,id=net", "-device", "virtio-net-device,netdev=net")
	}
	return args
}

func (m Machine) kernelArguments() string {
	args := "console=ttyS0 quiet loglevel=1 panic=-1 reboot=t pci=off"
	if !m.KVM { // on a busy host, an emulated kernel cannot time its own clock, and hangs
		args += fmt.Sprintf(" no_timer_check tsc_early_khz=%d", clockRate())
	}
	return args + " -- " + guestArgument
}

// clockRate returns the host's, in kHz, or a likely one. The kernel's "bogomips" are twice that rate in MHz.
func clockRate() int {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, rest, _ := strings.Cut(string(info), "bogomips")

	bogomips := 5000.0
	_, _ = fmt.Sscanf(strings.TrimLeft(rest, "\t :"), "%f", &bogomips)
	return int(bogomips * 500)
}
