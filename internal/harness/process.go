package harness

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Parent names the process that started this one.
func Parent() string { return processName(strconv.Itoa(os.Getppid())) }

// processName adds a process's start time to its id, since ids are used again, and in every container.
func processName(pid string) string {
	const startTimeField = 19 // counted from the one after the command's name
	if pid == "" {
		return ""
	}

	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return pid // not every system has /proc
	}

	afterName := stat[bytes.LastIndexByte(stat, ')')+1:] // the name may hold spaces and brackets
	fields := strings.Fields(string(afterName))
	if len(fields) <= startTimeField {
		return pid
	}
	return pid + "@" + fields[startTimeField]
}

// processThatSet names the process that set a variable: the nearest ancestor that was started without it. It returns
// "" where there is no /proc.
func processThatSet(variable string) string {
	for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
		environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		if err != nil {
			return ""
		}

		hasVariable := strings.Contains("\x00"+string(environ), "\x00"+variable+"=")
		if !hasVariable {
			return processName(strconv.Itoa(pid))
		}
	}
	return ""
}

// parentOf returns 0 if it cannot tell.
func parentOf(pid int) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0
	}

	_, field, _ := strings.Cut(string(status), "\nPPid:")
	var parent int
	if _, err := fmt.Sscan(field, &parent); err != nil {
		return 0
	}
	return parent
}
