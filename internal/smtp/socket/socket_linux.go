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
// It takes one reader and one writer at a time.
func Direct(conn net.Conn) net.Conn {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			return &direct{conn, newTransfer(raw.Read, "read", syscall.SYS_READ), newTransfer(raw.Write, "write", syscall.SYS_WRITE)}
		}
	}
	return conn
}

type direct struct {
	net.Conn
	read, write transfer
}

// A transfer makes one read or write, after any wait for the socket.
type transfer func(p []byte) (int, error)

func newTransfer(wait func(func(fd uintptr) bool) error, name string, call uintptr) transfer {
	var last struct {
		p     []byte
		n     uintptr
		errno syscall.Errno
	}
	try := func(fd uintptr) (done bool) {
		for last.errno = syscall.EINTR; last.errno == syscall.EINTR; {
			last.n, _, last.errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&last.p[0])), uintptr(len(last.p)))
		}
		return last.errno != syscall.EAGAIN
	}
	return func(p []byte) (int, error) {
		last.p = p
		if err := wait(try); err != nil {
			return 0, err
		} else if last.errno != 0 {
			return 0, os.NewSyscallError(name, last.errno)
		}
		return int(last.n), nil
	}
}

func (d *direct) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	n, err := d.read(p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (d *direct) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = d.write(p[written:])
		written += n
	}
	return written, err
}
