//go:build !linux

// Package socket makes the many small reads and writes of SMTP cheaper.
package socket

import "net"

// Direct returns conn.
func Direct(conn net.Conn) net.Conn { return conn }
