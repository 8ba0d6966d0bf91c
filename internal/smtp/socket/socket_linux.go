// Package socket makes the many small reads and writes of SMTP cheaper.
package socket

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// Direct returns a connection that reads and writes without telling Go's scheduler, which is
// safe because the socket never blocks. A write to Postfix often gives the processor to
// Postfix, and the scheduler would then wake other threads to take over from this one.
func Direct(conn net.Conn) net.Conn {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return &direct{conn, raw}
		}
	}
	return conn
}

type direct struct {
	net.Conn
	raw syscall.RawConn
}

// transfer makes one read or write, after any wait for the socket.
func transfer(wait func(func(fd uintptr) bool) error, name string, call uintptr, p []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	if err := wait(func(fd uintptr) (done bool) {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
		}
		return errno != syscall.EAGAIN
	}); err != nil {
		return 0, err
	}
	if errno != 0 {
		return 0, os.NewSyscallError(name, errno)
	}
	return int(n), nil
}

func (d *direct) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	n, err := transfer(d.raw.Read, "read", syscall.SYS_READ, p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (d *direct) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = transfer(d.raw.Write, "write", syscall.SYS_WRITE, p[written:])
		written += n
	}
	return written, err
}
