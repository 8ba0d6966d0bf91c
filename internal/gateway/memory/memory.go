// Package memory gives back what the gateway needed only to start.
package memory

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
)

// Release frees the garbage and, on Linux, unmaps the pages of the program that were read so
// far. Most hold code that runs once; the kernel maps the others again when they are used.
func Release() {
	debug.FreeOSMemory()
	if runtime.GOOS != "linux" {
		return
	}
	program, err := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps") // without it nothing is unmapped
	if err != nil {
		return
	}
	for _, r := range unchanged(string(mappings), program) {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, r.start, r.end-r.start, syscall.MADV_DONTNEED)
	}
}

type region struct{ start, end uintptr }

// unchanged returns the read-only mappings of a file that hold nothing but its bytes, by proc_pid_smaps(5).
// One that the loader or a debugger has written to would lose those changes.
func unchanged(smaps, file string) (regions []region) {
	var header string
	var changed bool
	for line := range strings.Lines(smaps) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case !strings.HasSuffix(name, ":"):
			header, changed = line, false
		case name == "Anonymous:", name == "Swap:":
			changed = changed || strings.TrimSpace(value) != "0 kB"
		case name == "VmFlags:" && !changed && strings.HasSuffix(header, " "+file+"\n"): // the last line of each
			var r region
			var access string
			if _, err := fmt.Sscanf(header, "%x-%x %s", &r.start, &r.end, &access); err == nil && !strings.Contains(access, "w") {
				regions = append(regions, r)
			}
		}
	}
	return regions
}
