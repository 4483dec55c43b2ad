package vm

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// modulePrefix starts the names of the drivers among the guest's first files. A number follows, for their order.
const modulePrefix = "module-"

// writeInitrd writes the guest's first files: Belay as its first process, and the drivers that it needs.
func (m Machine) writeInitrd(name string) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}

	err = m.fillInitrd(bufio.NewWriter(f))
	return errors.Join(err, f.Close())
}

func (m Machine) fillInitrd(out *bufio.Writer) error {
	self, err := os.ReadFile(m.Self)
	if err != nil {
		return err
	}
	writeCPIOEntry(out, "init", self)

	for i, file := range m.modules() {
		module, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		writeCPIOEntry(out, fmt.Sprintf("%s%02d-%s", modulePrefix, i+1, filepath.Base(file)), module)
	}

	writeCPIOEntry(out, "TRAILER!!!", nil)
	return out.Flush()
}

// writeCPIOEntry writes an executable file in the kernel's own format, "newc". Flush reports a failure.
func writeCPIOEntry(out *bufio.Writer, name string, data []byte) {
	const executableFile = 0o100755

	header := []byte("070701")
	for _, field := range []int{
		0, executableFile, // inode, mode
		0, 0, // owner, group
		1, 0, len(data), // links, time, size
		0, 0, 0, 0, // the numbers of devices
		len(name) + 1, 0, // the size of the name, a checksum
	} {
		header = fmt.Appendf(header, "%08x", field)
	}

	writePadded(out, append(header, name+"\x00"...))
	writePadded(out, data)
}

func writePadded(out *bufio.Writer, data []byte) {
	const alignment = 4

	_, _ = out.Write(data)
	for size := len(data); size%alignment != 0; size++ {
		_ = out.WriteByte(0)
	}
}

// modules returns the files of the drivers that the kernel has not built in.
func (m Machine) modules() []string {
	_, version, _ := strings.Cut(filepath.Base(m.Kernel), "-")
	dir := filepath.Join("/lib/modules", version)
	dependencies, _ := os.ReadFile(filepath.Join(dir, "modules.dep")) // a kernel that is made for microVMs has none

	var files []string
	for _, name := range inLoadingOrder(string(dependencies), "virtio_mmio", "virtio_console", "virtio_net") {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}

// inLoadingOrder lists the wanted modules, each after those that it needs. A line of modules.dep is a module, a colon,
// and all that it needs, with the first to be loaded last.
func inLoadingOrder(dependencies string, wanted ...string) []string {
	var order []string
	for _, module := range wanted {
		for line := range strings.Lines(dependencies) {
			names := strings.Fields(strings.Replace(line, ":", "", 1))
			if len(names) == 0 || !strings.HasPrefix(path.Base(names[0]), module+".ko") {
				continue
			}

			for _, name := range slices.Backward(names) {
				if !slices.Contains(order, name) {
					order = append(order, name)
				}
			}
		}
	}
	return order
}
